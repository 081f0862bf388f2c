// Package table is the hash table behind the keyspace and the large collections.
//
// Go's map would not do: SCAN needs a cursor that survives growth, and eviction
// needs a fair random item. This table uses extendible hashing. The top bits of
// a hash choose a segment of bounded size, so growth moves one segment at a
// time and never pauses the engine. Items lie in order of hash, so a cursor is
// a position among the hashes, which no resizing can disturb.
package table

import (
	"hash/maphash"
	"iter"
	"math/rand/v2"
	"slices"
)

// Item is what a Table holds. Its key must not change while it is in one.
type Item interface {
	comparable
	Key() []byte
}

// Hash is the hash of a key. It is never zero, which marks an empty slot.
type Hash uint32

const hashBits = 32

var seed = maphash.MakeSeed()

// HashOf returns the hash of key. It differs from one process to the next.
func HashOf(key []byte) Hash { return max(1, Hash(maphash.Bytes(seed, key))) }

// SlotBytes is the average cost of one pointer-sized item to a table, empty
// slots included.
const SlotBytes = 18

// Table is a set of items with distinct keys. The zero value is empty and ready.
type Table[T Item] struct {
	// The directory is indexed by the top depth bits of a hash. A segment of
	// lesser depth fills a run of neighbouring entries.
	directory []*segment[T]
	depth     uint8
	count     int
}

// Len returns the number of items.
func (t *Table[T]) Len() int { return t.count }

// Get returns the item with the given key, or the zero T.
func (t *Table[T]) Get(hash Hash, key []byte) (item T) {
	if t.count > 0 {
		seg := t.segmentOf(hash)
		if i := seg.find(hash, key); i >= 0 {
			return seg.items[i]
		}
	}
	return item
}

// Reserve sizes a table that has never held anything for the n items that it is
// about to be given. Besides saving the growth, that keeps items from piling up in
// a few slots when they come in order of hash, as they do from another table.
func (t *Table[T]) Reserve(n int) {
	for n>>t.depth > maxSlots*3/4 {
		t.depth++
	}
	t.directory = make([]*segment[T], 1<<t.depth)
	for i := range t.directory {
		t.directory[i] = newSegment[T](t.depth, n>>t.depth)
	}
}

// Insert adds an item whose key is not in the table.
func (t *Table[T]) Insert(hash Hash, item T) {
	if t.directory == nil {
		t.directory = []*segment[T]{newSegment[T](0, 0)}
	}
	if seg := t.segmentOf(hash); seg.crowded() {
		t.grow(hash, seg)
	}
	t.segmentOf(hash).insert(hash, item)
	t.count++
}

// Exchange puts next in the place of old, which has the same key. If old is the zero
// T that inserts next, and if next is, it deletes old.
func (t *Table[T]) Exchange(hash Hash, old, next T) {
	var none T
	if old == none {
		t.Insert(hash, next)
		return
	}
	seg := t.segmentOf(hash)
	i := seg.slotOf(hash, old)
	if next != none {
		seg.items[i] = next
		return
	}
	seg.remove(i)
	t.count--
	t.shrink(hash, seg)
}

// All returns the items in no particular order. The table must not change
// meanwhile.
func (t *Table[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for at := 0; at < len(t.directory); at += t.width(t.directory[at]) {
			seg := t.directory[at]
			for i, hash := range seg.hashes {
				if hash != 0 && !yield(seg.items[i]) {
					return
				}
			}
		}
	}
}

// Scan visits about count items from cursor on, and returns the next cursor, or
// zero at the end. A scan that starts at zero visits exactly once each item that
// is there throughout. visit must not change the table.
func (t *Table[T]) Scan(cursor uint64, count int, visit func(T)) uint64 {
	const end = 1 << hashBits
	for t.count > 0 && cursor < end {
		if count <= 0 {
			return cursor
		}
		seg := t.segmentOf(Hash(cursor))
		span := uint64(end) >> seg.depth
		stop := (cursor/span + 1) * span
		if count < seg.count {
			stop = min(stop, cursor+1+span*uint64(count)/uint64(seg.count))
		}
		count -= seg.visitRange(Hash(cursor), Hash(stop-1), visit)
		cursor = stop
	}
	return 0
}

