package store_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

func streamIn(db *store.DB) *store.Stream { return &store.Stream{Ref: db.Open(collectionKey)} }

type modelEntry struct {
	id    stream.ID
	pairs []string
}

type logModel struct {
	entries []modelEntry
	history store.StreamHistory
}

// id returns an ID that is often an entry's, and otherwise near one.
func (m logModel) id(d dice) stream.ID {
	if len(m.entries) == 0 || d.IntN(3) == 0 {
		return stream.ID{Millis: d.Uint64N(m.history.LastID.Millis + 2), Seq: d.Uint64N(3)}
	}
	return m.entries[d.IntN(len(m.entries))].id
}

func addEntry(d dice, s *store.Stream, m logModel) logModel {
	id, _ := m.history.LastID.Next()
	if d.IntN(3) == 0 {
		id = stream.ID{Millis: id.Millis + 1 + d.Uint64N(200), Seq: d.Uint64N(2) * 1000}
	}
	pairs := []string{"first", d.name(), "second", strings.Repeat("v", []int{0, 200, 5000}[d.IntN(100)/49])}
	if d.IntN(5) == 0 {
		pairs = []string{d.name(), d.name()}
	}
	var raw [][]byte
	for _, text := range pairs {
		raw = append(raw, []byte(text))
	}
	s.Add(id, raw, []int{0, 3, 100}[d.scale%7%3])
	m.entries = append(m.entries, modelEntry{id, pairs})
	m.history.LastID = id
	m.history.Added++
	return m
}

func editLog(d dice, db *store.DB, m logModel) logModel {
	s := streamIn(db)
	s.Create()
	switch choice := d.IntN(20); {
	case choice < 8:
		for range 1 + d.IntN(2+d.scale/100) {
			m = addEntry(d, s, m)
		}
	case choice < 16:
		id := m.id(d)
		m.entries = slices.DeleteFunc(m.entries, func(e modelEntry) bool { return e.id == id })
		if s.Remove(id) && m.history.MaxDeleted.Less(id) {
			m.history.MaxDeleted = id
		}
	case choice == 16:
		keep := min(len(m.entries), d.IntN(d.scale))
		s.Trim(stream.Trim{MaxLen: keep}, math.MaxInt)
		m.entries = m.entries[len(m.entries)-keep:]
	case choice == 17:
		id := m.id(d)
		s.Trim(stream.Trim{MaxLen: math.MaxInt, MinID: id}, math.MaxInt)
		m.entries = slices.DeleteFunc(m.entries, func(e modelEntry) bool { return e.id.Less(id) })
	case choice == 18:
		m.entries = m.entries[s.Trim(stream.Trim{MaxLen: len(m.entries) / 2, WholeBlocks: true}, 10):]
	default:
		goOnWithCopy(db, s)
	}
	return m
}

// goOnWithCopy replaces a stream by its copy, and then changes the original.
func goOnWithCopy(db *store.DB, s *store.Stream) {
	original := store.Stream{Ref: db.Open([]byte("original"))}
	s.MoveTo(&original.Ref)
	original.CopyTo(&s.Ref)
	original.Add(stream.MaxID, [][]byte{[]byte("not"), []byte("shared")}, 0)
	for g := range original.Groups() {
		original.Acknowledge(g, g.LastPending())
	}
}

func readEntry(entry stream.Entry) modelEntry {
	read := modelEntry{id: entry.ID}
	for range entry.Fields {
		field, value := entry.Next()
		read.pairs = append(read.pairs, string(field), string(value))
	}
	return read
}

func expectEntries(t *testing.T, cursor stream.Cursor, want []modelEntry) {
	t.Helper()
	if cursor.Len != len(want) {
		t.Fatalf("%d entries, want %d", cursor.Len, len(want))
	}
	for _, entry := range want {
		if got := readEntry(cursor.Next()); got.id != entry.id || !slices.Equal(got.pairs, entry.pairs) {
			t.Fatalf("got %.60v, want %.60v", got, entry)
		}
	}
}

func TestStreamUndo(t *testing.T) {
	var last dice
	edit := func(d dice, db *store.DB, m logModel) logModel {
		last = d
		return editLog(d, db, m)
	}
	clone := func(m logModel) logModel { return logModel{slices.Clone(m.entries), m.history} }
	checkUndo(t, clone, edit, func(t *testing.T, db *store.DB, m logModel) {
		s := streamIn(db)
		if s.Len() != len(m.entries) || s.History() != m.history {
			t.Fatalf("%d entries and %v, want %d and %v", s.Len(), s.History(), len(m.entries), m.history)
		}
		expectEntries(t, s.Oldest(stream.All, math.MaxInt), m.entries)
		if len(m.entries) == 0 {
			return
		}
		r, limit := stream.Range{First: m.id(last), Last: m.id(last)}, 1+last.IntN(len(m.entries))
		within := slices.DeleteFunc(slices.Clone(m.entries), func(e modelEntry) bool { return e.id.Less(r.First) || r.Last.Less(e.id) })
		expectEntries(t, s.Oldest(r, limit), within[:min(limit, len(within))])
		slices.Reverse(within)
		expectEntries(t, s.Newest(r, limit), within[:min(limit, len(within))])
	})
}

// groupModel maps a path, such as group/consumer, to a description of what is there.
type groupModel map[string]string

