package store

import "slices"

// Go cannot fork, so a snapshot is taken a few keys at a time while commands go
// on. Each entry carries the epoch of the last snapshot that dealt with it. One
// with an older epoch is still as it was when this snapshot began, and the write
// path sees to it that it is saved before that changes:
//
//   - an entry that is about to change in place is saved at once;
//   - an entry that leaves its keyspace is left as it is, and queued.
//
// A snapshot begins and advances only between top-level commands. So whatever it
// saves dates from before the running call, and a rollback never concerns it.

// Saver is who a Snapshot is for.
type Saver interface {
	// SaveNow saves a key whole, before it changes.
	SaveNow(db int, key *Ref)
	// FinishKey completes the saving of the key that Next last gave, before it changes.
	FinishKey()
}

// Snapshot is the keys of a store as they were at one moment.
type Snapshot struct {
	store   *Store
	saver   Saver
	pending []*keyspace // those not yet walked to the end
	cursor  uint64      // in the first of them
	queue   []unsaved
	current *entry // the one that Next last gave
	frozen  DB     // for the refs that are given out: nothing in it ever changes
}

type unsaved struct {
	entry *entry
	db    int
}

// Snapshot begins a snapshot. Before another begins, Next must have reached the
// end, even if nothing more is saved: that leaves every entry in the same epoch.
func (s *Store) Snapshot(saver Saver) *Snapshot {
	s.epoch++
	s.snapshot = &Snapshot{store: s, saver: saver, frozen: DB{store: new(Store)}}
	for i := range s.dbs {
		if k := s.dbs[i].keyspace; k.keys.Len() > 0 {
			k.savedAs = i
			s.snapshot.pending = append(s.snapshot.pending, k)
		}
	}
	return s.snapshot
}

// Next returns a key to save, or false at the end. The key can only be read. It
// may be saved over many steps, and stays as it is until Next is called again.
// Commands may run during pause, which is called every few keys.
func (sn *Snapshot) Next(pause func()) (db int, key Ref, ok bool) {
	for sn.current = nil; len(sn.queue) > 0 || len(sn.pending) > 0; {
		if len(sn.queue) == 0 {
			sn.walk()
			pause()
			continue
		}
		last := len(sn.queue) - 1
		next := sn.queue[last]
		sn.queue[last], sn.queue = unsaved{}, sn.queue[:last]
		if sn.claim(next.entry) {
			sn.current = next.entry
			return next.db, sn.ref(next.entry), true
		}
	}
	sn.store.snapshot = nil
	return 0, Ref{}, false
}

// walk queues a few more entries. Reading their epochs in one tight loop lets
// the processor overlap the cache misses.
func (sn *Snapshot) walk() {
	const batch = 64
	k := sn.pending[0]
	sn.cursor = k.keys.Scan(sn.cursor, batch, func(e *entry) { sn.queue = append(sn.queue, unsaved{e, k.savedAs}) })
	sn.queue = slices.DeleteFunc(sn.queue, func(u unsaved) bool { return u.entry.epoch == sn.store.epoch })
	if sn.cursor == 0 {
		sn.pending[0], sn.pending = nil, sn.pending[1:]
	}
}

// claim marks e as saved, and reports whether it was not already.
func (sn *Snapshot) claim(e *entry) bool {
	due := e.epoch != sn.store.epoch
	e.epoch = sn.store.epoch
	return due
}

func (sn *Snapshot) ref(e *entry) Ref { return Ref{db: &sn.frozen, key: e.Key(), entry: e} }

// preserve must precede any change in place to an existing key.
func (r *Ref) preserve() {
	if sn := r.db.store.snapshot; sn != nil {
		sn.preserve(r.db, r.load())
	}
}

func (sn *Snapshot) preserve(db *DB, e *entry) {
	switch {
	case e == sn.current:
		sn.current = nil
		sn.saver.FinishKey()
	case sn.claim(e):
		key := sn.ref(e)
		sn.saver.SaveNow(db.savedAs, &key)
	}
}

// retire keeps for the snapshot an entry that is leaving db.
func (db *DB) retire(e *entry) {
	if s := db.store; s.snapshot != nil && e.epoch != s.epoch {
		s.snapshot.queue = append(s.snapshot.queue, unsaved{e, db.savedAs})
	}
}

// Adopt takes the keys of another store, with as many databases, in place of its
// own. That is no change to report, nor to undo. No snapshot may be in progress.
func (s *Store) Adopt(other *Store) {
	s.epoch = other.epoch
	for i := range s.dbs {
		s.dbs[i].setKeyspace(other.dbs[i].keyspace)
	}
}
