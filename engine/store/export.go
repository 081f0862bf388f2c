package store

import (
	"iter"

	"github.com/tenon-server/tenon/engine/store/stream"
)

// This file is what it takes to save a value, beyond what commands need.

// nowhere is the database of pinned handles. Its store's version never changes.
var nowhere = New(1, Unobserved{}).DB(0)

// Pinned returns a handle that goes on reading the value that the key has now,
// even once the key is deleted or replaced. Nothing may be changed through it.
func (r *Ref) Pinned() Ref { return Ref{db: nowhere, key: r.key, entry: r.load()} }

// InArrivalOrder reports whether the set lists its members as they were added.
func (s *Set) InArrivalOrder() bool { return s.Packed() && readPackedSet(s.bytes()).width == 0 }

// EachRun visits the entries a block at a time. The stream must not change meanwhile.
func (s *Stream) EachRun(visit func(stream.Cursor)) { s.read().log.EachRun(visit) }

// Owned returns the IDs of the consumer's pending entries, which must not change meanwhile.
func (c *Consumer) Owned() iter.Seq2[stream.ID, struct{}] { return c.pending.In(stream.All) }
