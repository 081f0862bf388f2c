package store

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/tenon-server/tenon/engine/store/table"
)

// Set is a handle on a key that holds a set. A missing key is an empty set.
type Set struct{ Ref }

// Set opens key as a set.
func (db *DB) Set(key []byte) (s Set, err error) {
	err = s.open(db, key, KindSet)
	return s, err
}

// StoreSet makes the key a set of distinct members, with no expiry, whatever it
// held. They may be part of what it held. It may reorder the slice.
func (r *Ref) StoreSet(members [][]byte) {
	r.reset(KindSet)
	s := Set{*r}
	switch {
	case len(members) <= MaxPackedIntegers && !slices.ContainsFunc(members, func(m []byte) bool { return !IsInteger(m) }):
		s.pack(members, sortIntegers(members))
	case len(members) <= MaxPackedMembers && packed(nil).fits(members...):
		s.pack(members, 0)
	default:
		c := new(cells)
		c.table.Reserve(len(members))
		s.unpack(c, members)
	}
}

func (s *Set) large() *cells {
	c, _ := s.object().(*cells)
	return c
}

// Len returns the number of members.
func (s *Set) Len() int { return s.elements() }

// Has reports whether member is in the set.
func (s *Set) Has(member []byte) bool {
	if c := s.large(); c != nil {
		return c.get(member) != nil
	}
	_, exists := readPackedSet(s.bytes()).find(member)
	return exists
}

// Add adds members, and returns how many are new.
func (s *Set) Add(members ...[]byte) (added int) {
	if c := s.large(); c != nil {
		for _, member := range members {
			if hash := table.HashOf(member); c.table.Get(hash, member) == nil {
				c.exchange(s.mutate(), hash, nil, c.newCell(member, nil))
				added++
			}
		}
		return added
	}
	before := s.Len()
	for i, member := range members {
		p := readPackedSet(s.bytes())
		if at, exists := p.find(member); !exists && !s.addPacked(p, at, member) {
			s.unpack(new(cells), members[i:])
			break
		}
	}
	return s.Len() - before
}

// unpack converts a packed set to the large form c, which is empty, with more members.
func (s *Set) unpack(c *cells, more [][]byte) {
	for member := range s.All() {
		c.put(nil, member, nil)
	}
	for _, member := range more {
		c.put(nil, member, nil)
	}
	s.setObject(KindSet, c)
}

// Remove deletes member, which may be the set's own bytes, and reports whether it
// existed.
func (s *Set) Remove(member []byte) bool {
	if c := s.large(); c != nil {
		return s.removeCell(c, member)
	}
	p := readPackedSet(s.bytes())
	at, exists := p.find(member)
	if exists {
		s.splice(KindSet, edit{at: setHeaderSize + at, removed: p.slotSize(member), elements: -1})
	}
	return exists
}

// Clear removes every member, in constant time, from a set that exists.
func (s *Set) Clear() { s.reset(KindSet) }

// All returns the members. The set must not change meanwhile.
func (s *Set) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { s.all(yield) }
}

func (s *Set) all(yield func([]byte) bool) {
	if c := s.large(); c != nil {
		for member := range c.table.All() {
			if !yield(member.Key()) {
				return
			}
		}
	}
	readPackedSet(s.bytes()).all(yield)
}

// Scan visits about count members from cursor on, and returns the next cursor, or
// zero at the end. A small set is visited whole.
func (s *Set) Scan(cursor uint64, count int, visit func(member []byte)) uint64 {
	if c := s.large(); c != nil {
		return c.table.Scan(cursor, count, func(member *cell) { visit(member.Key()) })
	}
	for member := range s.All() {
		visit(member)
	}
	return 0
}

// Random returns a member of a set that is not empty.
func (s *Set) Random() []byte {
	if c := s.large(); c != nil {
		return c.table.Random().Key()
	}
	p := readPackedSet(s.bytes())
	member, _ := p.members.at(p.offset(rand.IntN(s.Len())))
	return member
}
