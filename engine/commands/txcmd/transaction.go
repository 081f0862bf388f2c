// Package txcmd is the commands of transactions.
package txcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/resp"
)

const control = engine.NoScript | row.Anytime | row.Fast

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "transactions", Category: acl.Transaction, Commands: []engine.Command{
	{Name: "multi", Arity: 1, Flags: control | engine.NoMulti | engine.AllowBusy, Run: multi, Summary: "Starts queueing commands, to run as one."},
	{Name: "exec", Arity: 1, Flags: engine.NoScript | row.Anytime | engine.Immediate | engine.SkipSlowlog, Run: exec, Summary: "Runs the queued commands."},
	{Name: "discard", Arity: 1, Flags: control | engine.Immediate | engine.AllowBusy, Run: discard, Summary: "Drops the queued commands."},
	{Name: "watch", Arity: -2, Flags: control | engine.NoMulti, Keys: engine.KeyRange(1, -1, 1, engine.Inspects), Run: watch, Summary: "Makes the next EXEC fail if any of the keys changes."},
	{Name: "unwatch", Arity: 1, Flags: control | engine.AllowBusy, Run: unwatch, Summary: "Forgets the watched keys."},
}}

func multi(c *engine.Call) error {
	c.Session.Multi()
	return c.OK()
}

func exec(c *engine.Call) error {
	if !c.Session.InMulti() {
		return resp.Error("ERR EXEC without MULTI")
	}
	return c.Exec()
}

func discard(c *engine.Call) error {
	if !c.Session.InMulti() {
		return resp.Error("ERR DISCARD without MULTI")
	}
	c.Session.Discard()
	return c.OK()
}

func watch(c *engine.Call) error {
	for _, key := range c.Args[1:] {
		c.Session.Watch(key)
	}
	return c.OK()
}

func unwatch(c *engine.Call) error {
	c.Session.Unwatch()
	return c.OK()
}
