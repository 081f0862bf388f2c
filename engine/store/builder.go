package store

import (
	"math"
	"slices"

	"github.com/tenon-server/tenon/engine/store/table"
)

// Builder makes a value apart from any key, so that one that turns out to be wrong
// halfway has changed nothing. Ref.Adopt then gives it to a key in one write. The
// zero value is ready, and reusing one saves allocations.
type Builder struct {
	kind   Kind
	text   []byte // a string
	owned  bool   // text need not be copied
	packed packed
	count  int // of the packed elements
	object object

	// seen has a bit for the hash of each packed name, so that few need a search.
	seen [64]uint64
	// integers says that a set is to be in numerical order, if all its members are.
	integers bool

	sorted  packed
	scored  []Scored
	members [][]byte
	draft   *DB // where streams are made
}

// Start begins a collection, and drops what came before. It will have at least
// expected elements, for which room is made at once.
func (b *Builder) Start(kind Kind, expected int) {
	b.Reset()
	b.kind, b.integers = kind, kind == KindSet
	clear(b.seen[:])
	if kind != KindList && expected > b.packedLimit() {
		b.unpack(expected)
	}
}

// Reset drops the value.
func (b *Builder) Reset() {
	b.text, b.object, b.packed, b.count = nil, nil, b.packed[:0], 0
}

// SetString makes the value a string, whose bytes must stay as they are until it is
// adopted. If owned, the store may keep them.
func (b *Builder) SetString(text []byte, owned bool) {
	b.Reset()
	b.kind, b.text, b.owned = KindString, text, owned
}

// StartStream makes the value an empty stream, to be filled through the handle.
func (b *Builder) StartStream() Stream {
	if b.draft == nil {
		b.draft = New(1, Unobserved{}).DB(0)
	}
	b.Reset()
	b.kind, b.object = KindStream, new(streamObject)
	// Marked as unsettled, the handle leaves no trace in the draft's store.
	return Stream{Ref{db: b.draft, entry: newBox(KindStream, nil, b.object), unsettled: true}}
}

// KeepOrder makes a small set list its members as they come, even if all are integers.
func (b *Builder) KeepOrder() { b.integers = false }

// Empty reports whether the value is a collection that no key can hold.
func (b *Builder) Empty() bool {
	return b.kind != KindString && b.kind != KindStream && b.count == 0 && (b.object == nil || b.object.len() == 0)
}

// Size estimates the value's memory.
func (b *Builder) Size() int {
	if b.object != nil {
		return b.object.size()
	}
	return len(b.text) + len(b.packed)
}

// AddElement adds to the tail of a list.
func (b *Builder) AddElement(element []byte) {
	if b.staysPacked(element, nil) {
		b.packed, b.count = b.packed.append(element), b.count+1
	} else {
		b.object.(*largeList).PushBack(element)
	}
}

// AddMember adds to a set, and reports whether member is new.
func (b *Builder) AddMember(member []byte) bool {
	b.integers = b.integers && b.object == nil && IsInteger(member)
	if b.staysPacked(member, nil) {
		return b.addName(member, 1)
	}
	return b.object.(*cells).put(nil, member, nil)
}

// AddField adds to a hash, and reports whether field is new.
func (b *Builder) AddField(field, value []byte) bool {
	if b.staysPacked(field, value) {
		return b.addPair(field, value)
	}
	return b.object.(*cells).put(nil, field, value)
}

// AddScored adds to a sorted set, in any order, and reports whether member is new.
func (b *Builder) AddScored(member []byte, score float64) bool {
	if score == 0 && math.Signbit(score) && b.object == nil { // only the large form keeps the sign
		b.unpack(b.count)
	}
	if encoded := encodeScore(score); b.staysPacked(member, encoded[:]) {
		return b.addPair(member, encoded[:])
	}
	large, hash := b.object.(*largeZSet), table.HashOf(member)
	if large.cells.table.Get(hash, member) != nil {
		return false
	}
	large.link(hash, large.newCell(member, score))
	return true
}

func (b *Builder) addName(name []byte, stride int) bool {
	hash := table.HashOf(name)
	word, bit := &b.seen[hash/64%64], uint64(1)<<(hash%64)
	if *word&bit != 0 && b.packed.find(name, stride) >= 0 {
		return false
	}
	*word |= bit
	b.packed, b.count = b.packed.append(name), b.count+1
	return true
}

