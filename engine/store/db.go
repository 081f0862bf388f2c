package store

import (
	"iter"

	"github.com/tenon-server/tenon/engine/store/table"
)

// DB is one numbered database.
type DB struct {
	*keyspace
	store *Store
	index int
}

// keyspace is a database's contents, which FLUSHDB and SWAPDB move as a whole.
type keyspace struct {
	keys     table.Table[*entry]
	volatile volatileKeys
	used     int
	savedAs  int // its database when the last snapshot began
}

// Index returns the database's number.
func (db *DB) Index() int { return db.index }

// Len returns the number of keys, with those that have expired unnoticed.
func (db *DB) Len() int { return db.keys.Len() }

// Open returns a handle on key, which need not exist, and counts that as a use.
func (db *DB) Open(key []byte) (r Ref) {
	r.find(db, key, !db.store.NoTouch)
	return r
}

// Peek is Open for a command, such as TYPE, that does not count as a use.
func (db *DB) Peek(key []byte) (r Ref) {
	r.find(db, key, false)
	return r
}

// open is Open for a typed handle, with the check of its kind.
func (r *Ref) open(db *DB, key []byte, kind Kind) error {
	if r.find(db, key, !db.store.NoTouch); r.entry != nil && r.entry.kind != kind {
		return ErrWrongType
	}
	return nil
}

// find fills in a zero Ref. It works in place, because copying one from each
// function to its caller would cost more than the look-up.
func (r *Ref) find(db *DB, key []byte, touch bool) {
	s := db.store
	hash, e := db.search(key)
	if e != nil && s.expired(e) {
		db.expire(hash, e)
		e = nil
	}
	if s.Reading {
		if e != nil {
			s.Hits++
		} else {
			s.Misses++
			s.observer.Missed(db, key)
		}
	}
	if e != nil && !e.inline() {
		s.OpenedLarge = true
	}
	if e != nil && touch {
		s.touch(e)
	}
	r.db, r.key, r.hash, r.entry, r.version = db, key, hash, e, s.version
}

// Inspect returns the kind and expiry time of key as it is stored, expired or
// not. It has no effect of any sort.
func (db *DB) Inspect(key []byte) (kind Kind, expireAt int64) {
	if e := db.keys.Get(table.HashOf(key), key); e != nil {
		return e.kind, e.expireAt()
	}
	return KindNone, 0
}

// Keys returns the keys that have not expired. The database must not change meanwhile.
func (db *DB) Keys() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for e := range db.keys.All() {
			if !db.store.expired(e) && !yield(e.Key()) {
				return
			}
		}
	}
}

// Scan visits about count keys from cursor on, and returns the next cursor, or
// zero at the end. The keys stay valid, whatever becomes of them.
func (db *DB) Scan(cursor uint64, count int, visit func(key []byte, kind Kind)) uint64 {
	var expired []*entry
	cursor = db.keys.Scan(cursor, count, func(e *entry) {
		if db.store.expired(e) {
			expired = append(expired, e)
		} else {
			visit(e.Key(), e.kind)
		}
	})
	for _, e := range expired {
		db.expire(table.HashOf(e.Key()), e)
	}
	return cursor
}

// RandomKey returns a key, or false if there is none.
func (db *DB) RandomKey() ([]byte, bool) {
	const maxHidden = 100 // every key may be expired, and none may be deleted
	for tries := 0; db.Len() > 0; tries++ {
		e := db.keys.Random()
		if !db.store.expired(e) || db.store.Expiry == ExpiryHide && tries == maxHidden {
			return e.Key(), true
		}
		db.expire(table.HashOf(e.Key()), e)
	}
	return nil, false
}

// Flush removes every key, in constant time: the collector frees them.
func (db *DB) Flush() {
	db.store.observer.Flushing(db)
	db.store.changes += int64(db.Len())
	old := db.keyspace
	db.setKeyspace(new(keyspace))
	if j := db.store.recording(); j != nil {
		j.onUndo(0, func() { db.setKeyspace(old) })
	}
}

// Resize rebuilds the table of keys with room for n, in a store that is being loaded.
// It must end up with about that many, or be resized again.
func (db *DB) Resize(n int) {
	var keys table.Table[*entry]
	keys.Reserve(n)
	for e := range db.keys.All() {
		keys.Insert(table.HashOf(e.Key()), e)
	}
	db.keys = keys
}

// Swap exchanges the contents of two databases.
func (db *DB) Swap(other *DB) {
	db.store.observer.Swapping(db, other)
	db.store.changes++
	swap := func() {
		mine := db.keyspace
		db.setKeyspace(other.keyspace)
		other.setKeyspace(mine)
	}
	swap()
	if j := db.store.recording(); j != nil {
		j.onUndo(0, swap)
	}
}

func (db *DB) setKeyspace(k *keyspace) {
	db.store.used += k.used - db.used
	db.store.version++
	db.keyspace = k
}

// exchange makes next the entry of a key in the place of old. Either may be nil.
// It is its own inverse, and every change of entry passes through it.
func (db *DB) exchange(hash table.Hash, old, next *entry) {
	db.store.version++
	db.keys.Exchange(hash, old, next)
	if old != nil {
		db.charge(-old.footprint())
		if old.expireAt() != 0 {
			db.volatile.remove(old)
		}
	}
	if next != nil {
		db.charge(next.footprint())
		if next.expireAt() != 0 {
			db.volatile.add(next)
		}
	}
}

func (db *DB) charge(bytes int) {
	db.used += bytes
	db.store.used += bytes
}

// footprint returns the bytes that the keyspace counts for e.
func (e *entry) footprint() int {
	if e.inline() {
		return table.SlotBytes + int(e.inlineUnits)*inlineUnit
	}
	b := e.box()
	return table.SlotBytes + boxSize + cap(b.key) + cap(b.bytes) + b.charged
}
