package store

import (
	"github.com/tidwall/btree"

	"github.com/tenon-server/tenon/engine/store/stream"
)

// Stream is a handle on a key that holds a stream. Unlike other collections, a
// stream exists even when it is empty. A missing key reads as an empty stream,
// and must be created before it is changed.
type Stream struct{ Ref }

// StreamHistory is what a stream remembers of entries that may have gone.
type StreamHistory struct {
	// LastID is the greatest ID given out, and MaxDeleted the greatest deleted
	// other than by trimming.
	LastID, MaxDeleted stream.ID
	// Added counts every entry that the stream has ever had.
	Added int64
}

// streamObject is the only form of a stream.
type streamObject struct {
	log        stream.Log
	history    StreamHistory
	groups     *btree.Map[string, *Group] // nil before the first
	groupBytes int
}

func (o *streamObject) len() int { return o.log.Len() }

func (o *streamObject) size() int {
	const fixed = 176
	return fixed + o.log.Size() + o.groupBytes
}

func (o *streamObject) clone() object {
	clone := &streamObject{log: o.log.Clone(), history: o.history}
	for g := range inOrder(o.groups) {
		clone.setGroup(nil, g.clone(clone), true)
	}
	return clone
}

// noStream stands for a missing key. It never changes.
var noStream streamObject

// Stream opens key as a stream.
func (db *DB) Stream(key []byte) (s Stream, err error) {
	err = s.open(db, key, KindStream)
	return s, err
}

// read returns the stream, not to be changed.
func (s *Stream) read() *streamObject {
	if o, ok := s.object().(*streamObject); ok {
		return o
	}
	return &noStream
}

// existing returns the stream, which must exist.
func (s *Stream) existing() *streamObject { return s.object().(*streamObject) }

// Len returns the number of entries.
func (s *Stream) Len() int { return s.read().log.Len() }

// Blocks returns the number of blocks in which the entries are packed.
func (s *Stream) Blocks() int { return s.read().log.Blocks() }

// History returns what the stream remembers.
func (s *Stream) History() StreamHistory { return s.read().history }

// FirstID returns the ID of the oldest entry, or zero if there is none.
func (s *Stream) FirstID() stream.ID { return s.read().log.FirstID() }

// TopID returns the ID of the newest entry, or zero if there is none.
func (s *Stream) TopID() stream.ID { return s.read().log.LastID() }

// Get returns the entry with the given ID.
func (s *Stream) Get(id stream.ID) (stream.Entry, bool) { return s.read().log.Get(id) }

// Oldest selects the first entries in r, up to limit of them.
func (s *Stream) Oldest(r stream.Range, limit int) stream.Cursor {
	return s.read().log.Oldest(r, limit)
}

// Newest selects the last entries in r, up to limit of them, in reverse.
func (s *Stream) Newest(r stream.Range, limit int) stream.Cursor {
	return s.read().log.Newest(r, limit)
}

// Create makes the key an empty stream, unless it exists.
func (s *Stream) Create() {
	if !s.Exists() {
		s.setObject(KindStream, new(streamObject))
	}
}

// Add appends an entry, given as fields and values in turn. id must be greater
// than the history's last. A block takes up to perBlock entries; 0 is no limit.
func (s *Stream) Add(id stream.ID, pairs [][]byte, perBlock int) {
	o, j := s.existing(), s.mutate()
	change := o.log.Adding(id, pairs, perBlock)
	o.apply(j, &change)
	o.history.LastID = id
	o.history.Added++
}

// Remove deletes an entry, and reports whether it existed.
func (s *Stream) Remove(id stream.ID) bool {
	o := s.read()
	change, found := o.log.Deleting(id)
	if found {
		o.apply(s.mutate(), &change)
		if o.history.MaxDeleted.Less(id) {
			o.history.MaxDeleted = id
		}
	}
	return found
}

// Trim removes old entries a block at a time, stopping short of more than limit.
// It returns how many went.
func (s *Stream) Trim(t stream.Trim, limit int) (removed int) {
	for o := s.read(); ; {
		change, n := o.log.Trimming(t)
		if n == 0 || n > limit-removed {
			return removed
		}
		o.apply(s.mutate(), &change)
		removed += n
	}
}

// apply changes the log. Its undo also restores the history as it is now.
func (o *streamObject) apply(j *journal, change *stream.Change) {
	before := o.log.Size()
	o.log.Apply(change)
	if j != nil {
		const captured = 112
		inverse, history := *change, o.history
		j.onUndo(captured+max(0, o.log.Size()-before), func() {
			change := inverse
			o.log.Apply(&change)
			o.history = history
		})
	}
}

// SetHistory replaces what the stream remembers. LastID must not be less than
// the newest entry's.
func (s *Stream) SetHistory(history StreamHistory) {
	assign(s.mutate(), &s.existing().history, history)
}

// assign sets a field of an object, and records its undo in j, unless that is nil.
func assign[T any](j *journal, field *T, value T) {
	if j != nil {
		old := *field
		j.onUndo(0, func() { *field = old })
	}
	*field = value
}
