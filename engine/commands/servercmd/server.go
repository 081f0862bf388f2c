package servercmd

import (
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func serverTime(c *engine.Call) error {
	micros := c.Time().UnixMicro()
	c.Reply.Array(2)
	c.BulkInt(micros / 1e6)
	c.BulkInt(micros % 1e6)
	return nil
}

func lolwut(c *engine.Call) error {
	c.Reply.Verbatim("txt", "Tenon "+c.Engine.Version+", as Redis ver. "+engine.RedisVersion+"\n")
	return nil
}

func monitor(c *engine.Call) error {
	if c.Origin != engine.FromClient {
		return resp.Error("ERR MONITOR isn't allowed for DENY BLOCKING client")
	}
	c.Session.Monitor()
	return c.OK()
}

func noCluster(*engine.Call) error {
	return resp.Error("ERR This instance has cluster support disabled")
}

func slowlogGet(c *engine.Call) (err error) {
	count, entries := 10, c.Engine.Slowlog.Entries
	if len(c.Args) > 3 {
		return arg.ErrSubcommand(c)
	}
	if len(c.Args) == 3 {
		if count, err = arg.IntOr(c.Args[2], -1, resp.Error("ERR count should be greater than or equal to -1")); err != nil {
			return err
		}
	}
	if count >= 0 && count < len(entries) {
		entries = entries[len(entries)-count:]
	}
	w := c.Reply
	w.Array(len(entries))
	for _, entry := range slices.Backward(entries) {
		w.Array(6)
		w.Int(entry.ID)
		w.Int(entry.At.Unix())
		w.Int(entry.Took.Microseconds())
		resp.Strings(w, entry.Args)
		w.BulkString(entry.ClientAddr)
		w.BulkString(entry.ClientName)
	}
	return nil
}

func slowlogLen(c *engine.Call) error { return c.Int(len(c.Engine.Slowlog.Entries)) }

func slowlogReset(c *engine.Call) error {
	c.Engine.Slowlog.Entries = nil
	return c.OK()
}
