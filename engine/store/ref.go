package store

import "github.com/tenon-server/tenon/engine/store/table"

// Ref is a handle on a key, which need not exist. It follows changes made
// through other handles, and is valid until the end of the command.
type Ref struct {
	db        *DB
	key       []byte
	entry     *entry // read it through load
	version   uint64 // Store.version when entry was found
	hash      table.Hash
	announced bool // the observer has heard of a change
	unsettled bool // the ref is in Store.unsettled
}

// load returns the key's entry, or nil.
func (r *Ref) load() *entry {
	if r.version != r.db.store.version {
		r.reload()
	}
	return r.entry
}

func (r *Ref) reload() {
	s := r.db.store
	r.entry, r.version = r.db.keys.Get(r.hash, r.key), s.version
	if r.entry != nil && s.Expiry == ExpiryHide && s.expired(r.entry) {
		r.entry = nil
	}
}

// Key returns the key's name.
func (r *Ref) Key() []byte { return r.key }

// Exists reports whether the key has a value.
func (r *Ref) Exists() bool { return r.load() != nil }

// Kind returns the type of the key's value.
func (r *Ref) Kind() Kind {
	if e := r.load(); e != nil {
		return e.kind
	}
	return KindNone
}

// bytes returns the key's string or packed collection, or nil.
func (r *Ref) bytes() []byte {
	if e := r.load(); e != nil {
		return e.bytes()
	}
	return nil
}

// object returns the key's collection if it is in its large form, or nil.
func (r *Ref) object() object {
	if e := r.load(); e != nil {
		return e.object()
	}
	return nil
}

// elements returns the size of the key's collection, in either form.
func (r *Ref) elements() int {
	e := r.load()
	if e == nil {
		return 0
	}
	if o := e.object(); o != nil {
		return o.len()
	}
	return int(e.count)
}

// Packed reports whether the value is plain bytes: a string or a small collection.
func (r *Ref) Packed() bool { return r.object() == nil }

// Memory estimates the bytes that an existing key and its value occupy.
func (r *Ref) Memory() int { return r.load().footprint() }

// Delete removes the key in constant time, and reports whether it existed.
func (r *Ref) Delete() bool {
	if !r.Exists() {
		return false
	}
	r.replace(nil, 0)
	return true
}

// MoveTo gives dst the value and expiry of an existing key, and removes the key.
// It takes constant time. dst must be another key.
func (r *Ref) MoveTo(dst *Ref) {
	e := r.load()
	var moved *entry
	if e.inline() {
		moved = e.copyAs(dst.key, e.timed())
	} else {
		r.preserve() // the value is about to be shared, and may then change
		moved = newBox(e.kind, dst.key, e.object())
		moved.box().bytes, moved.count = e.bytes(), e.count
	}
	moved.access = e.access
	moved.startExpiry(e.expireAt())
	r.Delete()
	dst.Delete()
	dst.replace(moved, len(dst.key)+min(len(e.bytes()), maxInline))
}

// CopyTo gives dst a copy of the value and expiry of an existing key. dst must
// be another key.
func (r *Ref) CopyTo(dst *Ref) {
	e := r.load()
	clone := e.copyAs(dst.key, e.expireAt() != 0)
	clone.access = r.db.store.firstAccess()
	clone.startExpiry(e.expireAt())
	dst.Delete()
	dst.replace(clone, clone.footprint())
}

// copyAs returns an entry with a copy of e's value.
func (e *entry) copyAs(key []byte, timed bool) *entry {
	if o := e.object(); o != nil {
		return newBox(e.kind, key, o.clone())
	}
	value := e.bytes()
	clone := newEntry(e.kind, key, len(value), len(value), timed)
	clone.count = e.count
	copy(clone.bytes(), value)
	return clone
}
