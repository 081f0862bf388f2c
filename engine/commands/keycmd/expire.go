package keycmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/expire"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

// unit is a number of milliseconds.
type unit int64

const (
	millisecond unit = 1
	second      unit = 1000
)

// origin returns the Unix millisecond that a command counts time from.
type origin func(*engine.Call) int64

func fromNow(c *engine.Call) int64 { return c.Now() }

func fromEpoch(*engine.Call) int64 { return 0 }

// condition is the options of EXPIRE.
type condition struct{ nx, xx, gt, lt bool }

func (w *condition) parse(args [][]byte) error {
	for _, word := range args {
		switch {
		case engine.Is(word, "nx"):
			w.nx = true
		case engine.Is(word, "xx"):
			w.xx = true
		case engine.Is(word, "gt"):
			w.gt = true
		case engine.Is(word, "lt"):
			w.lt = true
		default:
			return resp.Errorf("ERR Unsupported option %s", word)
		}
	}
	if w.nx && (w.xx || w.gt || w.lt) {
		return resp.Error("ERR NX and XX, GT or LT options at the same time are not compatible")
	}
	if w.gt && w.lt {
		return resp.Error("ERR GT and LT options at the same time are not compatible")
	}
	return nil
}

// allows reports whether the expiry may change. No expiry counts as the latest.
func (w *condition) allows(current, next int64) bool {
	if current == 0 {
		return !w.xx && !w.gt
	}
	return !w.nx && (!w.gt || next > current) && (!w.lt || next < current)
}

func setExpiry(unit unit, from origin) engine.Handler {
	return func(c *engine.Call) error {
		var when condition
		if err := when.parse(c.Args[3:]); err != nil {
			return err
		}
		n, err := arg.Int(c.Args[2])
		if err != nil {
			return err
		}
		base := from(c)
		if int64(n) > (math.MaxInt64-base)/int64(unit) || int64(n) < math.MinInt64/int64(unit) {
			return resp.Errorf("ERR invalid expire time in '%s' command", c.Command.Name)
		}
		at := base + int64(n)*int64(unit)
		key := c.DB.Open(c.Args[1])
		if !key.Exists() || !when.allows(key.ExpireAt(), at) {
			return c.Int(0)
		}
		expire.At(c, &key, at)
		return c.Int(1)
	}
}

func persist(c *engine.Call) error {
	key := c.DB.Open(c.Args[1])
	return c.Flag(expire.Never(c, &key))
}

func getExpiry(unit unit, from origin) engine.Handler {
	return func(c *engine.Call) error {
		key := c.DB.Peek(c.Args[1])
		switch {
		case !key.Exists():
			return c.Int(-2)
		case key.ExpireAt() == 0:
			return c.Int(-1)
		}
		millis := uint64(max(0, key.ExpireAt()-from(c)))
		return c.Int(int((millis + uint64(unit)/2) / uint64(unit)))
	}
}
