// Package commands is the command table. Each family of commands has its rows and
// handlers in a package below this one.
package commands

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/aclcmd"
	"github.com/tenon-server/tenon/engine/commands/bitmapcmd"
	"github.com/tenon-server/tenon/engine/commands/conncmd"
	"github.com/tenon-server/tenon/engine/commands/dumpcmd"
	"github.com/tenon-server/tenon/engine/commands/geocmd"
	"github.com/tenon-server/tenon/engine/commands/hashcmd"
	"github.com/tenon-server/tenon/engine/commands/hllcmd"
	"github.com/tenon-server/tenon/engine/commands/keycmd"
	"github.com/tenon-server/tenon/engine/commands/listcmd"
	"github.com/tenon-server/tenon/engine/commands/pubsubcmd"
	"github.com/tenon-server/tenon/engine/commands/scriptcmd"
	"github.com/tenon-server/tenon/engine/commands/servercmd"
	"github.com/tenon-server/tenon/engine/commands/setcmd"
	"github.com/tenon-server/tenon/engine/commands/sortcmd"
	"github.com/tenon-server/tenon/engine/commands/streamcmd"
	"github.com/tenon-server/tenon/engine/commands/stringcmd"
	"github.com/tenon-server/tenon/engine/commands/txcmd"
	"github.com/tenon-server/tenon/engine/commands/zsetcmd"
)

// All returns every family.
func All() []engine.Family {
	return []engine.Family{
		aclcmd.Family,
		bitmapcmd.Family,
		conncmd.Family,
		dumpcmd.Family,
		geocmd.Family,
		hashcmd.Family,
		hllcmd.Family,
		keycmd.Family,
		listcmd.Family,
		pubsubcmd.Family,
		scriptcmd.Family,
		servercmd.Family,
		setcmd.Family,
		sortcmd.Family,
		streamcmd.Family,
		stringcmd.Family,
		txcmd.Family,
		zsetcmd.Family,
	}
}
