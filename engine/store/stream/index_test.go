package stream

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// shape returns the number of leaves under n, after checking its invariants.
func (n *node[V]) shape(t *testing.T) (leaves int) {
	if len(n.ids) > maxNodeIDs || len(n.ids) != len(n.values)+len(n.children) {
		t.Fatalf("a node has %d IDs, %d values and %d children", len(n.ids), len(n.values), len(n.children))
	}
	for i, child := range n.children {
		if leaves += child.shape(t); child.ids[0] != n.ids[i] {
			t.Fatalf("the child under %v starts at %v", n.ids[i], child.ids[0])
		}
	}
	return max(leaves, 1)
}

func TestIndexAgainstAMap(t *testing.T) {
	const size = 6000
	r := rand.New(rand.NewPCG(1, 0))
	orders := []func(i int) int{
		func(i int) int { return i },
		func(i int) int { return size - i },
		func(int) int { return r.IntN(size) },
		func(i int) int { return i * 7 % size },
	}
	idOf := func(n int) ID { return ID{uint64(n / 3), uint64(n % 3)} }
	var index Index[int]
	model := map[int]int{}
	for phase := range 32 {
		order, adding := orders[r.IntN(len(orders))], phase%2 == 0
		for i := range size + 1 - r.IntN(2)*r.IntN(size) {
			n := order(i)
			want, existed := model[n]
			got, found := index.Get(idOf(n))
			var old int
			var had bool
			if adding {
				model[n] = i
				old, had = index.Set(idOf(n), i)
			} else {
				delete(model, n)
				old, had = index.Delete(idOf(n))
			}
			if got != want || old != want || found != existed || had != existed || index.Len() != len(model) {
				t.Fatalf("phase %d, at %d: got %d and %d, want %d", phase, n, got, old, want)
			}
		}

		if leaves := index.root.shape(t); leaves > 2+len(model)/(maxNodeIDs/4) {
			t.Errorf("phase %d: %d leaves for %d IDs", phase, leaves, len(model))
		}
		first, last := r.IntN(size/2), r.IntN(size)
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(n int) bool { return n < first || n > last })
		for id, value := range index.In(Range{idOf(first), idOf(last)}) {
			if len(want) == 0 || id != idOf(want[0]) || value != model[want[0]] {
				t.Fatalf("phase %d: %v is listed out of place", phase, id)
			}
			want = want[1:]
		}
		if len(want) > 0 {
			t.Fatalf("phase %d: %d IDs were not listed", phase, len(want))
		}
	}
}
