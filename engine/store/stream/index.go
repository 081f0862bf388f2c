package stream

import (
	"iter"

	"github.com/tidwall/btree"
)

// Index is a map from IDs, in their order. The zero value is empty and ready.
type Index[V any] struct{ tree *btree.BTreeG[item[V]] }

type item[V any] struct {
	value V // first, or an empty one would be padded
	id    ID
}

// Len returns the number of IDs.
func (x *Index[V]) Len() int {
	if x.tree == nil {
		return 0
	}
	return x.tree.Len()
}

// Get returns the value of id.
func (x *Index[V]) Get(id ID) (value V, found bool) {
	if x.tree == nil {
		return value, false
	}
	it, found := x.tree.Get(item[V]{id: id})
	return it.value, found
}

// Set gives id a value, and returns the one that it had.
func (x *Index[V]) Set(id ID, value V) (old V, found bool) {
	if x.tree == nil {
		x.tree = btree.NewBTreeGOptions(func(a, b item[V]) bool { return a.id.Less(b.id) }, btree.Options{NoLocks: true})
	}
	it, found := x.tree.Load(item[V]{value, id}) // Load is Set, but quicker at the end
	return it.value, found
}

// Delete removes id, and returns the value that it had.
func (x *Index[V]) Delete(id ID) (old V, found bool) {
	if x.tree == nil {
		return old, false
	}
	it, found := x.tree.Delete(item[V]{id: id})
	return it.value, found
}

// Floor returns the greatest ID that is at most id, with its value.
func (x *Index[V]) Floor(id ID) (floor ID, value V, found bool) {
	if x.tree != nil {
		x.tree.Descend(item[V]{id: id}, func(it item[V]) bool {
			floor, value, found = it.id, it.value, true
			return false
		})
	}
	return floor, value, found
}

// In returns the IDs in r, with their values. The index must not change meanwhile.
func (x *Index[V]) In(r Range) iter.Seq2[ID, V] {
	return func(yield func(ID, V) bool) {
		if x.tree != nil {
			x.tree.Ascend(item[V]{id: r.First}, func(it item[V]) bool { return !r.Last.Less(it.id) && yield(it.id, it.value) })
		}
	}
}