func pendingPath(group string, id stream.ID) string { return fmt.Sprint(group, "/#", id) }

func describeDelivery(d store.Delivery) string {
	return fmt.Sprint(d.Owner.Name(), " ", d.Time, " ", d.Count)
}

func editGroups(d dice, db *store.DB, m groupModel) groupModel {
	if m == nil {
		m = groupModel{}
	}
	s, group, name := streamIn(db), strconv.Itoa(d.IntN(2)), strconv.Itoa(d.IntN(3))
	s.Create()
	g := s.Group([]byte(group))
	if g == nil {
		m[group] = fmt.Sprint(s.AddGroup([]byte(group), store.GroupPosition{}).Position())
		return m
	}
	c, choice := g.Consumer([]byte(name)), d.IntN(100)
	switch {
	case c == nil:
		m[group+"/"+name] = fmt.Sprint(s.AddConsumer(g, []byte(name)).Times())
	case choice == 0:
		s.RemoveGroup(g)
		maps.DeleteFunc(m, func(path, _ string) bool { return strings.HasPrefix(path, group) })
	case choice < 4:
		s.RemoveConsumer(g, c)
		delete(m, group+"/"+name)
		maps.DeleteFunc(m, func(path, state string) bool {
			return strings.HasPrefix(path, group+"/#") && strings.HasPrefix(state, name)
		})
	case choice < 8:
		goOnWithCopy(db, s)
	case choice < 20:
		position, times := store.GroupPosition{Read: d.Int64()}, store.ConsumerTimes{Seen: d.Int64()}
		s.SetPosition(g, position)
		s.SetTimes(c, times)
		m[group], m[group+"/"+name] = fmt.Sprint(position), fmt.Sprint(times)
	default:
		for range 1 + d.IntN(1+d.scale/50) {
			id := stream.ID{Millis: d.Uint64N(uint64(d.scale / 4))}
			if delivery := (store.Delivery{Owner: c, Time: d.Int64(), Count: 1}); choice < 70 {
				s.Deliver(g, id, delivery)
				m[pendingPath(group, id)] = describeDelivery(delivery)
			} else {
				s.Acknowledge(g, id)
				delete(m, pendingPath(group, id))
			}
		}
	}
	return m
}

func TestGroupUndo(t *testing.T) {
	checkUndo(t, maps.Clone, editGroups, func(t *testing.T, db *store.DB, want groupModel) {
		got := groupModel{}
		for g := range streamIn(db).Groups() {
			got[g.Name()] = fmt.Sprint(g.Position())
			owned := 0
			for c := range g.Consumers() {
				got[g.Name()+"/"+c.Name()] = fmt.Sprint(c.Times())
				owned += c.PendingCount()
				for id, delivery := range g.Pending(stream.All, c) {
					if got[pendingPath(g.Name(), id)] = describeDelivery(delivery); delivery.Owner != c {
						t.Fatalf("%s lists %v, which is not its own", c.Name(), id)
					}
				}
			}
			if owned != g.PendingCount() {
				t.Fatalf("%d entries are pending, and the consumers own %d", g.PendingCount(), owned)
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
	})
}

func TestStreamSizeIsNearTheHeap(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, shape := range []struct{ streams, entries, valueBytes, keep, consumers, pending int }{
		{streams: 5000, entries: 1, valueBytes: 10},
		{streams: 5000, entries: 10, valueBytes: 30},
		{streams: 1000, entries: 130, valueBytes: 10},
		{streams: 500, entries: 750, valueBytes: 10, keep: 20},
		{streams: 1, entries: 200_000, valueBytes: 1},
		{streams: 1, entries: 20_000, valueBytes: 300},
		{streams: 1, entries: 500, valueBytes: 10_000},
		{streams: 2000, entries: 3, valueBytes: 10, consumers: 1, pending: 2},
		{streams: 200, entries: 100, valueBytes: 10, consumers: 50, pending: 100},
		{streams: 1, entries: 1, valueBytes: 1, consumers: 4, pending: 100_000},
		{streams: 1, entries: 1, valueBytes: 1, consumers: 20_000},
	} {
		db, before := store.New(1, deafObserver{}), heap()
		pairs := [][]byte{[]byte("field"), make([]byte, shape.valueBytes)}
		for key := range shape.streams {
			s := store.Stream{Ref: db.DB(0).Open([]byte(strconv.Itoa(key)))}
			s.Create()
			for i := range shape.entries {
				s.Add(stream.ID{Millis: 1 + uint64(i)}, pairs, 100)
				s.Trim(stream.Trim{MaxLen: cmp.Or(shape.keep, math.MaxInt)}, math.MaxInt)
			}
			if shape.consumers > 0 {
				g := s.AddGroup([]byte("group"), store.GroupPosition{})
				var owners []*store.Consumer
				for i := range shape.consumers {
					owners = append(owners, s.AddConsumer(g, []byte("consumer-"+strconv.Itoa(i))))
				}
				for i := range shape.pending {
					s.Deliver(g, stream.ID{Millis: uint64(i)}, store.Delivery{Owner: owners[i%len(owners)]})
				}
			}
			db.Settle()
		}
		live := heap() - before
		if ratio := float64(db.Used()) / float64(live); ratio < 0.75 || ratio > 1.25 {
			t.Errorf("%+v: %d bytes are counted, of %d: %.2f", shape, db.Used(), live, ratio)
		}
	}
}
