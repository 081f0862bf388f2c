package table

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

type item string

func (i item) Key() []byte { return []byte(i) }

func numbered(n int) (Hash, item) {
	i := item(strconv.Itoa(n))
	return HashOf(i.Key()), i
}

// The table agrees with a map while it grows through many splits and shrinks
// through many merges, and a scan across all that misses nothing.
func TestAgainstMap(t *testing.T) {
	const universe, permanent = 100_000, 300
	r := rand.New(rand.NewPCG(1, 1))
	var table Table[item]
	model, scanned := map[item]bool{}, map[item]int{}
	for n := range permanent {
		table.Insert(numbered(-1 - n))
	}
	cursor, scanning := uint64(0), true
	for step := range 1_500_000 {
		hash, i := numbered(r.IntN(universe))
		if found := table.Get(hash, i.Key()); (found == i) != model[i] {
			t.Fatalf("Get(%s) = %q", i, found)
		}
		switch growing := step < 300_000; {
		case growing && !model[i]:
			table.Insert(hash, i)
			model[i] = true
		case model[i] && (!growing || r.IntN(4) == 0):
			table.Exchange(hash, i, "")
			delete(model, i)
		}
		if scanning && step%500 == 0 {
			cursor = table.Scan(cursor, 5, func(i item) { scanned[i]++ })
			scanning = cursor != 0
		}
	}
	for n := range permanent {
		if _, i := numbered(-1 - n); scanned[i] != 1 {
			t.Errorf("the scan visited %s %d times", i, scanned[i])
		}
	}
	clone, walked := table.Clone(func(i item) item { return i }), 0
	for range clone.All() {
		walked++
	}
	if want := len(model) + permanent; table.Len() != want || walked != want {
		t.Errorf("Len is %d and All gave %d, want %d", table.Len(), walked, want)
	}
	if len(table.directory) != 1 {
		t.Errorf("%d items still have a directory of %d", table.Len(), len(table.directory))
	}
}

func TestRandomIsFair(t *testing.T) {
	const items, draws = 13_200, 40 // some segments have split, and some have not
	var table Table[item]
	for n := range items {
		table.Insert(numbered(n))
	}
	counts := map[item]float64{}
	for range items * draws {
		counts[table.Random()]++
	}
	chiSquare := 0.0
	for _, count := range counts {
		chiSquare += (count - draws) * (count - draws) / draws
	}
	if len(counts) != items || chiSquare > 1.1*items { // eight standard deviations
		t.Errorf("%d of %d items were drawn, with a chi-square of %.0f", len(counts), items, chiSquare)
	}
}
