package store

import (
	"strconv"
	"testing"
)

func largeHash(t *testing.T, db *DB, key string, fields int) Hash {
	t.Helper()
	h, err := db.Hash([]byte(key))
	if err != nil {
		t.Fatal(err)
	}
	for i := range fields {
		h.Set([]byte(strconv.Itoa(i)), []byte("old"))
	}
	db.store.Settle()
	return h
}

// Cells are overwritten and reused, which must show in no copy and no rollback.
func TestCellsThatChangeInPlaceAreNotShared(t *testing.T) {
	s := New(1, Unobserved{})
	db := s.DB(0)
	h := largeHash(t, db, "h", 2*maxPackedFields)
	clone := largeHash(t, db, "clone", 0)
	h.CopyTo(&clone.Ref)
	churn := func(h *Hash) {
		h.Set([]byte("1"), []byte("new"))
		h.Remove([]byte("2"))
		h.Set([]byte("x"), []byte("new"))
		s.Settle()
	}
	churn(&h)
	mark := s.Begin()
	churn(&clone)
	s.Rollback(mark, nil)

	for field, want := range map[string][2]string{"1": {"new", "old"}, "2": {"", "old"}, "x": {"new", ""}} {
		inHash, _ := h.Get([]byte(field))
		inClone, _ := clone.Get([]byte(field))
		if got := [2]string{string(inHash), string(inClone)}; got != want {
			t.Errorf("field %s is %q in the hash and its copy, want %q", field, got, want)
		}
	}
}

func TestPrefetchTakesAnyLookup(t *testing.T) {
	s := New(1, Unobserved{})
	db := s.DB(0)
	largeHash(t, db, "large", 4*cachedItems)
	largeHash(t, db, "small", 1)
	for i := range cachedItems {
		key := db.Open([]byte(strconv.Itoa(i)))
		key.Overwrite(make([]byte, 2*i), int64(i%2))
	}
	changes := s.Changes()
	var lookups []Lookup
	for _, key := range []string{"large", "small", "missing", "", "0", "1", "2000"} {
		for _, member := range [][]byte{nil, {}, []byte("0"), []byte("missing")} {
			lookups = append(lookups, Lookup{Key: []byte(key), Member: member})
		}
	}
	for i := range lookups {
		db.Prefetch(lookups[i:])
	}
	if s.Changes() != changes || s.Hits+s.Misses != 0 {
		t.Error("prefetching had an effect")
	}
}
