package store

// Observer hears of what happens to keys, as it happens. Nothing is reported
// for a rollback. The keys are valid only during the call.
type Observer interface {
	// Changed reports any change to a key, its creation and removal included.
	Changed(db *DB, key []byte)
	// Created reports a key that did not exist before.
	Created(db *DB, key []byte)
	// Emptied reports a collection that was removed with its last element.
	Emptied(db *DB, key []byte)
	// Expired and Evicted report a removal that no command asked for.
	Expired(db *DB, key []byte)
	Evicted(db *DB, key []byte)
	// Missed reports a read of a key that does not exist.
	Missed(db *DB, key []byte)
	// Flushing and Swapping come before the databases change.
	Flushing(db *DB)
	Swapping(a, b *DB)
}

// Unobserved is the Observer of a store that nobody watches.
type Unobserved struct{}

// Changed implements Observer.
func (Unobserved) Changed(*DB, []byte) {}

// Created implements Observer.
func (Unobserved) Created(*DB, []byte) {}

// Emptied implements Observer.
func (Unobserved) Emptied(*DB, []byte) {}

// Expired implements Observer.
func (Unobserved) Expired(*DB, []byte) {}

// Evicted implements Observer.
func (Unobserved) Evicted(*DB, []byte) {}

// Missed implements Observer.
func (Unobserved) Missed(*DB, []byte) {}

// Flushing implements Observer.
func (Unobserved) Flushing(*DB) {}

// Swapping implements Observer.
func (Unobserved) Swapping(_, _ *DB) {}
