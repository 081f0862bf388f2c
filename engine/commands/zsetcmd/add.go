package zsetcmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// AddOptions is the options of ZADD. GEOADD has some of them.
type AddOptions struct {
	// OnlyNew is NX, and OnlyExisting is XX.
	OnlyNew, OnlyExisting bool
	// CountChanged is CH.
	CountChanged bool

	onlyGreater, onlyLess, increment bool
}

// Parse sets the option that word names, of those that GEOADD has, and reports
// whether there is one.
func (o *AddOptions) Parse(word []byte) bool {
	return setIf(&o.OnlyNew, word, "nx") || setIf(&o.OnlyExisting, word, "xx") || setIf(&o.CountChanged, word, "ch")
}

func (o *AddOptions) parseAny(word []byte) bool {
	return len(word) > 0 && word[0] > '9' && // most often it is the first score
		(o.Parse(word) || setIf(&o.onlyGreater, word, "gt") || setIf(&o.onlyLess, word, "lt") || setIf(&o.increment, word, "incr"))
}

func setIf(option *bool, word []byte, name string) bool {
	if !engine.Is(word, name) {
		return false
	}
	*option = true
	return true
}

func zadd(c *engine.Call) error { return AddOptions{}.run(c) }

func zincrby(c *engine.Call) error { return AddOptions{increment: true}.run(c) }

func (o AddOptions) run(c *engine.Call) error {
	pairs := c.Args[2:]
	for len(pairs) > 0 && o.parseAny(pairs[0]) {
		pairs = pairs[1:]
	}
	switch {
	case len(pairs) == 0 || len(pairs)%2 != 0:
		return arg.ErrSyntax
	case o.OnlyNew && o.OnlyExisting:
		return resp.Error("ERR XX and NX options at the same time are not compatible")
	case o.OnlyNew && (o.onlyGreater || o.onlyLess) || o.onlyGreater && o.onlyLess:
		return resp.Error("ERR GT, LT, and/or NX options at the same time are not compatible")
	case o.increment && len(pairs) > 2:
		return resp.Error("ERR INCR option supports a single increment-element pair")
	}
	members := make([]store.Scored, 0, 4)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		score, err := arg.Float(pairs[0])
		if err != nil {
			return err
		}
		members = append(members, store.Scored{Member: pairs[1], Score: score})
	}
	if o.increment {
		return o.addTo(c, members[0])
	}
	return o.Add(c, members)
}

// allows reports whether the options let a member, with its old score, take a new one.
func (o AddOptions) allows(exists bool, old, score float64) bool {
	if !exists {
		return !o.OnlyExisting
	}
	return !o.OnlyNew && (!o.onlyGreater || score > old) && (!o.onlyLess || score < old)
}

// Add sets the scores of members of the command's first key, and replies with a count.
func (o AddOptions) Add(c *engine.Call, members []store.Scored) error {
	zset, err := c.DB.ZSet(c.Args[1])
	if err != nil {
		return err
	}
	conditional := o.OnlyNew || o.OnlyExisting || o.onlyGreater || o.onlyLess
	var outcomes [store.Updated + 1]int
	for _, m := range members {
		if conditional {
			if old, exists := zset.Score(m.Member); !o.allows(exists, old, m.Score) {
				continue
			}
		}
		outcomes[zset.Set(m.Member, m.Score)]++
	}
	changed := outcomes[store.Added] + outcomes[store.Updated]
	if changed > 0 {
		c.Notify(pubsub.ZSet, "zadd", c.Args[1])
	}
	if o.CountChanged {
		return c.Int(changed)
	}
	return c.Int(outcomes[store.Added])
}

// addTo adds to a member's score, and replies with the sum.
func (o AddOptions) addTo(c *engine.Call, m store.Scored) error {
	zset, err := c.DB.ZSet(c.Args[1])
	if err != nil {
		return err
	}
	old, exists := zset.Score(m.Member)
	if exists {
		m.Score += old
	}
	if math.IsNaN(m.Score) && !o.OnlyNew {
		return resp.Error("ERR resulting score is not a number (NaN)")
	}
	if !o.allows(exists, old, m.Score) {
		return c.Null()
	}
	if zset.Set(m.Member, m.Score) != store.Unchanged {
		c.Notify(pubsub.ZSet, "zincr", c.Args[1])
	}
	c.Reply.Double(m.Score)
	return nil
}
