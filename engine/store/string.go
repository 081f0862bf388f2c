package store

// String is a handle on a key that holds a string, or does not exist.
type String struct{ Ref }

// String opens key as a string.
func (db *DB) String(key []byte) (s String, err error) {
	err = s.open(db, key, KindString)
	return s, err
}

// Bytes returns the value, which is empty if the key does not exist.
func (s *String) Bytes() []byte {
	value := s.bytes()
	return value[:len(value):len(value)]
}

// Edit returns n bytes of the value from offset on, for the caller to change at
// once. The key is created, and the value extended with zeros, if need be.
func (s *String) Edit(offset, n int) []byte {
	length := len(s.bytes())
	at := min(offset, length)
	kept := min(offset+n, length) - at
	// A splice in place leaves the kept bytes where they are, but one that
	// reallocates does not copy them. So extend first.
	if grown := offset + n - length; grown > 0 || !s.Exists() {
		clear(s.splice(KindString, edit{at: length, inserted: grown}))
	}
	if kept > 0 {
		s.splice(KindString, edit{at: at, removed: kept, inserted: kept})
	}
	return s.bytes()[offset : offset+n]
}

// SetString makes value the key's value, whatever it held. Its expiry is kept.
func (r *Ref) SetString(value []byte) { r.setString(value, false) }

// Overwrite is SetString with a new expiry time; 0 is never.
func (r *Ref) Overwrite(value []byte, expireAt int64) {
	r.setString(value, expireAt != 0)
	if r.ExpireAt() != expireAt {
		r.SetExpiry(expireAt)
	}
}

func (r *Ref) setString(value []byte, timed bool) {
	if e := r.load(); e != nil && e.kind == KindString && (e.inline() || r.db.store.keepsNoOldValues()) {
		// Overwrite in place unless that would waste much of the entry.
		if old := e.bytes(); len(value) <= cap(old) && cap(old)-len(value) < 2*inlineUnit+len(value)/4 {
			copy(r.splice(KindString, edit{removed: len(old), inserted: len(value)}), value)
			return
		}
	}
	copy(r.newString(len(value), timed), value)
}

// NewString is SetString with n zeros, which it returns for the caller to change
// at once. The bytes of the old value stay valid.
func (r *Ref) NewString(n int) []byte { return r.newString(n, false) }

func (r *Ref) newString(n int, timed bool) []byte {
	next := newEntry(KindString, r.key, n, n, timed || r.likelyToExpire())
	r.succeed(next, next.footprint())
	return next.bytes()
}

// keepsNoOldValues reports whether neither undo nor a snapshot wants a value that is
// overwritten. Each can keep a large one without copying it, if it is left alone.
func (s *Store) keepsNoOldValues() bool { return s.recording() == nil && s.snapshot == nil }
