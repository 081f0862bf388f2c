package stringcmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// timeUnit is one of the ways to state an expiry.
type timeUnit struct {
	option   string
	millis   int
	relative bool
}

var (
	seconds   = &timeUnit{"ex", 1000, true}
	millis    = &timeUnit{"px", 1, true}
	timeUnits = []*timeUnit{seconds, millis, {"exat", 1000, false}, {"pxat", 1, false}}
)

// options is what SET and GETEX take after their fixed arguments.
type options struct {
	nx, xx, get, keepTTL, persist bool

	unit *timeUnit // nil without an expiry
	time []byte
}

func (o *options) parse(args [][]byte, isSet bool) error {
	for i := 0; i < len(args); i++ {
		switch word := args[i]; {
		case isSet && engine.Is(word, "nx") && !o.xx:
			o.nx = true
		case isSet && engine.Is(word, "xx") && !o.nx:
			o.xx = true
		case isSet && engine.Is(word, "get"):
			o.get = true
		case isSet && engine.Is(word, "keepttl") && o.unit == nil:
			o.keepTTL = true
		case !isSet && engine.Is(word, "persist") && o.unit == nil:
			o.persist = true
		default:
			unit := unitNamed(word)
			if i++; unit == nil || i == len(args) || o.keepTTL || o.persist || o.unit != nil && o.unit != unit {
				return arg.ErrSyntax
			}
			o.unit, o.time = unit, args[i]
		}
	}
	return nil
}

func unitNamed(word []byte) *timeUnit {
	for _, unit := range timeUnits {
		if engine.Is(word, unit.option) {
			return unit
		}
	}
	return nil
}

// expireAt returns the expiry in Unix milliseconds, or 0 without one.
func (o *options) expireAt(c *engine.Call) (int64, error) {
	if o.unit == nil {
		return 0, nil
	}
	n, err := arg.Int(o.time)
	if err != nil {
		return 0, err
	}
	var base int64
	if o.unit.relative {
		base = c.Now()
	}
	if n <= 0 || n > (math.MaxInt64-int(base))/o.unit.millis {
		return 0, resp.Errorf("ERR invalid expire time in '%s' command", c.Command.Name)
	}
	return base + int64(n*o.unit.millis), nil
}

func set(c *engine.Call) error {
	var o options
	if err := o.parse(c.Args[3:], true); err != nil {
		return err
	}
	return setWith(c, c.Args[2], &o)
}

func setFor(unit *timeUnit) engine.Handler {
	return func(c *engine.Call) error { return setWith(c, c.Args[3], &options{unit: unit, time: c.Args[2]}) }
}

func getset(c *engine.Call) error { return setWith(c, c.Args[2], &options{get: true}) }

// setWith is SET in all its forms.
func setWith(c *engine.Call, value []byte, o *options) error {
	expireAt, err := o.expireAt(c)
	if err != nil {
		return err
	}
	key, wrongType := c.DB.String(c.Args[1])
	refused := o.nx && key.Exists() || o.xx && !key.Exists()
	switch {
	case o.get && wrongType != nil:
		return wrongType
	case o.get:
		_ = c.BulkOrNull(key.Bytes(), key.Exists())
	case refused:
		c.Reply.Null()
	default:
		c.Reply.Status("OK")
	}
	if refused {
		return nil
	}
	if o.keepTTL {
		expireAt = key.ExpireAt()
	}
	overwrite(c, &key.Ref, value, expireAt)
	if o.unit != nil {
		c.Notify(pubsub.Generic, "expire", key.Key())
	}
	// The record must not depend on when, or on what, it is replayed.
	if record := c.Substitute("SET").Arg(key.Key()).Arg(value); expireAt != 0 {
		record.Word("PXAT").Int(expireAt)
	}
	return nil
}

func overwrite(c *engine.Call, key *store.Ref, value []byte, expireAt int64) {
	key.Overwrite(value, expireAt)
	c.Notify(pubsub.String, "set", key.Key())
}

func setnx(c *engine.Call) error {
	key := c.DB.Open(c.Args[1])
	if key.Exists() {
		return c.Int(0)
	}
	overwrite(c, &key, c.Args[2], 0)
	return c.Int(1)
}

func mset(c *engine.Call) error {
	if len(c.Args)%2 == 0 {
		return c.WrongArity()
	}
	setPairs(c)
	return c.OK()
}

func msetnx(c *engine.Call) error {
	if len(c.Args)%2 == 0 {
		return c.WrongArity()
	}
	for i := 1; i < len(c.Args); i += 2 {
		if key := c.DB.Open(c.Args[i]); key.Exists() {
			return c.Int(0)
		}
	}
	setPairs(c)
	return c.Int(1)
}

func setPairs(c *engine.Call) {
	for i := 1; i < len(c.Args); i += 2 {
		key := c.DB.Open(c.Args[i])
		overwrite(c, &key, c.Args[i+1], 0)
	}
}
