package collection

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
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
func (p Population[V]) Reply(c *engine.Call, draw Draw, write func(resp.Writer, V)) error {
	const mostRepeats = 1 << 24 // the data does not bound these
	if draw.Count < -mostRepeats && p.Len > 0 {
		return resp.Errorf("ERR value is out of range: at most %d elements can be drawn with repeats", mostRepeats)
	}
	n := min(draw.Count, p.Len)
	if draw.Count < 0 && p.Len > 0 {
		n = -draw.Count
	}
	n = max(n, 0)
	out := drawn[V]{reply: c.Reply}
	if draw.WithValues {
		out.write, out.nested = write, c.Reply.Protocol() == resp.RESP3
	}
	if draw.WithValues && !out.nested {
		c.Reply.Array(2 * n)
	} else {
		c.Reply.Array(n)
	}
	switch {
	case draw.Count < 0:
		for ; n > 0 && !c.Reply.Full(); n-- {
			out.add(p.Random())
		}
	case n <= fewDraws && n*2 <= p.Len || n*3 < p.Len:
		p.drawDistinct(n, out)
	default:
		p.selectDistinct(n, out)
	}
	return nil
}

// drawn writes the items of a reply.
type drawn[V any] struct {
	reply  resp.Writer
	write  func(resp.Writer, V) // nil if the values are not wanted
	nested bool
}

func (d drawn[V]) add(name []byte, value V) {
	if d.nested {
		d.reply.Array(2)
	}
	d.reply.Bulk(name)
	if d.write != nil {
		d.write(d.reply, value)
	}
}

// fewDraws is how many names are quicker to search through than to hash.
const fewDraws = 16

// drawDistinct gives n different items of many more, drawing again after a repeat.
func (p Population[V]) drawDistinct(n int, out drawn[V]) {
	few := make([][]byte, 0, fewDraws)
	var many tally
	for n > 0 {
		name, value := p.Random()
		if slices.ContainsFunc(few, func(seen []byte) bool { return string(seen) == string(name) }) {
			continue
		}
		if len(few) < fewDraws {
			few = append(few, name)
		} else if many.add(name, 0) != nil {
			continue
		}
		out.add(name, value)
		n--
	}
}

// selectDistinct gives n different items in one pass, every choice as likely as any other.
func (p Population[V]) selectDistinct(n int, out drawn[V]) {
	left := p.Len
	for name, value := range p.All {
		if rand.IntN(left) < n {
			out.add(name, value)
			n--
		}
		left--
	}
}
