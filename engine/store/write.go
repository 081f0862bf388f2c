package store

// This file is the write path. Every type is built from three primitives:
//
//   - replace gives a key another entry, or none;
//   - splice edits the bytes of a string or packed collection;
//   - mutate opens a collection's large form to a change that records its own undo.

// announce counts a change, and tells the observer of the first.
func (r *Ref) announce() {
	s := r.db.store
	s.changes++
	if !r.announced {
		r.announced = true
		s.observer.Changed(r.db, r.key)
	}
}

// replace makes next the key's entry; nil removes the key. added is how much of
// next is memory that the store did not hold before.
func (r *Ref) replace(next *entry, added int) {
	old := r.load()
	r.announce()
	r.db.swapEntry(r.hash, old, next, added)
	r.entry, r.version = next, r.db.store.version
	if old == nil {
		r.db.store.observer.Created(r.db, r.key)
	}
}

// succeed makes next the key's entry, with the expiry and usage of the present one.
func (r *Ref) succeed(next *entry, added int) {
	if old := r.load(); old != nil {
		next.access = old.access
		next.startExpiry(old.expireAt())
	} else {
		next.access = r.db.store.firstAccess()
	}
	r.replace(next, added)
}

// edit describes a splice.
type edit struct {
	at       int // where it starts
	removed  int // bytes that go
	inserted int // bytes that take their place
	elements int // the change in a packed collection's count
	reserve  int // more bytes that the command is about to insert
}

// splice edits the key's bytes, creating the key with kind if need be. It
// returns the inserted range, all of which the caller must fill.
func (r *Ref) splice(kind Kind, ed edit) []byte {
	e, old := r.load(), r.bytes()
	length := len(old) - ed.removed + ed.inserted
	const worthShrinking = 256
	wasteful := ed.inserted < ed.removed && cap(old) > worthShrinking && length < cap(old)/4
	if e == nil || length > cap(old) || wasteful {
		e = r.reallocate(kind, ed, length)
	} else {
		r.preserve()
		r.announce()
		if j := r.db.store.recording(); j != nil {
			j.recordSplice(e, ed)
		}
		e.shift(ed.at, ed.removed, ed.inserted)
	}
	e.count = uint16(int(e.count) + ed.elements)
	if e.count == 0 && kind != KindString {
		r.settleLater()
	}
	return e.bytes()[ed.at : ed.at+ed.inserted]
}

// reallocate does a splice by copying to a new entry, which leaves the old one
// whole for undo.
func (r *Ref) reallocate(kind Kind, ed edit, length int) *entry {
	e, old := r.load(), r.bytes()
	capacity := length + ed.reserve
	if len(old) > maxInline/8 {
		capacity += length / 4 // appends must take amortised constant time
	}
	next := newEntry(kind, r.key, length, capacity, r.likelyToExpire())
	copy(next.bytes(), old[:ed.at])
	copy(next.bytes()[ed.at+ed.inserted:], old[ed.at+ed.removed:])
	added := next.footprint()
	if e != nil {
		next.count = e.count
		added = max(0, added-e.footprint())
	}
	r.succeed(next, added)
	return next
}

// shift makes the removed bytes at an offset into inserted ones, within capacity.
func (e *entry) shift(at, removed, inserted int) {
	if removed != inserted {
		old := e.bytes()
		e.setLen(len(old) - removed + inserted)
		copy(e.bytes()[at+inserted:], old[at+removed:])
	}
}

// setObject makes o the key's value, keeping its expiry. It creates a large
// collection, or converts a packed one.
func (r *Ref) setObject(kind Kind, o object) {
	next := newBox(kind, r.key, o)
	r.succeed(next, next.footprint())
	r.settleLater()
}

// mutate must precede each change to the key's object. If it returns a journal,
// the caller must record there how to undo the change.
func (r *Ref) mutate() *journal {
	r.preserve()
	r.announce()
	r.settleLater()
	return r.db.store.recording()
}

// annotate is mutate for what an object notes about its readers, such as a
// stream's groups. That is a change to propagate, but not one to the key's value,
// so the observer does not hear of it.
func (r *Ref) annotate() *journal {
	r.preserve()
	r.db.store.changes++
	r.settleLater()
	return r.db.store.recording()
}

func (r *Ref) settleLater() {
	if !r.unsettled {
		r.unsettled = true
		r.db.store.unsettled = append(r.db.store.unsettled, *r)
	}
}

// Settle ends a command. It counts the memory of the objects that changed, and
// removes the collections that were left empty.
func (s *Store) Settle() {
	if len(s.unsettled) > 0 {
		s.settle()
	}
}

func (s *Store) settle() {
	for i := range s.unsettled {
		r := &s.unsettled[i]
		e := r.load()
		if e == nil || e.kind == KindString {
			continue
		}
		if o := e.object(); o != nil {
			r.db.settleSize(e, o.size())
		}
		if e.kind != KindStream && r.elements() == 0 {
			r.Delete()
			s.changes-- // that is part of the change that emptied it
			s.observer.Emptied(r.db, r.key)
		}
	}
	clear(s.unsettled)
	s.unsettled = s.unsettled[:0]
}

// settleSize is recharge with its undo.
func (db *DB) settleSize(e *entry, size int) {
	charged := e.box().charged
	if j := db.store.recording(); j != nil && size != charged {
		j.push(record{op: opCharge, db: db, entry: e, number: int64(charged)})
	}
	db.recharge(e, size)
}

func (db *DB) recharge(e *entry, size int) {
	db.charge(size - e.box().charged)
	e.box().charged = size
}
