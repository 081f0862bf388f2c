package store

import (
	"iter"
	"math/rand/v2"
)

// maxPackedFields is Redis's limit, so that a hash lists its fields in the order
// of their arrival whenever Redis would.
const maxPackedFields = 512

// Hash is a handle on a key that holds a hash. A missing key is an empty hash.
// The packed form is each field followed by its value.
type Hash struct{ Ref }

// Hash opens key as a hash.
func (db *DB) Hash(key []byte) (h Hash, err error) {
	err = h.open(db, key, KindHash)
	return h, err
}

func (h *Hash) large() *cells {
	c, _ := h.object().(*cells)
	return c
}

// Len returns the number of fields.
func (h *Hash) Len() int { return h.elements() }

// Get returns the value of field.
func (h *Hash) Get(field []byte) ([]byte, bool) {
	if c := h.large(); c != nil {
		if found := c.get(field); found != nil {
			return found.value(), true
		}
		return nil, false
	}
	p := packed(h.bytes())
	at := p.find(field, 2)
	if at < 0 {
		return nil, false
	}
	value, _ := p.at(p.skip(at, 1))
	return value, true
}

// Set takes fields and values in turn, and returns how many fields are new.
func (h *Hash) Set(pairs ...[]byte) (added int) {
	reserve := 0
	if !h.Exists() { // size a new hash once, not once a field
		reserve = min(packedSize(pairs[2:]...), maxInline)
	}
	for ; len(pairs) > 0; pairs, reserve = pairs[2:], 0 {
		if h.set(pairs[0], pairs[1], reserve) {
			added++
		}
	}
	return added
}

func (h *Hash) set(field, value []byte, reserve int) bool {
	if c := h.large(); c != nil {
		return c.put(h.mutate(), field, value)
	}
	p := packed(h.bytes())
	at := p.find(field, 2)
	switch {
	case !p.fits(field, value) || at < 0 && h.Len() == maxPackedFields:
		c := new(cells)
		for f, v := range h.All() {
			c.put(nil, f, v)
		}
		c.put(nil, field, value)
		h.setObject(KindHash, c)
	case at < 0:
		h.splicePacked(KindHash, edit{at: len(p), elements: 1, reserve: reserve}, field, value)
	default:
		start := p.skip(at, 1)
		h.splicePacked(KindHash, edit{at: start, removed: p.skip(start, 1) - start}, value)
	}
	return at < 0
}

// Remove deletes field, and reports whether it existed.
func (h *Hash) Remove(field []byte) bool {
	if c := h.large(); c != nil {
		return h.removeCell(c, field)
	}
	p := packed(h.bytes())
	at := p.find(field, 2)
	if at >= 0 {
		h.splicePacked(KindHash, edit{at: at, removed: p.skip(at, 2) - at, elements: -1})
	}
	return at >= 0
}

// All returns the fields and values. The hash must not change meanwhile.
func (h *Hash) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(field, value []byte) bool) { h.all(yield) }
}

func (h *Hash) all(yield func(field, value []byte) bool) {
	if c := h.large(); c != nil {
		for pair := range c.table.All() {
			if !yield(pair.Key(), pair.value()) {
				return
			}
		}
		return
	}
	for p, at := packed(h.bytes()), 0; at < len(p); at = p.skip(at, 2) {
		if !yield(p.pairAt(at)) {
			return
		}
	}
}

// Scan visits about count fields from cursor on, and returns the next cursor, or
// zero at the end. A small hash is visited whole.
func (h *Hash) Scan(cursor uint64, count int, visit func(field, value []byte)) uint64 {
	if c := h.large(); c != nil {
		return c.table.Scan(cursor, count, func(pair *cell) { visit(pair.Key(), pair.value()) })
	}
	for field, value := range h.All() {
		visit(field, value)
	}
	return 0
}

// Random returns a field and its value, from a hash that is not empty.
func (h *Hash) Random() (field, value []byte) {
	if c := h.large(); c != nil {
		pair := c.table.Random()
		return pair.Key(), pair.value()
	}
	p := packed(h.bytes())
	return p.pairAt(p.skip(0, 2*rand.IntN(h.Len())))
}

func (p packed) pairAt(offset int) (first, second []byte) {
	first, offset = p.at(offset)
	second, _ = p.at(offset)
	return first, second
}
