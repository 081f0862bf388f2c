package store

import (
	"bytes"
	"iter"
	"math/rand/v2"
	"slices"
)

// ZSet is a handle on a key that holds a sorted set. A missing key is an empty one.
// Ranks count from the lowest score, and must be in range. No score is NaN.
type ZSet struct{ Ref }

// Scored is a member of a sorted set.
type Scored struct {
	Member []byte
	Score  float64
}

// Compare gives the order of a sorted set.
func (s Scored) Compare(other Scored) int {
	switch {
	case s.Score < other.Score:
		return -1
	case s.Score > other.Score:
		return +1
	default:
		return bytes.Compare(s.Member, other.Member)
	}
}

// Change is what setting a score did.
type Change uint8

// The outcomes of ZSet.Set.
const (
	Unchanged Change = iota
	Added
	Updated
)

// ZSet opens key as a sorted set.
func (db *DB) ZSet(key []byte) (z ZSet, err error) {
	err = z.open(db, key, KindZSet)
	return z, err
}

// StoreZSet makes the key a sorted set of distinct members, with no expiry, whatever
// it held. They may be part of what it held. It sorts the slice.
func (r *Ref) StoreZSet(members []Scored) {
	slices.SortFunc(members, Scored.Compare)
	r.reset(KindZSet)
	if len(members) > maxPackedScores || slices.ContainsFunc(members, func(m Scored) bool { return len(m.Member) > maxPackedString }) {
		large := new(largeZSet)
		for _, m := range members {
			large.add(m.Member, m.Score)
		}
		r.setObject(KindZSet, large)
		return
	}
	size := 0
	for _, m := range members {
		size += scoredSize(m.Member)
	}
	gap := r.splice(KindZSet, edit{inserted: size, elements: len(members)})
	for _, m := range members {
		gap = fillScored(gap, m.Member, m.Score)
	}
}

func (z *ZSet) large() *largeZSet {
	large, _ := z.object().(*largeZSet)
	return large
}

// largeFor returns the large form, converting to it if member would not fit in the
// packed one, or else nil.
func (z *ZSet) largeFor(member []byte) *largeZSet {
	large := z.large()
	if large == nil && (len(member) > maxPackedString || z.Len() == maxPackedScores && packed(z.bytes()).find(member, 2) < 0) {
		large = new(largeZSet)
		for m, score := range z.All() {
			large.add(m, score)
		}
		z.setObject(KindZSet, large)
	}
	return large
}

// Len returns the number of members.
func (z *ZSet) Len() int { return z.elements() }

// Score returns the score of member.
func (z *ZSet) Score(member []byte) (float64, bool) {
	if large := z.large(); large != nil {
		if c := large.cells.get(member); c != nil {
			return c.score(), true
		}
		return 0, false
	}
	p := packed(z.bytes())
	at := p.find(member, 2)
	if at < 0 {
		return 0, false
	}
	_, score, _ := p.scoredAt(at)
	return score, true
}

// Rank returns the rank and score of member.
func (z *ZSet) Rank(member []byte) (rank int, score float64, exists bool) {
	if large := z.large(); large != nil {
		if c := large.cells.get(member); c != nil {
			return large.tree.Rank(c.score(), c), c.score(), true
		}
		return 0, 0, false
	}
	for p, at := packed(z.bytes()), 0; at < len(p); rank++ {
		var m []byte
		if m, score, at = p.scoredAt(at); string(m) == string(member) {
			return rank, score, true
		}
	}
	return 0, 0, false
}

// Below returns how many members have less than score, or, if orEqual, no more.
func (z *ZSet) Below(score float64, orEqual bool) (rank int) {
	if large := z.large(); large != nil {
		return large.tree.Below(score, orEqual)
	}
	for p, at := packed(z.bytes()), 0; at < len(p); rank++ {
		var s float64
		if _, s, at = p.scoredAt(at); s > score || s == score && !orEqual {
			break
		}
	}
	return rank
}

