package stringcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/expire"
	"github.com/tenon-server/tenon/engine/pubsub"
)

func get(c *engine.Call) error {
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	return c.BulkOrNull(key.Bytes(), key.Exists())
}

func mget(c *engine.Call) error {
	c.Reply.Array(len(c.Args) - 1)
	for _, name := range c.Args[1:] {
		if key, err := c.DB.String(name); err == nil && key.Exists() {
			c.Reply.Bulk(key.Bytes())
		} else {
			c.Reply.Null()
		}
	}
	return nil
}

func getdel(c *engine.Call) error {
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	if !key.Exists() {
		return c.Null()
	}
	c.Reply.Bulk(key.Bytes())
	key.Delete()
	c.Notify(pubsub.Generic, "del", key.Key())
	return nil
}

func getex(c *engine.Call) error {
	var o options
	if err := o.parse(c.Args[2:], false); err != nil {
		return err
	}
	expireAt, err := o.expireAt(c)
	if err != nil {
		return err
	}
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	if !key.Exists() {
		return c.Null()
	}
	c.Reply.Bulk(key.Bytes())
	if o.persist {
		expire.Never(c, &key.Ref)
	} else if expireAt != 0 {
		expire.At(c, &key.Ref, expireAt)
	}
	return nil
}
