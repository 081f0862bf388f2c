package stream

import (
	"encoding/binary"
	"slices"
)

// maxBlockBytes closes a block, as Redis's stream-node-max-bytes does. Only a
// block of one entry is ever larger, so an entry's offset fits in 16 bits.
const maxBlockBytes = 4096

// block is a run of neighbouring entries.
type block struct {
	contents
	base       ID // of the first entry that it was given
	prev, next *block
}

// contents is all of a block that changes. The memory behind its slices is only
// ever appended to, so an old copy of it is enough to undo a change.
//
// An entry is three varints and then strings, each after its length:
//
//	milliseconds since base
//	sequence number, less base's if the milliseconds are the same
//	0, then the values    if the fields are those of the block's first entry
//	n, then n pairs       otherwise
type contents struct {
	data   []byte
	starts []uint16 // the offsets of the entries that have not been deleted
	last   uint16   // the offset of the newest entry, deleted or not
	added  uint16   // the number of entries, deleted or not
}

// firstFields is the offset of the first entry's count, which follows two zeros.
const firstFields = 2

// Entry is a cursor over the fields of one entry. It stays valid until
// the end of the command.
type Entry struct {
	ID ID
	// Fields is their number.
	Fields int

	pairs  []byte
	values []byte // if not nil, these stand for the values in pairs
}

// Next returns the next field and its value.
func (e *Entry) Next() (field, value []byte) {
	field, e.pairs = cutString(e.pairs)
	value, e.pairs = cutString(e.pairs)
	if e.values != nil {
		value, e.values = cutString(e.values)
	}
	return field, value
}

func cutNumber(data []byte) (n uint64, rest []byte) {
	if data[0] < 0x80 {
		return uint64(data[0]), data[1:]
	}
	n, size := binary.Uvarint(data)
	return n, data[size:]
}

func cutString(data []byte) (text, rest []byte) {
	n, rest := cutNumber(data)
	return rest[:n:n], rest[n:]
}

// idAt decodes the ID of the entry at an offset, and returns what follows it.
func (b *block) idAt(offset uint16) (ID, []byte) {
	millis, rest := cutNumber(b.data[offset:])
	seq, rest := cutNumber(rest)
	if millis == 0 {
		seq += b.base.Seq
	}
	return ID{b.base.Millis + millis, seq}, rest
}

// id returns the ID of the i-th entry.
func (b *block) id(i int) ID {
	id, _ := b.idAt(b.starts[i])
	return id
}

// entry returns the i-th entry.
func (b *block) entry(i int) Entry {
	id, rest := b.idAt(b.starts[i])
	fields, rest := cutNumber(rest)
	if fields > 0 {
		return Entry{ID: id, Fields: int(fields), pairs: rest}
	}
	fields, pairs := cutNumber(b.data[firstFields:])
	return Entry{ID: id, Fields: int(fields), pairs: pairs, values: rest}
}

// before counts the entries whose IDs are less than id.
func (b *block) before(id ID) int {
	low, high := 0, len(b.starts)
	if !b.base.Less(id) {
		return 0
	}
	if b.id(high - 1).Less(id) {
		return high
	}
	for low < high {
		if middle := (low + high) / 2; b.id(middle).Less(id) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// through counts the entries whose IDs are at most id.
func (b *block) through(id ID) int {
	if next, ok := id.Next(); ok {
		return b.before(next)
	}
	return len(b.starts)
}

// sharesFields reports whether pairs has the fields of the block's first entry.
func (b *block) sharesFields(pairs [][]byte) bool {
	if b.added == 0 {
		return false
	}
	fields, rest := cutNumber(b.data[firstFields:])
	if int(fields)*2 != len(pairs) {
		return false
	}
	first := Entry{pairs: rest}
	for i := 0; i < len(pairs); i += 2 {
		if field, _ := first.Next(); string(field) != string(pairs[i]) {
			return false
		}
	}
	return true
}

// with returns the block's contents with one more entry, of about size bytes.
func (b *block) with(id ID, pairs [][]byte, size int) contents {
	c := b.contents
	c.last, c.added = uint16(len(c.data)), c.added+1
	c.starts = append(c.starts, c.last)
	if need := len(c.data) + size; need > cap(c.data) {
		// append would double it, and leave a short stream half empty.
		c.data = append(slices.Grow([]byte(nil), need+len(c.data)/4), c.data...)
	}
	if id.Millis == b.base.Millis {
		id.Seq -= b.base.Seq
	}
	c.data = binary.AppendUvarint(binary.AppendUvarint(c.data, id.Millis-b.base.Millis), id.Seq)
	fields, first, step := len(pairs)/2, 0, 1
	if b.sharesFields(pairs) {
		fields, first, step = 0, 1, 2
	}
	c.data = binary.AppendUvarint(c.data, uint64(fields))
	for i := first; i < len(pairs); i += step {
		c.data = append(binary.AppendUvarint(c.data, uint64(len(pairs[i]))), pairs[i]...)
	}
	return c
}

// entrySize is nearly always enough room for an entry.
func entrySize(pairs [][]byte) int {
	const header, perString = 8, 2
	size := header
	for _, text := range pairs {
		size += perString + len(text)
	}
	return size
}

// size estimates the memory of a block with these contents, with its place in
// the index and the slack of its slices. A deleted entry stays until its block goes.
func (c *contents) size() int {
	const fixed = 96 + 28
	if len(c.starts) == 0 {
		return 0
	}
	return fixed + len(c.data) + min(len(c.data), maxBlockBytes)/8 + 3*int(c.added)
}
