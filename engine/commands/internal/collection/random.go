package collection

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

// Population is a collection to draw from: distinct names, each with a value.
type Population[V any] struct {
	Len    int
	All    iter.Seq2[[]byte, V]
	Random func() ([]byte, V)
}

// Draw is the count of HRANDFIELD, SRANDMEMBER or ZRANDMEMBER. A negative count
// allows repeats.
type Draw struct {
	Count int
	// WithValues is set by WITHVALUES and WITHSCORES.
	WithValues bool
}

// ParseDraw reads a count, and an optional keyword that asks for values too.
func ParseDraw(args [][]byte, keyword string) (Draw, error) {
	count, err := arg.IntBetween(args[0], -math.MaxInt, math.MaxInt)
	switch {
	case err != nil:
		return Draw{}, err
	case len(args) == 1:
		return Draw{Count: count}, nil
	case len(args) > 2 || !engine.Is(args[1], keyword):
		return Draw{}, arg.ErrSyntax
	case count < -math.MaxInt/2 || count > math.MaxInt/2:
		return Draw{}, resp.Error("ERR value is out of range")
	default:
		return Draw{Count: count, WithValues: true}, nil
	}
}

// Reply draws from p and writes the result. write writes a value.
func (p Population[V]) Reply(c *engine.Call, draw Draw, write func(V)) error {
	n, items := min(draw.Count, p.Len), p.Distinct(draw.Count)
	if draw.Count < 0 && p.Len > 0 {
		n, items = -draw.Count, p.repeated(-draw.Count)
	}
	n = max(n, 0)
	nested := draw.WithValues && c.Reply.Protocol() == resp.RESP3
	if draw.WithValues && !nested {
		c.Reply.Array(2 * n)
	} else {
		c.Reply.Array(n)
	}
	for name, value := range items {
		if nested {
			c.Reply.Array(2)
		}
		c.Reply.Bulk(name)
		if draw.WithValues {
			write(value)
		}
		if c.Reply.Full() {
			break
		}
	}
	return nil
}

// Distinct returns up to n different items, every choice as likely as any other,
// in time proportional to n. The collection must not change meanwhile.
func (p Population[V]) Distinct(n int) iter.Seq2[[]byte, V] {
	const walkBelow = 32 // a packed collection is as quick to walk as to draw from
	return func(yield func([]byte, V) bool) {
		wanted := min(n, p.Len)
		if wanted*3 < p.Len && p.Len > walkBelow {
			for seen := make(map[string]bool, max(wanted, 0)); len(seen) < wanted; {
				if name, value := p.Random(); !seen[string(name)] {
					seen[string(name)] = true
					if !yield(name, value) {
						return
					}
				}
			}
			return
		}
		left := p.Len
		for name, value := range p.All {
			if rand.IntN(left) < wanted {
				if wanted--; !yield(name, value) {
					return
				}
			}
			left--
		}
	}
}

func (p Population[V]) repeated(n int) iter.Seq2[[]byte, V] {
	return func(yield func([]byte, V) bool) {
		for range n {
			if !yield(p.Random()) {
				return
			}
		}
	}
}