func (b *Builder) addPair(name, value []byte) bool {
	if !b.addName(name, 2) {
		return false
	}
	b.packed = b.packed.append(value)
	return true
}

func (b *Builder) packedLimit() int {
	switch {
	case b.kind == KindList:
		return maxPackedElements
	case b.kind == KindHash:
		return maxPackedFields
	case b.kind == KindZSet:
		return maxPackedScores
	case b.integers:
		return MaxPackedIntegers
	default:
		return MaxPackedMembers
	}
}

// staysPacked reports whether the packed form can take one more element. If it
// cannot, the value is in its large form afterwards.
func (b *Builder) staysPacked(name, value []byte) bool {
	if b.object == nil && (b.count >= b.packedLimit() || !b.packed.fits(name, value)) {
		b.unpack(b.count)
	}
	return b.object == nil
}

func (b *Builder) unpack(expected int) {
	switch b.kind {
	case KindList:
		b.object = new(largeList)
	case KindZSet:
		large := new(largeZSet)
		large.cells.table.Reserve(expected)
		b.object = large
	default:
		large := new(cells)
		large.table.Reserve(expected)
		b.object = large
	}
	for at := 0; at < len(b.packed); {
		var name, value []byte
		if name, at = b.packed.at(at); b.kind == KindHash || b.kind == KindZSet {
			value, at = b.packed.at(at)
		}
		switch large := b.object.(type) {
		case *largeList:
			large.PushBack(name)
		case *largeZSet:
			large.add(name, decodeScore(value))
		case *cells:
			large.put(nil, name, value)
		}
	}
	b.packed, b.count = b.packed[:0], 0
}

// sortedScores returns the packed form of a sorted set.
func (b *Builder) sortedScores() []byte {
	b.scored, b.sorted = b.scored[:0], slices.Grow(b.sorted[:0], len(b.packed))[:len(b.packed)]
	for at := 0; at < len(b.packed); {
		var m Scored
		m.Member, m.Score, at = b.packed.scoredAt(at)
		b.scored = append(b.scored, m)
	}
	if len(b.scored) > 1 && b.scored[0].Compare(b.scored[1]) > 0 { // they often come backwards
		slices.Reverse(b.scored)
	}
	slices.SortFunc(b.scored, Scored.Compare)
	gap := b.sorted
	for _, m := range b.scored {
		gap = fillScored(gap, m.Member, m.Score)
	}
	return b.sorted
}

// sortedMembers returns the packed form of a set.
func (b *Builder) sortedMembers() []byte {
	if !b.integers {
		b.sorted = append(append(b.sorted[:0], 0), b.packed...)
		return b.sorted
	}
	b.members = slices.AppendSeq(b.members[:0], packedSet{members: b.packed}.all)
	layout := packedSet{width: sortIntegers(b.members)}
	size := layout.sizeWith(b.members)
	b.sorted = slices.Grow(b.sorted[:0], size)[:size]
	layout.fill(b.sorted, b.members)
	return b.sorted
}

func (b *Builder) entry(key []byte, timed bool) *entry {
	data := []byte(b.packed)
	switch {
	case b.object != nil:
		return newBox(b.kind, key, b.object)
	case b.kind == KindString && b.owned && len(b.text) > maxInline:
		e := newBox(b.kind, key, nil)
		e.box().bytes = b.text
		return e
	case b.kind == KindString:
		data = b.text
	case b.kind == KindSet:
		data = b.sortedMembers()
	case b.kind == KindZSet:
		data = b.sortedScores()
	}
	e := newEntry(b.kind, key, len(data), len(data), timed)
	e.count = uint16(b.count)
	copy(e.bytes(), data)
	return e
}

// Adopt gives the key the builder's value, which must not be Empty, whatever it
// held. expireAt is 0 for never. The builder is left with no value.
func (r *Ref) Adopt(b *Builder, expireAt int64, use Use) {
	next := b.entry(r.key, expireAt != 0)
	next.access = r.db.store.accessOf(use)
	next.startExpiry(expireAt)
	b.Reset()
	r.Delete()
	r.replace(next, next.footprint())
}
