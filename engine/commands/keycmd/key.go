package keycmd

import (
	"bytes"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
)

const errSameKey resp.Error = "ERR source and destination objects are the same"

func del(c *engine.Call) error {
	deleted := 0
	for _, name := range c.Args[1:] {
		if key := c.DB.Peek(name); key.Delete() {
			c.Notify(pubsub.Generic, "del", name)
			deleted++
		}
	}
	return c.Int(deleted)
}

func exists(c *engine.Call) error { return countExisting(c, false) }

func touch(c *engine.Call) error { return countExisting(c, true) }

func countExisting(c *engine.Call, touch bool) error {
	found := 0
	for _, name := range c.Args[1:] {
		if key := c.DB.Peek(name); key.Exists() {
			found++
			if touch {
				key.Touch()
			}
		}
	}
	return c.Int(found)
}

func typeOf(c *engine.Call) error {
	key := c.DB.Peek(c.Args[1])
	c.Reply.Status(key.Kind().String())
	return nil
}

func rename(c *engine.Call) error {
	if _, err := renameKey(c, true); err != nil {
		return err
	}
	return c.OK()
}

func renamenx(c *engine.Call) error {
	renamed, err := renameKey(c, false)
	if err != nil {
		return err
	}
	return c.Flag(renamed)
}

func renameKey(c *engine.Call, replace bool) (renamed bool, err error) {
	from := c.DB.Open(c.Args[1])
	if !from.Exists() {
		return false, arg.ErrNoSuchKey
	}
	to := c.DB.Open(c.Args[2])
	if bytes.Equal(from.Key(), to.Key()) || to.Exists() && !replace {
		return false, nil
	}
	from.MoveTo(&to)
	c.Notify(pubsub.Generic, "rename_from", from.Key())
	c.Notify(pubsub.Generic, "rename_to", to.Key())
	return true, nil
}

func move(c *engine.Call) error {
	db, err := arg.DB(c, c.Args[2])
	if err != nil {
		return err
	}
	if db == c.DB {
		return errSameKey
	}
	from, to := c.DB.Open(c.Args[1]), db.Open(c.Args[1])
	if !from.Exists() || to.Exists() {
		return c.Int(0)
	}
	from.MoveTo(&to)
	c.Notify(pubsub.Generic, "move_from", from.Key())
	c.NotifyIn(db, pubsub.Generic, "move_to", to.Key())
	return c.Int(1)
}

func copyKey(c *engine.Call) (err error) {
	db, replace := c.DB, false
	for i := 3; i < len(c.Args); i++ {
		switch {
		case engine.Is(c.Args[i], "replace"):
			replace = true
		case engine.Is(c.Args[i], "db") && i+1 < len(c.Args):
			i++
			if db, err = arg.DB(c, c.Args[i]); err != nil {
				return err
			}
		default:
			return arg.ErrSyntax
		}
	}
	if db == c.DB && bytes.Equal(c.Args[1], c.Args[2]) {
		return errSameKey
	}
	from, to := c.DB.Open(c.Args[1]), db.Open(c.Args[2])
	if !from.Exists() || to.Exists() && !replace {
		return c.Int(0)
	}
	from.CopyTo(&to)
	c.NotifyIn(db, pubsub.Generic, "copy_to", to.Key())
	return c.Int(1)
}
