package collection

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Operand is an input to a union, intersection or difference: a sorted set, or a
// set, whose members have the score 1.
type Operand struct {
	Weight float64

	zset   store.ZSet // or a set, if not scored
	scored bool
	len    int
}

func (o *Operand) set() *store.Set { return (*store.Set)(&o.zset) }

// Algebra is the operands of one operation, and the room to compute it in.
type Algebra struct {
	Operands  []Operand
	Aggregate Aggregate

	result tally
}

var algebraPool = sync.Pool{New: func() any { return new(Algebra) }}

// NewAlgebra returns an Algebra with no operands.
func NewAlgebra() *Algebra { return algebraPool.Get().(*Algebra) }

// Release ends the use of a and of its result.
func (a *Algebra) Release() {
	if max(cap(a.Operands), cap(a.result.members)) <= maxPooled {
		a.Operands, a.Aggregate = emptied(a.Operands), Sum
		a.result.members = emptied(a.result.members)
		algebraPool.Put(a)
	}
}

// Open takes as the operands keys that hold sets or, if scored allows, sorted sets.
func (a *Algebra) Open(db *store.DB, keys [][]byte, scored bool) error {
	a.Operands = slices.Grow(a.Operands, len(keys))[:len(keys)]
	for i, key := range keys {
		o := &a.Operands[i]
		o.zset.Ref, o.Weight = db.Open(key), 1
		switch kind := o.zset.Kind(); {
		case kind == store.KindZSet && scored:
			o.scored, o.len = true, o.zset.Len()
		case kind == store.KindSet || kind == store.KindNone:
			o.len = o.set().Len()
		default:
			return store.ErrWrongType
		}
	}
	return nil
}

// SmallestFirst sorts the operands by size. That is the order in which Redis combines
// scores, and the rounding of a sum depends on it.
func (a *Algebra) SmallestFirst() {
	slices.SortStableFunc(a.Operands, func(a, b Operand) int { return cmp.Compare(a.len, b.len) })
}

// Ordered reports whether the result comes in the same order in every process.
func (a *Algebra) Ordered() bool {
	return !slices.ContainsFunc(a.Operands, func(o Operand) bool { return !o.scored && !o.zset.Packed() })
}

func (o *Operand) score(member []byte) (float64, bool) {
	if o.scored {
		return o.zset.Score(member)
	}
	return 1, o.set().Has(member)
}

// all is an iterator over the members and their scores.
func (o *Operand) all(yield func([]byte, float64) bool) {
	if o.scored {
		o.zset.All()(yield)
	} else {
		o.set().All()(func(member []byte) bool { return yield(member, 1) })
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
func (a *Algebra) Intersection() []store.Scored {
	a.intersect(func(member []byte, score float64) bool {
		a.result.members = append(a.result.members, store.Scored{Member: member, Score: score})
		return true
	})
	return a.result.members
}

func (a *Algebra) intersect(yield func([]byte, float64) bool) {
	a.SmallestFirst()
	first, others := &a.Operands[0], a.Operands[1:]
	first.all(func(member []byte, score float64) bool {
		total := zeroIfNaN(first.weigh(score))
		for i := range others {
			score, exists := others[i].score(member)
			if !exists {
				return true
			}
			total = a.Aggregate.combine(total, others[i].weigh(score))
		}
		return yield(member, total)
	})
}

// CountIntersection returns the size of the intersection, up to limit unless that
// is zero.
func (a *Algebra) CountIntersection(limit int) (n int) {
	a.intersect(func([]byte, float64) bool {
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
func (a *Algebra) Union() []store.Scored {
	largest, total := 0, 0
	for i := range a.Operands {
		largest, total = max(largest, a.Operands[i].len), total+a.Operands[i].len
	}
	a.result.reset(min(total, 2*largest))
	for i := range a.Operands {
		o := &a.Operands[i]
		o.all(func(member []byte, score float64) bool {
			score = zeroIfNaN(o.weigh(score))
			if earlier := a.result.add(member, score); earlier != nil {
				earlier.Score = a.Aggregate.combine(earlier.Score, score)
			}
			return true
		})
	}
	return a.result.members
}

// Difference returns the members that only the first operand has, in its order. It
// takes time in proportion to the total size of the operands, at most.
func (a *Algebra) Difference() []store.Scored {
	left := slices.Grow(a.result.members, a.Operands[0].len)
	a.Operands[0].all(func(member []byte, score float64) bool {
		left = append(left, store.Scored{Member: member, Score: score})
		return true
	})
	var excluded tally // the members of the operands too small to be worth a pass each
	for i := 1; i < len(a.Operands); i++ {
		other := &a.Operands[i]
		if other.len < len(left)/4 {
			other.all(func(member []byte, _ float64) bool {
				excluded.add(member, 0)
				return true
			})
			continue
		}
		left = slices.DeleteFunc(left, func(m store.Scored) bool {
			_, exists := other.score(m.Member)
			return exists
		})
	}
	if len(excluded.members) > 0 {
		left = slices.DeleteFunc(left, func(m store.Scored) bool { return excluded.has(m.Member) })
	}
	a.result.members = left
	return left
}
