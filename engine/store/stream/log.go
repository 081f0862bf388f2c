package stream

import (
	"math"
	"slices"
)

// Log is a stream's entries, packed in blocks. The zero value is empty and ready.
type Log struct {
	head, tail *block
	// index holds the blocks after the head, so that a short log needs none.
	index      Index[*block]
	len, bytes int
}

// Len returns the number of entries.
func (l *Log) Len() int { return l.len }

// Size estimates the log's memory.
func (l *Log) Size() int { return l.bytes }

// Blocks returns the number of blocks.
func (l *Log) Blocks() int { return min(l.len, 1) + l.index.Len() }

// FirstID returns the ID of the oldest entry, or zero if there is none.
func (l *Log) FirstID() ID {
	if l.len == 0 {
		return ID{}
	}
	return l.head.id(0)
}

// LastID returns the ID of the newest entry, or zero if there is none.
func (l *Log) LastID() ID {
	if l.len == 0 {
		return ID{}
	}
	return l.tail.id(len(l.tail.starts) - 1)
}

// Get returns the entry with the given ID.
func (l *Log) Get(id ID) (Entry, bool) {
	if b, i := l.find(id); b != nil {
		return b.entry(i), true
	}
	return Entry{}, false
}

// find returns the place of an entry, or a nil block.
func (l *Log) find(id ID) (*block, int) {
	if b := l.blockOf(id); b != nil {
		if i := b.before(id); i < len(b.starts) && b.id(i) == id {
			return b, i
		}
	}
	return nil, 0
}

// blockOf returns the only block that could hold id, or nil if the log is empty.
func (l *Log) blockOf(id ID) *block {
	if l.head == l.tail || !id.Less(l.tail.base) {
		return l.tail
	}
	if id.Less(l.head.next.base) {
		return l.head
	}
	_, b, _ := l.index.Floor(id)
	return b
}

// Cursor walks a known number of entries. The log must not change meanwhile.
type Cursor struct {
	// Len is the number of entries that are left.
	Len int

	block    *block
	at, step int
}

// Next returns the next entry. Len must be positive.
func (c *Cursor) Next() Entry {
	switch c.at {
	case len(c.block.starts):
		c.block, c.at = c.block.next, 0
	case -1:
		c.block = c.block.prev
		c.at = len(c.block.starts) - 1
	}
	entry := c.block.entry(c.at)
	c.at += c.step
	c.Len--
	return entry
}

// Oldest selects the first entries in r, up to limit of them.
func (l *Log) Oldest(r Range, limit int) Cursor {
	if l.len == 0 || r.Last.Less(r.First) {
		return Cursor{}
	}
	start := l.blockOf(r.First)
	at := start.before(r.First)
	n := -at
	for b := start; b != nil && n < limit && !r.Last.Less(b.base); b = b.next {
		n += b.through(r.Last)
	}
	return Cursor{Len: min(n, limit), block: start, at: at, step: +1}
}

// Newest selects the last entries in r, up to limit of them, in reverse.
func (l *Log) Newest(r Range, limit int) Cursor {
	if l.len == 0 || r.Last.Less(r.First) {
		return Cursor{}
	}
	start := l.blockOf(r.Last)
	end := start.through(r.Last)
	n := end - start.before(r.First)
	for b := start; b.prev != nil && n < limit && r.First.Less(b.base); b = b.prev {
		n += len(b.prev.starts) - b.prev.before(r.First)
	}
	return Cursor{Len: min(n, limit), block: start, at: end - 1, step: -1}
}

// EachRun visits the entries a block at a time. The log must not change meanwhile.
func (l *Log) EachRun(visit func(Cursor)) {
	for b := l.head; b != nil; b = b.next {
		visit(Cursor{Len: len(b.starts), block: b, step: +1})
	}
}

// Change gives one block new contents. Applying it yields the change that undoes
// it, which is valid once every later change has been undone.
type Change struct {
	block    *block
	contents contents
}

