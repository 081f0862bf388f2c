package scriptcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func scriptLoad(c *engine.Call) error {
	script, err := c.Engine.Scripts.Compile(c.Args[2], true)
	if err != nil {
		return err
	}
	c.Reply.BulkString(script.Name)
	return nil
}

func scriptExists(c *engine.Call) error {
	c.Reply.Array(len(c.Args) - 2)
	for _, sha := range c.Args[2:] {
		_, cached := c.Engine.Scripts.Code(sha)
		_ = c.Flag(cached)
	}
	return nil
}

func scriptShow(c *engine.Call) error {
	code, cached := c.Engine.Scripts.Code(c.Args[2])
	if !cached {
		return errNoScript
	}
	c.Reply.BulkString(code)
	return nil
}

func scriptFlush(c *engine.Call) error {
	if !arg.FlushMode(c.Args[2:]) {
		return resp.Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	c.Engine.Scripts.Flush()
	return c.OK()
}