// Random returns an item, each as likely as any other. The table must not be empty.
func (t *Table[T]) Random() T {
	slots := maxSlots
	if t.depth == 0 {
		slots = len(t.directory[0].hashes)
	}
	// Every slot of every segment has the same chance; the misses are retried.
	for {
		at, i := rand.IntN(len(t.directory)), rand.IntN(slots)
		seg := t.directory[at]
		if at&(t.width(seg)-1) == 0 && i < len(seg.hashes) && seg.hashes[i] != 0 {
			return seg.items[i]
		}
	}
}

// Clone returns a table with a copy of each item.
func (t *Table[T]) Clone(copyOf func(T) T) Table[T] {
	clone := Table[T]{depth: t.depth, count: t.count}
	for len(clone.directory) < len(t.directory) {
		seg := *t.directory[len(clone.directory)]
		seg.hashes, seg.items = slices.Clone(seg.hashes), slices.Clone(seg.items)
		for i, hash := range seg.hashes {
			if hash != 0 {
				seg.items[i] = copyOf(seg.items[i])
			}
		}
		for range t.width(&seg) {
			clone.directory = append(clone.directory, &seg)
		}
	}
	return clone
}

func (t *Table[T]) index(hash Hash) int { return int(uint64(hash) >> (hashBits - t.depth)) }

func (t *Table[T]) segmentOf(hash Hash) *segment[T] { return t.directory[t.index(hash)] }

// width returns how many directory entries seg fills.
func (t *Table[T]) width(seg *segment[T]) int { return 1 << (t.depth - seg.depth) }

// install makes seg the segment for hash and all that share its prefix.
func (t *Table[T]) install(hash Hash, seg *segment[T]) {
	first := t.index(hash) &^ (t.width(seg) - 1)
	for i := range t.width(seg) {
		t.directory[first+i] = seg
	}
}

// grow makes room in seg, by enlarging it or else by splitting it in two.
func (t *Table[T]) grow(hash Hash, seg *segment[T]) {
	if len(seg.hashes) < maxSlots {
		t.install(hash, merged(seg.depth, seg))
		return
	}
	if seg.depth == t.depth {
		doubled := make([]*segment[T], 2*len(t.directory))
		for i := range doubled {
			doubled[i] = t.directory[i/2]
		}
		t.directory = doubled
		t.depth++
	}
	bit := Hash(1) << (hashBits - 1 - seg.depth)
	low, high := seg.split(bit)
	t.install(hash&^bit, low)
	t.install(hash|bit, high)
}

// shrink keeps the slots in proportion to the items, which Random and Scan rely on.
func (t *Table[T]) shrink(hash Hash, seg *segment[T]) {
	const mergeBelow = maxSlots / 4
	for seg.depth > 0 && seg.count < mergeBelow {
		buddy := t.segmentOf(hash ^ 1<<(hashBits-seg.depth))
		if buddy.depth != seg.depth || seg.count+buddy.count >= mergeBelow {
			break
		}
		seg = merged(seg.depth-1, seg, buddy)
		t.install(hash, seg)
		t.halveDirectory()
	}
	if seg.sparse() {
		t.install(hash, merged(seg.depth, seg))
	}
}

// halveDirectory drops a level of the directory if no segment needs it.
func (t *Table[T]) halveDirectory() {
	for i := 0; i < len(t.directory); i += 2 {
		if t.directory[i] != t.directory[i+1] {
			return
		}
	}
	halved := make([]*segment[T], len(t.directory)/2)
	for i := range halved {
		halved[i] = t.directory[2*i]
	}
	t.directory = halved
	t.depth--
}