// Apply makes a change, and turns it into its inverse. It is the only way in
// which a log changes.
func (l *Log) Apply(c *Change) {
	b := c.block
	was, now := len(b.starts), len(c.contents.starts)
	l.len += now - was
	l.bytes += c.contents.size() - b.size()
	b.contents, c.contents = c.contents, b.contents
	// A block that leaves keeps its links, and so can return to its place.
	if was == 0 {
		l.relink(b, b, b)
		if indexed := b.orNextIfHead(); indexed != nil {
			l.index.Set(indexed.base, indexed)
		}
	} else if now == 0 {
		l.relink(b, b.next, b.prev)
		if indexed := b.orNextIfHead(); indexed != nil {
			l.index.Delete(indexed.base)
		}
	}
}

// relink points whatever is before b at forward, and whatever is after it at backward.
func (l *Log) relink(b, forward, backward *block) {
	if b.prev == nil {
		l.head = forward
	} else {
		b.prev.next = forward
	}
	if b.next == nil {
		l.tail = backward
	} else {
		b.next.prev = backward
	}
}

// orNextIfHead returns the block that enters or leaves the index when b enters
// or leaves the log.
func (b *block) orNextIfHead() *block {
	if b.prev == nil {
		return b.next
	}
	return b
}

// Adding returns the change that appends an entry, to be applied at once. id must
// be greater than the log's last. A block takes up to perBlock entries; 0 is no limit.
func (l *Log) Adding(id ID, pairs [][]byte, perBlock int) Change {
	b, size := l.tail, entrySize(pairs)
	if b == nil || len(b.data)+size > maxBlockBytes || perBlock > 0 && int(b.added) >= perBlock {
		b = l.newTail(id, size)
	}
	return Change{b, b.with(id, pairs, size)}
}

func (l *Log) newTail(base ID, size int) *block {
	b, full := &block{base: base, prev: l.tail}, l.tail
	if full == nil {
		return b
	}
	if cap(full.data) > len(full.data)+len(full.data)/4 {
		full.data, full.starts = slices.Clone(full.data), slices.Clone(full.starts)
	}
	// In a long log, it is worth betting that a block will be like the last.
	const long = 4
	if l.Blocks() >= long && len(full.data) <= maxBlockBytes {
		b.data = slices.Grow(b.data, len(full.data)+size)
		b.starts = slices.Grow(b.starts, int(full.added))
	}
	return b
}

// Deleting returns the change that removes an entry, or false if there is none.
func (l *Log) Deleting(id ID) (Change, bool) {
	b, i := l.find(id)
	if b == nil {
		return Change{}, false
	}
	c := Change{b, b.contents}
	if i == 0 {
		c.contents.starts = b.starts[1:]
	} else {
		c.contents.starts = slices.Concat(b.starts[:i], b.starts[i+1:])
	}
	return c, true
}

// Trim says which of the oldest entries to remove: those that pass either bound.
type Trim struct {
	MaxLen int
	MinID  ID
	// WholeBlocks spares a block unless all of it can go.
	WholeBlocks bool
}

// NoTrim removes nothing.
var NoTrim = Trim{MaxLen: math.MaxInt}

// Trimming returns the change that trims the first block, and how many entries it
// removes. At zero there is nothing to apply.
func (l *Log) Trimming(t Trim) (Change, int) {
	b := l.head
	if b == nil {
		return Change{}, 0
	}
	n := min(len(b.starts), max(l.len-t.MaxLen, b.before(t.MinID)))
	if t.WholeBlocks && n > 0 {
		if last, _ := b.idAt(b.last); l.len-len(b.starts) < t.MaxLen && !last.Less(t.MinID) {
			n = 0
		}
	}
	c := Change{b, b.contents}
	c.contents.starts = b.starts[n:]
	return c, n
}

// Clone returns a log of the same entries, whose bytes it shares.
func (l *Log) Clone() Log {
	var clone Log
	for b := l.head; b != nil; b = b.next {
		c := Change{&block{base: b.base, prev: clone.tail}, b.contents}
		c.contents.data, c.contents.starts = slices.Clip(b.data), slices.Clip(b.starts)
		clone.Apply(&c)
	}
	return clone
}
