// Package store holds the databases and the data types, and can undo any change
// to them.
//
// A command opens a key as a Ref, or as a typed handle such as Hash, and changes
// it through that type's few primitives. Each of them goes through the one write
// path in write.go, which records undo, counts memory and tells the Observer. So
// a command cannot forget any of those.
//
// Bytes that the store returns are its own, and are valid until the key next
// changes. Bytes given to it are copied, and must not be part of the value that
// they are written to. Nothing here is safe for concurrent use.
package store

import "github.com/tenon-server/tenon/engine/resp"

// ErrWrongType is the error for opening a key as a type that it does not hold.
const ErrWrongType resp.Error = "WRONGTYPE Operation against a key holding the wrong kind of value"

// Unknown stands for a count or a time that is not known.
const Unknown = -1

// Kind is the type of a key's value.
type Kind uint8

// The kinds. A key that does not exist has KindNone.
const (
	KindNone Kind = iota
	KindString
	KindList
	KindSet
	KindZSet
	KindHash
	KindStream
)

// String returns the name that TYPE gives.
func (k Kind) String() string {
	return [...]string{"none", "string", "list", "set", "zset", "hash", "stream"}[k]
}

// Expiry says what happens to a key whose time has passed.
type Expiry uint8

// The treatments of an expired key.
const (
	// ExpiryDelete removes it.
	ExpiryDelete Expiry = iota
	// ExpiryHide shows it as missing but keeps it, while writes are not allowed.
	ExpiryHide
	// ExpiryIgnore shows it as it is, for replaying writes that were made earlier.
	ExpiryIgnore
)

// Store is the set of databases. Its exported fields describe the running
// command, and are the engine's to set.
type Store struct {
	// Now is the time in Unix milliseconds.
	Now    int64
	Expiry Expiry
	// Reading makes look-ups count as hits and misses.
	Reading bool
	// NoTouch keeps look-ups from counting as use, for eviction.
	NoTouch bool
	Usage   Usage

	// Expected, if not nil, is the look-up that the command is likely to make.
	Expected *Lookup
	// OpenedLarge is set by a look-up that finds a value too large to be stored with its key.
	OpenedLarge bool
	// Hits and Misses count the look-ups made while Reading.
	Hits, Misses int64

	dbs        []DB
	observer   Observer
	journal    journal
	unsettled  []Ref     // collections that the running command changed
	version    uint64    // rises whenever a key comes to have another entry
	snapshot   *Snapshot // nil unless one is in progress
	prefetched uint8     // keeps the compiler from dropping Prefetch's loads
	epoch      uint8
	changes    int64
	used       int
}

// New returns a store of empty databases.
func New(databases int, observer Observer) *Store {
	s := &Store{dbs: make([]DB, databases), observer: observer}
	for i := range s.dbs {
		s.dbs[i] = DB{keyspace: new(keyspace), store: s, index: i}
	}
	return s
}

// Databases returns the number of databases.
func (s *Store) Databases() int { return len(s.dbs) }

// DB returns the database with the given index, which must be in range.
func (s *Store) DB(index int) *DB { return &s.dbs[index] }

// Changes counts the changes that commands have made. It tells whether one made any.
func (s *Store) Changes() int64 { return s.changes }

// Used estimates the bytes that keys and values occupy.
func (s *Store) Used() int { return s.used }
