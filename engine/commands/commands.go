// Package commands is the command table. Each family of commands has its rows and
// handlers in a package below this one.
package commands

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/hashcmd"
)

// All returns every family.
func All() []engine.Family {
	return []engine.Family{
		hashcmd.Family,
	}
}
