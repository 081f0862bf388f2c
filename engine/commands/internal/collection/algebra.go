package collection

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Operand is an input to a union, intersection or difference: a sorted set, or a
// set, whose members have the score 1.
type Operand struct {
	Weight float64

	set    store.Set
	zset   store.ZSet
	scored bool
	len    int
}

// OpenOperands opens keys that hold sets or, if scored allows, sorted sets.
func OpenOperands(c *engine.Call, keys [][]byte, scored bool) ([]Operand, error) {
	operands := make([]Operand, len(keys))
	for i, name := range keys {
		key, o := c.DB.Open(name), &operands[i]
		switch kind := key.Kind(); {
		case kind == store.KindZSet && scored:
			o.zset.Ref, o.scored = key, true
			o.len = o.zset.Len()
		case kind == store.KindSet || kind == store.KindNone:
			o.set.Ref = key
			o.len = o.set.Len()
		default:
			return nil, store.ErrWrongType
		}
		o.Weight = 1
	}
	return operands, nil
}

// SmallestFirst sorts operands by size. That is the order in which Redis combines
// scores, and the rounding of a sum depends on it.
func SmallestFirst(operands []Operand) {
	slices.SortStableFunc(operands, func(a, b Operand) int { return cmp.Compare(a.len, b.len) })
}

// Ordered reports whether the members come in the same order in every process.
func (o *Operand) Ordered() bool { return o.scored || o.set.Packed() }

func (o *Operand) score(member []byte) (float64, bool) {
	if o.scored {
		return o.zset.Score(member)
	}
	return 1, o.set.Has(member)
}

// all is an iterator over the members and their scores.
func (o *Operand) all(yield func([]byte, float64) bool) {
	if o.scored {
		o.zset.All()(yield)
	} else {
		o.set.All()(func(member []byte) bool { return yield(member, 1) })
	}
}

// Aggregate is how the scores of one member are combined.
type Aggregate uint8

// The values of the AGGREGATE option.
const (
	Sum Aggregate = iota
	Min
	Max
)

func (a Aggregate) combine(total, score float64) float64 {
	switch {
	case a == Sum:
		return zeroIfNaN(total + score)
	case a == Min && score < total, a == Max && score > total:
		return score
	default:
		return total
	}
}

// weigh rounds its product, so that no processor fuses it with a sum.
func (o *Operand) weigh(score float64) float64 { return float64(score * o.Weight) }

func zeroIfNaN(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

// Intersection returns the members that every operand has. It reorders the operands.
func Intersection(operands []Operand, aggregate Aggregate) []store.Scored {
	found := make([]store.Scored, 0, 16)
	intersect(operands, aggregate, func(member []byte, score float64) bool {
		found = append(found, store.Scored{Member: member, Score: score})
		return true
	})
	return found
}

func intersect(operands []Operand, aggregate Aggregate, yield func([]byte, float64) bool) {
	SmallestFirst(operands)
	operands[0].all(func(member []byte, score float64) bool {
		total := zeroIfNaN(operands[0].weigh(score))
		for i := 1; i < len(operands); i++ {
			score, exists := operands[i].score(member)
			if !exists {
				return true
			}
			total = aggregate.combine(total, operands[i].weigh(score))
		}
		return yield(member, total)
	})
}

// CountIntersection returns the size of the intersection, up to limit unless that
// is zero.
func CountIntersection(operands []Operand, limit int) (n int) {
	intersect(operands, Sum, func([]byte, float64) bool {
		n++
		return n != limit
	})
	return n
}

// ParseLimit reads the options of SINTERCARD or ZINTERCARD.
func ParseLimit(options [][]byte) (limit int, err error) {
	for ; len(options) > 0 && err == nil; options = options[2:] {
		if len(options) == 1 || !engine.Is(options[0], "limit") {
			return 0, arg.ErrSyntax
		}
		limit, err = arg.IntOr(options[1], 0, resp.Error("ERR LIMIT can't be negative"))
	}
	return limit, err
}

// Union returns the members that any operand has, in the order in which they are met.
func Union(operands []Operand, aggregate Aggregate) []store.Scored {
	largest := 0
	for i := range operands {
		largest = max(largest, operands[i].len)
	}
	found := newTally(2 * largest)
	for i := range operands {
		for member, score := range operands[i].all {
			score = zeroIfNaN(operands[i].weigh(score))
			if earlier := found.add(member, score); earlier != nil {
				earlier.Score = aggregate.combine(earlier.Score, score)
			}
		}
	}
	return found.members
}

// Difference returns the members that only the first operand has, in its order. It
// takes time in proportion to the total size of the operands, at most.
func Difference(operands []Operand) []store.Scored {
	left := make([]store.Scored, 0, operands[0].len)
	for member, score := range operands[0].all {
		left = append(left, store.Scored{Member: member, Score: score})
	}
	var small []Operand // not worth a pass over the members each
	for i := 1; i < len(operands); i++ {
		if other := &operands[i]; other.len < len(left)/4 {
			small = append(small, *other)
		} else {
			left = slices.DeleteFunc(left, func(m store.Scored) bool {
				_, exists := other.score(m.Member)
				return exists
			})
		}
	}
	if len(small) == 0 {
		return left
	}
	excluded := newTally(0)
	for i := range small {
		for member := range small[i].all {
			excluded.add(member, 0)
		}
	}
	return slices.DeleteFunc(left, func(m store.Scored) bool { return excluded.has(m.Member) })
}
