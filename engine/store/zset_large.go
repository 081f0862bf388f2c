package store

import (
	"github.com/tenon-server/tenon/engine/store/ranked"
	"github.com/tenon-server/tenon/engine/store/table"
)

// largeZSet is the large form of a sorted set. Each member is a cell whose value is
// its score, found by name in cells and by order in tree.
type largeZSet struct {
	cells cells
	tree  ranked.Tree[*cell]
}

func (z *largeZSet) len() int { return z.tree.Len() }

func (z *largeZSet) size() int { return z.cells.size() + ranked.NodeBytes + z.len()*ranked.MemberBytes }

func (z *largeZSet) clone() object {
	clone := new(largeZSet)
	z.walk(Head, 0, z.len(), func(member []byte, score float64) bool {
		clone.add(member, score)
		return true
	})
	return clone
}

func (c *cell) score() float64 { return decodeScore(c.value()) }

// walk yields a half-open range of ranks, starting at the given end of it.
func (z *largeZSet) walk(start End, from, to int, yield func([]byte, float64) bool) {
	for from < to {
		var run []*cell
		var scores []float64
		if start == Head {
			run, scores = z.tree.First(from, to)
			from += len(run)
		} else {
			run, scores = z.tree.Last(from, to)
			to -= len(run)
		}
		for _, c := range run {
			_ = *c // the check for nil fetches the cell, so the cache misses overlap
		}
		for i := range run {
			if i, _ = start.Span(i, 1, len(run)); !yield(run[i].Key(), scores[i]) {
				return
			}
		}
	}
}

// add inserts a member that is not in the set.
func (z *largeZSet) add(member []byte, score float64) {
	z.link(table.HashOf(member), z.newCell(member, score))
}

func (z *largeZSet) newCell(member []byte, score float64) *cell {
	encoded := encodeScore(score)
	return z.cells.newCell(member, encoded[:])
}

func (z *largeZSet) link(hash table.Hash, c *cell) {
	z.cells.exchange(nil, hash, nil, c)
	z.tree.Insert(c.score(), c)
}

func (z *largeZSet) unlink(hash table.Hash, c *cell) {
	z.cells.exchange(nil, hash, c, nil)
	z.unrank(c)
}

func (z *largeZSet) unrank(c *cell) {
	rank := z.tree.Rank(c.score(), c)
	z.tree.Remove(rank, rank+1)
}

func (z *largeZSet) rescore(c *cell, score float64) {
	z.unrank(c)
	*(*[scoreSize]byte)(c.value()) = encodeScore(score)
	z.tree.Insert(score, c)
}

func (z *ZSet) setLarge(large *largeZSet, member []byte, score float64) Change {
	hash := table.HashOf(member)
	c := large.cells.table.Get(hash, member)
	if c == nil {
		added := large.newCell(member, score)
		if j := z.mutate(); j != nil {
			j.onUndo(added.size()+table.SlotBytes+ranked.MemberBytes, func() { large.unlink(hash, added) })
		}
		large.link(hash, added)
		return Added
	}
	old := c.score()
	if old == score {
		return Unchanged
	}
	if j := z.mutate(); j != nil {
		j.onUndo(0, func() { large.rescore(c, old) })
	}
	large.rescore(c, score)
	return Updated
}

func (z *ZSet) removeLarge(large *largeZSet, member []byte) bool {
	hash := table.HashOf(member)
	c := large.cells.table.Get(hash, member)
	if c == nil {
		return false
	}
	j := z.mutate()
	if j != nil {
		j.onUndo(0, func() { large.link(hash, c) })
	}
	large.unlink(hash, c)
	large.cells.recycle(j, c)
	return true
}

func (z *ZSet) removeLargeRange(large *largeZSet, from, to int) {
	if to-from == large.len() { // leave the members to the collector
		z.reset(KindZSet)
		return
	}
	j := z.mutate()
	var removed []*cell
	for rank := from; rank < to; {
		run, _ := large.tree.First(rank, to)
		for _, c := range run {
			large.cells.exchange(nil, table.HashOf(c.Key()), c, nil)
			large.cells.recycle(j, c)
		}
		if rank += len(run); j != nil {
			removed = append(removed, run...)
		}
	}
	large.tree.Remove(from, to)
	if j != nil {
		j.onUndo(0, large.relinker(removed))
	}
}

func (z *largeZSet) relinker(removed []*cell) func() {
	return func() {
		for _, c := range removed {
			z.link(table.HashOf(c.Key()), c)
		}
	}
}
