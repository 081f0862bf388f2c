package rdb

import (
	"encoding/binary"
	"iter"

	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// rawIDSize is the size of an ID as two big-endian numbers.
const rawIDSize = 16

func (e *Encoder) stream(s *store.Stream) {
	e.count(s.Blocks())
	s.EachRun(e.block)
	history := s.History()
	e.count(s.Len())
	e.id(history.LastID)
	e.id(s.FirstID())
	e.id(history.MaxDeleted)
	e.length(uint64(history.Added))
	if e.count(s.GroupCount()); s.GroupCount() > 0 {
		e.groups(s.Groups())
	}
}

// groups is apart because it allocates.
func (e *Encoder) groups(groups iter.Seq[*store.Group]) {
	for group := range groups {
		e.group(group)
	}
}

// block writes the ID of a block's first entry, and then a listpack of:
//
//	live entries, deleted entries, n, the first entry's n fields, 0
//
// and, for each entry, one of:
//
//	entrySameFields, milliseconds and sequence less the first's, values, item count
//	0, milliseconds and sequence less the first's, n, n fields and values, item count
func (e *Encoder) block(entries stream.Cursor) {
	peek := entries
	first := peek.Next()
	for range first.Fields {
		field, _ := first.Next()
		e.fields = append(e.fields, field)
	}
	e.count(rawIDSize)
	e.rawID(first.ID)
	for w := e.startListpack(); w.pass(); {
		w.int(int64(entries.Len))
		w.int(0)
		w.int(int64(len(e.fields)))
		for _, field := range e.fields {
			w.string(field)
		}
		w.int(0)
		for rest := entries; rest.Len > 0; {
			entry := rest.Next()
			w.entry(&entry, first.ID, hasFields(entry, e.fields))
		}
	}
	clear(e.fields)
	e.fields = e.fields[:0]
}

func hasFields(entry stream.Entry, fields [][]byte) bool {
	if entry.Fields != len(fields) {
		return false
	}
	for _, want := range fields {
		if field, _ := entry.Next(); string(field) != string(want) {
			return false
		}
	}
	return true
}

func (w *listpackWriter) entry(entry *stream.Entry, base stream.ID, sameFields bool) {
	before, flags := w.count, int64(0)
	if sameFields {
		flags = entrySameFields
	}
	w.int(flags)
	w.int(int64(entry.ID.Millis - base.Millis))
	w.int(int64(entry.ID.Seq - base.Seq))
	if !sameFields {
		w.int(int64(entry.Fields))
	}
	for range entry.Fields {
		field, value := entry.Next()
		if !sameFields {
			w.string(field)
		}
		w.string(value)
	}
	w.int(int64(w.count - before))
}

func (e *Encoder) group(group *store.Group) {
	e.name(group.Name())
	e.id(group.Position().LastID)
	e.length(uint64(group.Position().Read))
	e.count(group.PendingCount())
	for id, delivery := range group.Pending(stream.All, nil) {
		e.rawID(id)
		e.millis(delivery.Time)
		e.length(uint64(delivery.Count))
	}
	e.count(group.ConsumerCount())
	for consumer := range group.Consumers() {
		e.name(consumer.Name())
		e.millis(consumer.Times().Seen)
		e.millis(consumer.Times().Active)
		e.count(consumer.PendingCount())
		for id := range consumer.Owned() {
			e.rawID(id)
		}
	}
}

func (e *Encoder) id(id stream.ID) {
	e.length(id.Millis)
	e.length(id.Seq)
}

func (e *Encoder) rawID(id stream.ID) {
	e.Bytes = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(e.Bytes, id.Millis), id.Seq)
	e.spillIfFull()
}
