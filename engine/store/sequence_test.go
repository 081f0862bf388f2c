package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/store"
)

// deafObserver ignores what a store reports.
type deafObserver struct{}

func (deafObserver) Changed(*store.DB, []byte)     {}
func (deafObserver) Created(*store.DB, []byte)     {}
func (deafObserver) Emptied(*store.DB, []byte)     {}
func (deafObserver) Expired(*store.DB, []byte)     {}
func (deafObserver) Evicted(*store.DB, []byte)     {}
func (deafObserver) Missed(*store.DB, []byte)      {}
func (deafObserver) Flushing(*store.DB)            {}
func (deafObserver) Swapping(*store.DB, *store.DB) {}

var collectionKey = []byte("collection")

func listIn(db *store.DB) *store.List { return &store.List{Ref: db.Open(collectionKey)} }
func setIn(db *store.DB) *store.Set   { return &store.Set{Ref: db.Open(collectionKey)} }
func zsetIn(db *store.DB) *store.ZSet { return &store.ZSet{Ref: db.Open(collectionKey)} }

// dice makes the arguments of random edits. Its scale decides the collection's size.
type dice struct {
	*rand.Rand
	scale    int
	integers bool
}

func (d dice) name() string {
	name := strconv.Itoa(d.IntN(d.scale) - d.scale/4)
	if !d.integers || d.IntN(2000) == 0 {
		name += strings.Repeat("x", []int{1, 1, 0, 20}[d.IntN(4)]+300*(d.IntN(2000)/1999))
	}
	return name
}

func (d dice) names() (names []string, raw [][]byte) {
	for range 1 + d.IntN(1+d.scale/20) {
		name := d.name()
		names, raw = append(names, name), append(raw, []byte(name))
	}
	return names, raw
}

// checkUndo makes random edits to a collection and to a model of it, under nested
// marks that are committed or rolled back.
func checkUndo[M any](t *testing.T, clone func(M) M, edit func(dice, *store.DB, M) M, check func(*testing.T, *store.DB, M)) {
	type saved struct {
		mark  store.Mark
		model M
		used  int
	}
	for seed := range 12 {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(uint64(seed), 0)), []int{12, 200, 1500}[seed%3], seed%2 == 0}
			s := store.New(1, deafObserver{})
			var marks []saved
			var model M
			for range 1000 {
				switch top, choice := len(marks)-1, d.IntN(30); {
				case choice == 0:
					marks = append(marks, saved{s.Begin(), clone(model), s.Used()})
				case choice == 1 && top >= 0:
					s.Commit()
					marks = marks[:top]
				case choice == 2 && top >= 0:
					if s.Rollback(marks[top].mark, nil); s.Used() != marks[top].used {
						t.Fatalf("%d bytes used after a rollback, and %d before", s.Used(), marks[top].used)
					}
					model, marks = marks[top].model, marks[:top]
				default:
					model = edit(d, s.DB(0), model)
					s.Settle()
				}
				check(t, s.DB(0), model)
			}
		})
	}
}

func editList(d dice, db *store.DB, model []string) []string {
	list, end, value := listIn(db), store.End(d.IntN(2)), d.name()
	switch choice := d.IntN(8); {
	case choice < 3 || len(model) == 0:
		names, raw := d.names()
		if list.Push(end, raw...); end == store.Tail {
			return append(model, names...)
		}
		slices.Reverse(names)
		return append(names, model...)
	case choice == 3:
		index := d.IntN(len(model) + 1)
		list.Insert(index, []byte(value))
		return slices.Insert(model, index, value)
	case choice == 4:
		index := d.IntN(len(model))
		list.Set(index, []byte(value))
		model[index] = value
		return model
	case choice == 5:
		list.RemoveEqual([]byte(model[0]), end, len(model))
		first := model[0]
		return slices.DeleteFunc(model, func(element string) bool { return element == first })
	default:
		n := min(len(model), d.IntN(2+d.scale/12))
		list.Trim(end, n)
		from, to := end.Span(0, n, len(model))
		return slices.Delete(model, from, to)
	}
}

func TestListUndo(t *testing.T) {
	checkUndo(t, slices.Clone, editList, func(t *testing.T, db *store.DB, model []string) {
		list, left := listIn(db), len(model)
		if list.Len() != left || list.Exists() != (left > 0) {
			t.Fatalf("%d elements, want %d", list.Len(), left)
		}
		for element := range list.Walk(store.Tail, 0, left) {
			if left--; string(element) != model[left] {
				t.Fatalf("element %d is %q, want %q", left, element, model[left])
			}
		}
	})
}

func editSet(d dice, db *store.DB, model map[string]bool) map[string]bool {
	set := setIn(db)
	names, raw := d.names()
	switch choice := d.IntN(100); {
	case choice < 60 && model != nil:
		set.Add(raw...)
		for _, name := range names {
			model[name] = true
		}
	case choice < 98 && model != nil:
		for _, name := range names {
			set.Remove([]byte(name))
			delete(model, name)
		}
	default:
		model, raw = map[string]bool{}, nil
		for _, name := range names {
			if !model[name] {
				model[name], raw = true, append(raw, []byte(name))
			}
		}
		set.StoreSet(raw)
	}
	return model
}

