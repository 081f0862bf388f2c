package rdb_test

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"testing"

	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// adders each add one element to a key.
var adders = map[string]func(key store.Ref, i int, text []byte){
	"string": func(key store.Ref, _ int, text []byte) {
		s := store.String{Ref: key}
		copy(s.Edit(len(s.Bytes()), len(text)), text)
	},
	"list": func(key store.Ref, _ int, text []byte) { (&store.List{Ref: key}).Push(store.Tail, text) },
	"set":  func(key store.Ref, _ int, text []byte) { (&store.Set{Ref: key}).Add(text) },
	"hash": func(key store.Ref, _ int, text []byte) { (&store.Hash{Ref: key}).Set(text, text) },
	"zset": func(key store.Ref, i int, text []byte) { (&store.ZSet{Ref: key}).Set(text, float64(i)/3) },
	"stream": func(key store.Ref, i int, text []byte) {
		s := store.Stream{Ref: key}
		s.Create()
		s.Add(stream.ID{Millis: uint64(i + 1)}, [][]byte{[]byte("field"), text}, 100)
	},
}

func storeOf(kind string, keys, elements int) *store.Store {
	s := newStore()
	for k := range keys {
		for i := range elements {
			adders[kind](s.DB(0).Open([]byte("key:"+strconv.Itoa(k))), i, []byte("element:"+strconv.Itoa(i)))
			s.Settle()
		}
	}
	return s
}

// A snapshot is suspended in Spill, while commands go on.
func TestHugeValuesAreSpilled(t *testing.T) {
	for kind, add := range adders {
		s, name := storeOf(kind, 1, 30000), []byte("key:0")
		add(s.DB(0).Open(name), 30000, make([]byte, 1<<20))
		s.Settle()
		key := s.DB(0).Peek(name)
		var whole, e rdb.Encoder
		whole.Key(&key)

		var spilled []byte
		e.Spill = func() {
			if len(e.Bytes) > 200<<10 {
				t.Errorf("%s: %d bytes came at once", kind, len(e.Bytes))
			}
			spilled, e.Bytes = append(spilled, e.Bytes...), nil
			s.DB(0).Flush()
		}
		if e.Key(&key); !bytes.Equal(append(spilled, e.Bytes...), whole.Bytes) {
			t.Errorf("%s: the pieces differ from the whole", kind)
		}
	}
}

func TestKeyDoesNotAllocate(t *testing.T) {
	s, _ := load(t, readFile(t, "testdata/redis-8.8.0.rdb"))
	var e rdb.Encoder
	eachKey(s, func(_ int, key *store.Ref) {
		if s := (store.Stream{Ref: *key}); s.GroupCount() > 0 {
			return
		}
		if n := testing.AllocsPerRun(5, func() { e.Bytes = e.Bytes[:0]; e.Key(key) }); n > 0 {
			t.Errorf("%q takes %v allocations", key.Key(), n)
		}
	})
}

func TestLibrariesAndAux(t *testing.T) {
	codes := [][]byte{[]byte("\x00asm1"), []byte(sampleLibrary), bytes.Repeat([]byte("\x00asm2"), 1<<18)}
	_, contents := load(t, save(newStore(), func(e *rdb.Encoder) {
		e.Bytes = nil
		e.Header(rdb.Aux{Name: "offset", Value: "12"})
		for i, code := range codes {
			e.Library(code, i == 1)
		}
	}))
	if !slices.EqualFunc(contents.Libraries, codes, bytes.Equal) || contents.Aux["offset"] != "12" || contents.Version != rdb.Version {
		t.Errorf("got %d libraries, version %d and %.100q", len(contents.Libraries), contents.Version, contents.Aux)
	}
}

func forEachShape(b *testing.B, run func(b *testing.B, s *store.Store, file []byte)) {
	const elements = 500_000
	for kind := range adders {
		for _, perKey := range []int{1, 10, elements} {
			b.Run(kind+"/"+strconv.Itoa(perKey), func(b *testing.B) {
				s := storeOf(kind, elements/perKey, perKey)
				run(b, s, save(s, nil))
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*elements), "ns/element")
			})
		}
	}
}

func BenchmarkSave(b *testing.B) {
	forEachShape(b, func(b *testing.B, s *store.Store, _ []byte) {
		w, e := rdb.NewWriter(io.Discard), new(rdb.Encoder)
		e.Spill = func() {
			_, _ = w.Write(e.Bytes)
			e.Bytes = e.Bytes[:0]
		}
		for b.Loop() {
			eachKey(s, func(_ int, key *store.Ref) { e.Key(key) })
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	forEachShape(b, func(b *testing.B, _ *store.Store, file []byte) {
		for b.Loop() {
			load(b, file)
		}
	})
}
