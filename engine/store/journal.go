package store

import "github.com/tenon-server/tenon/engine/store/table"

// journal is the stack of undo records. Records are undone strictly in reverse,
// so each finds the store exactly as its change left it, down to the entries'
// addresses and capacities.
type journal struct {
	open    int // the marks that are not yet closed
	records []record
	saved   []byte // the bytes that splices removed, as a stack
	added   int    // memory that the recorded changes brought
}

// record undoes one change. The common changes have an op of their own, so that
// recording them allocates nothing.
type record struct {
	db         *DB
	entry, old *entry
	undo       func()
	number     int64 // an offset, an expiry time or a size
	removed    uint32
	inserted   uint32
	hash       table.Hash
	count      uint16
	op         op
}

type op uint8

const (
	opExchange op = iota
	opSplice
	opExpiry
	opCharge
	opFunc
)

// What a record and a closure cost, with the slack of a growing stack.
const (
	recordBytes  = 80
	closureBytes = 64
)

// Mark is a point to which the store can be rolled back.
type Mark struct {
	records, added int
	changes        int64
}

// Begin starts recording undo, between commands. Marks nest, and each is closed
// by Commit or Rollback.
func (s *Store) Begin() Mark {
	s.journal.open++
	return Mark{len(s.journal.records), s.journal.added, s.changes}
}

// Commit closes the innermost mark. Its changes can still be undone by an outer one.
func (s *Store) Commit() {
	j := &s.journal
	if j.open--; j.open > 0 {
		return
	}
	const keepRecords, keepBytes = 1 << 12, 1 << 18
	if cap(j.records) > keepRecords || cap(j.saved) > keepBytes {
		*j = journal{}
		return
	}
	clear(j.records)
	j.records, j.saved, j.added = j.records[:0], j.saved[:0], 0
}

// Rollback undoes every change since the innermost mark, and closes it. If pause
// is not nil it is called now and then, with the store half restored.
func (s *Store) Rollback(mark Mark, pause func()) {
	const recordsPerPause = 1024
	j := &s.journal
	for i := len(j.records) - 1; i >= mark.records; i-- {
		j.revert(&j.records[i])
		if pause != nil && i%recordsPerPause == recordsPerPause-1 {
			pause()
		}
	}
	clear(j.records[mark.records:])
	j.records, j.added = j.records[:mark.records], mark.added
	s.changes = mark.changes
	s.Commit()
}

// Held returns the memory that the changes since the outermost mark have added:
// their records and the values written. Older values kept for undo do not count.
func (s *Store) Held() int {
	return len(s.journal.records)*recordBytes + len(s.journal.saved) + s.journal.added
}

// recording returns the journal, or nil if no mark is open.
func (s *Store) recording() *journal {
	if s.journal.open == 0 {
		return nil
	}
	return &s.journal
}

func (j *journal) push(r record) { j.records = append(j.records, r) }

// onUndo records how to undo a change that brought added bytes of new data.
// undo must not use a Ref, nor bytes that the store does not own.
func (j *journal) onUndo(added int, undo func()) {
	j.added += closureBytes + added
	j.push(record{op: opFunc, undo: undo})
}

func (j *journal) recordSplice(e *entry, ed edit) {
	j.saved = append(j.saved, e.bytes()[ed.at:ed.at+ed.removed]...)
	j.push(record{
		op: opSplice, entry: e, count: e.count,
		number: int64(ed.at), removed: uint32(ed.removed), inserted: uint32(ed.inserted),
	})
}

// swapEntry is exchange for a new entry, with its undo.
func (db *DB) swapEntry(hash table.Hash, old, next *entry, added int) {
	if old != nil {
		db.retire(old)
	}
	if next != nil {
		next.epoch = db.store.epoch
	}
	db.exchange(hash, old, next)
	if j := db.store.recording(); j != nil {
		j.added += added
		j.push(record{op: opExchange, db: db, hash: hash, entry: next, old: old})
	}
}

func (j *journal) revert(r *record) {
	switch r.op {
	case opExchange:
		r.db.exchange(r.hash, r.entry, r.old)
	case opSplice:
		top := len(j.saved) - int(r.removed)
		r.entry.shift(int(r.number), int(r.inserted), int(r.removed))
		copy(r.entry.bytes()[r.number:], j.saved[top:])
		r.entry.count, j.saved = r.count, j.saved[:top]
	case opExpiry:
		r.db.setExpiry(r.entry, r.number)
	case opCharge:
		r.db.recharge(r.entry, int(r.number))
	case opFunc:
		r.undo()
	}
}