func TestSetUndo(t *testing.T) {
	checkUndo(t, maps.Clone, editSet, func(t *testing.T, db *store.DB, model map[string]bool) {
		set, listed := setIn(db), 0
		for member := range set.All() {
			if listed++; !model[string(member)] || !set.Has(member) {
				t.Fatalf("%q is listed; found: %v, wanted: %v", member, set.Has(member), model[string(member)])
			}
		}
		if listed != len(model) || set.Len() != listed || set.Exists() != (listed > 0) {
			t.Fatalf("%d members counted and %d listed, want %d", set.Len(), listed, len(model))
		}
	})
}

func editZSet(d dice, db *store.DB, model []store.Scored) []store.Scored {
	zset := zsetIn(db)
	_, names := d.names()
	switch choice := d.IntN(40); {
	case choice == 0 && len(model) > 0:
		model = model[d.IntN(len(model)):]
		zset.StoreZSet(slices.Clone(model))
	case choice < 4:
		from := d.IntN(len(model)+1) * d.IntN(2)
		to := min(len(model), from+d.IntN(d.scale/2))
		zset.RemoveRange(from, to)
		model = slices.Delete(model, from, to)
	default:
		for _, name := range names {
			model = slices.DeleteFunc(model, func(m store.Scored) bool { return string(m.Member) == string(name) })
			if choice < 12 {
				zset.Remove(name)
				continue
			}
			next := store.Scored{Member: name, Score: float64(d.IntN(d.scale/4)) / 2}
			zset.Set(name, next.Score)
			at, _ := slices.BinarySearchFunc(model, next, store.Scored.Compare)
			model = slices.Insert(model, at, next)
		}
	}
	return model
}

func TestZSetUndo(t *testing.T) {
	checkUndo(t, slices.Clone, editZSet, func(t *testing.T, db *store.DB, model []store.Scored) {
		zset, i := zsetIn(db), 0
		if zset.Len() != len(model) || zset.Exists() != (len(model) > 0) {
			t.Fatalf("%d members, want %d", zset.Len(), len(model))
		}
		for member, score := range zset.All() {
			if model[i].Compare(store.Scored{Member: member, Score: score}) != 0 {
				t.Fatalf("member %d is %q with %v, want %q with %v", i, member, score, model[i].Member, model[i].Score)
			}
			if i%16 == 0 {
				if rank, found, _ := zset.Rank(member); rank != i || found != score {
					t.Fatalf("%q has rank %d and score %v, want %d and %v", member, rank, found, i, score)
				}
			}
			i++
		}
	})
}

// fillers add the i-th element of a collection.
var fillers = map[string]func(db *store.DB, i int, name []byte){
	"list":           func(db *store.DB, i int, name []byte) { listIn(db).Push(store.End(i%2), name) },
	"set":            func(db *store.DB, _ int, name []byte) { setIn(db).Add(name) },
	"rising zset":    func(db *store.DB, i int, name []byte) { zsetIn(db).Set(name, float64(i)) },
	"scattered zset": func(db *store.DB, i int, name []byte) { zsetIn(db).Set(name, float64(uint32(i)*2654435761)) },
}

func fill(s *store.Store, db, n, nameLen int, add func(*store.DB, int, []byte)) {
	for i := range n {
		add(s.DB(db), i, fmt.Appendf(nil, "m%0*d", nameLen-1, i))
		s.Settle()
	}
}

func TestCollectionsCountTheirMemory(t *testing.T) {
	liveHeap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, add := range fillers {
		for _, size := range []struct{ keys, n, nameLen int }{{1, 200_000, 8}, {200, 150, 14}, {20, 1000, 40}, {500, 3, 300}, {4, 500, 1100}} {
			s := store.New(size.keys, deafObserver{})
			before := liveHeap()
			for db := range size.keys {
				fill(s, db, size.n, size.nameLen, add)
			}
			const emptyDatabase = 180 // its table, which is not counted for a single key
			heap := liveHeap() - before - size.keys*emptyDatabase
			if ratio := float64(s.Used()) / float64(heap); ratio < 0.75 || ratio > 1.25 {
				t.Errorf("%s %+v: counted %d bytes of %d", name, size, s.Used(), heap)
			}
		}
	}
}

func TestRemovingMuchIsNotChargedAsNewMemory(t *testing.T) {
	const n = 50_000
	same := func(db *store.DB, i int, _ []byte) { listIn(db).Push(store.Tail, []byte{byte(i % 2)}) }
	for name, test := range map[string]struct {
		add    func(*store.DB, int, []byte)
		remove func(*store.DB)
	}{
		"trim":  {fillers["list"], func(db *store.DB) { listIn(db).Trim(store.Tail, n-1) }},
		"equal": {same, func(db *store.DB) { listIn(db).RemoveEqual([]byte{1}, store.Head, n) }},
		"clear": {fillers["set"], func(db *store.DB) { setIn(db).Clear() }},
		"range": {fillers["scattered zset"], func(db *store.DB) { zsetIn(db).RemoveRange(1, n) }},
	} {
		s := store.New(1, deafObserver{})
		fill(s, 0, n, 10, test.add)
		before, mark := s.Used(), s.Begin()
		test.remove(s.DB(0))
		if s.Settle(); s.Held() > 1000 || s.Used() > before*2/3 {
			t.Errorf("%s: holds %d bytes, and uses %d of the former %d", name, s.Held(), s.Used(), before)
		}
		if s.Rollback(mark, nil); s.Used() != before {
			t.Errorf("%s: uses %d bytes after the rollback, and %d before", name, s.Used(), before)
		}
	}
}