// Before returns how many members come before the given score and name, with one
// that has them if orEqual.
func (z *ZSet) Before(score float64, name []byte, orEqual bool) int {
	if large := z.large(); large != nil {
		return large.tree.Before(score, name, orEqual)
	}
	p := packed(z.bytes())
	rank, at := p.seek(score, name)
	if orEqual && at < len(p) {
		if m, s, _ := p.scoredAt(at); s == score && string(m) == string(name) {
			rank++
		}
	}
	return rank
}

// At returns the member at rank, and its score.
func (z *ZSet) At(rank int) (member []byte, score float64) {
	for member, score = range z.Walk(Head, rank, 1) {
		break
	}
	return member, score
}

// Walk returns n members and their scores, after the first skip, going inwards from
// an end. The set must not change meanwhile.
func (z *ZSet) Walk(start End, skip, n int) iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) { z.walk(start, skip, n, yield) }
}

// All is a Walk of the whole set, from its head.
func (z *ZSet) All() iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) { z.walk(Head, 0, z.Len(), yield) }
}

func (z *ZSet) walk(start End, skip, n int, yield func([]byte, float64) bool) {
	from, to := start.Span(skip, n, z.Len())
	if large := z.large(); large != nil {
		large.walk(start, from, to, yield)
		return
	}
	p := packed(z.bytes())
	p.walk(start, from, to, 2, func(at int) bool {
		member, score, _ := p.scoredAt(at)
		return yield(member, score)
	})
}

// Scan visits about count members from cursor on, and returns the next cursor, or
// zero at the end. A small set is visited whole.
func (z *ZSet) Scan(cursor uint64, count int, visit func(member []byte, score float64)) uint64 {
	if large := z.large(); large != nil {
		return large.cells.table.Scan(cursor, count, func(c *cell) { visit(c.Key(), c.score()) })
	}
	for member, score := range z.All() {
		visit(member, score)
	}
	return 0
}

// Random returns a member and its score, from a set that is not empty.
func (z *ZSet) Random() (member []byte, score float64) { return z.At(rand.IntN(z.Len())) }

// Set gives member a score, adding it if need be.
func (z *ZSet) Set(member []byte, score float64) Change {
	if large := z.largeFor(member); large != nil {
		return z.setLarge(large, member, score)
	}
	p, size := packed(z.bytes()), scoredSize(member)
	from := p.find(member, 2)
	_, to := p.seek(score, member)
	if from < 0 {
		fillScored(z.splice(KindZSet, edit{at: to, inserted: size, elements: 1}), member, score)
		return Added
	}
	if _, old, _ := p.scoredAt(from); old == score {
		return Unchanged
	}
	// A splice that changes no length leaves the bytes in place, so those between the
	// member's two places can slide over.
	start, end := min(from, to), max(from+size, to)
	span := z.splice(KindZSet, edit{at: start, removed: end - start, inserted: end - start})
	if to <= from {
		copy(span[size:], span)
	} else {
		span = span[copy(span, span[size:]):]
	}
	fillScored(span, member, score)
	return Updated
}

// Remove deletes member, and reports whether it existed.
func (z *ZSet) Remove(member []byte) bool {
	if large := z.large(); large != nil {
		return z.removeLarge(large, member)
	}
	at := packed(z.bytes()).find(member, 2)
	if at >= 0 {
		z.splice(KindZSet, edit{at: at, removed: scoredSize(member), elements: -1})
	}
	return at >= 0
}

// RemoveRange deletes a half-open range of ranks.
func (z *ZSet) RemoveRange(from, to int) {
	if from >= to {
		return
	}
	if large := z.large(); large != nil {
		z.removeLargeRange(large, from, to)
		return
	}
	p := packed(z.bytes())
	at := p.skip(0, 2*from)
	z.splice(KindZSet, edit{at: at, removed: p.skip(at, 2*(to-from)) - at, elements: from - to})
}
