// Package dumpcmd is the commands that turn a key's value into bytes, and back.
package dumpcmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "generic", Category: acl.Keyspace, Commands: []engine.Command{
	{Name: "dump", Arity: 2, Flags: row.Read, Keys: row.Reads, Run: dump, Summary: "Gives a key's value as a payload for RESTORE."},
	{Name: "restore", Arity: -4, Flags: row.Grow, Categories: acl.Dangerous, Keys: row.Writes, Run: restore, Summary: "Creates a key from a payload that DUMP gave, here or on Redis."},
}}

func dump(c *engine.Call) error {
	key := c.DB.Open(c.Args[1])
	if !key.Exists() {
		return c.Null()
	}
	rdb.Dump(&key, c.Reply.Bulk)
	return nil
}

// options is what may follow RESTORE's payload.
type options struct {
	replace, absolute bool
	use               store.Use
}

func parseOptions(args [][]byte) (o options, err error) {
	o.use = store.UnknownUse
	for ; err == nil && len(args) > 0; args = args[1:] {
		switch {
		case engine.Is(args[0], "replace"):
			o.replace = true
		case engine.Is(args[0], "absttl"):
			o.absolute = true
		case engine.Is(args[0], "idletime") && len(args) > 1 && o.use.Frequency == store.Unknown:
			args = args[1:]
			o.use.IdleSeconds, err = upTo(math.MaxInt64, args[0], "ERR Invalid IDLETIME value, must be >= 0")
		case engine.Is(args[0], "freq") && len(args) > 1 && o.use.IdleSeconds == store.Unknown:
			args = args[1:]
			o.use.Frequency, err = upTo(math.MaxUint8, args[0], "ERR Invalid FREQ value, must be >= 0 and <= 255")
		default:
			err = arg.ErrSyntax
		}
	}
	return o, err
}

func upTo(most int64, text []byte, outOfRange resp.Error) (int64, error) {
	n, err := arg.Int(text)
	if err == nil && (n < 0 || int64(n) > most) {
		err = outOfRange
	}
	return int64(n), err
}

// parseExpiry returns a time in Unix milliseconds, or 0 for never.
func parseExpiry(c *engine.Call, absolute bool) (int64, error) {
	ttl, err := upTo(math.MaxInt64, c.Args[2], "ERR Invalid TTL value, must be >= 0")
	switch {
	case err != nil || ttl == 0 || absolute:
		return ttl, err
	case ttl > math.MaxInt64-c.Now():
		return 0, resp.Error("ERR invalid expire time in 'restore' command")
	default:
		return c.Now() + ttl, nil
	}
}

func restore(c *engine.Call) error {
	o, err := parseOptions(c.Args[4:])
	if err != nil {
		return err
	}
	key := c.DB.Open(c.Args[1])
	if key.Exists() && !o.replace {
		return resp.Error("BUSYKEY Target key name already exists.")
	}
	expireAt, err := parseExpiry(c, o.absolute)
	if err != nil {
		return err
	}
	err = rdb.Restore(c.Args[3], c.MaxStringLen(), func(value *store.Builder) {
		if expireAt != 0 && c.Engine.Store.Passed(expireAt) {
			if key.Delete() {
				c.Notify(pubsub.Generic, "del", key.Key())
				c.Substitute("DEL").Arg(key.Key())
			}
			return
		}
		key.Adopt(value, expireAt, o.use)
		c.Notify(pubsub.Generic, "restore", key.Key())
		if expireAt != 0 && !o.absolute {
			c.Substitute("RESTORE").Arg(key.Key()).Int(expireAt).Args(c.Args[3:]).Word("ABSTTL")
		}
	})
	if err != nil {
		return arg.ErrPayload(err)
	}
	return c.OK()
}
