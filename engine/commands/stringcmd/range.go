package stringcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

func strlen(c *engine.Call) error {
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	return c.Int(len(key.Bytes()))
}

func appendTo(c *engine.Call) error {
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	return write(c, &key, len(key.Bytes()), c.Args[2])
}

func setrange(c *engine.Call) error {
	offset, err := arg.Int(c.Args[2])
	if err != nil {
		return err
	}
	if offset < 0 {
		return resp.Error("ERR offset is out of range")
	}
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	if len(c.Args[3]) == 0 {
		return c.Int(len(key.Bytes()))
	}
	return write(c, &key, offset, c.Args[3])
}

// write puts data at an offset, and replies with the new length. The keyspace
// event is the command's name.
func write(c *engine.Call, key *store.String, offset int, data []byte) error {
	if offset > c.MaxStringLen()-len(data) {
		return arg.ErrTooLong
	}
	copy(key.Edit(offset, len(data)), data)
	c.Notify(pubsub.String, c.Command.Name, key.Key())
	return c.Int(len(key.Bytes()))
}

func getrange(c *engine.Call) error {
	start, err := arg.Int(c.Args[2])
	if err != nil {
		return err
	}
	end, err := arg.Int(c.Args[3])
	if err != nil {
		return err
	}
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	value := key.Bytes()
	if end < 0 && start <= end || start >= 0 {
		end = max(end, -len(value)) // unlike a list's, an end before the start is the first byte
	}
	from, to := arg.Span(start, end, len(value))
	c.Reply.Bulk(value[from:to])
	return nil
}
