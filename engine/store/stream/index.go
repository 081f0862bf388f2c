package stream

import (
	"iter"
	"slices"
)

// Index is a map from IDs, in their order. The zero value is empty and ready.
//
// It is a B+tree made for IDs that mostly arrive at the end and leave from the
// front. A general B-tree leaves its nodes half empty under that use, and
// allocates anew each time that a consumer catches up.
type Index[V any] struct {
	root node[V]
	len  int
}

const maxNodeIDs = 32

// node is a leaf with a value for each ID, or a branch with a child for each. A
// child's ID is the least under it. Only the root can be empty.
type node[V any] struct {
	ids      []ID
	values   []V
	children []*node[V]
}

func (n *node[V]) leaf() bool { return n.children == nil }

// floor returns the place of the greatest of ids that is at most id, or -1.
func floor(ids []ID, id ID) int {
	low, high := 0, len(ids)
	if high == 0 || !id.Less(ids[high-1]) {
		return high - 1
	}
	for low < high {
		if middle := int(uint(low+high) / 2); id.Less(ids[middle]) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low - 1
}

// Len returns the number of IDs.
func (x *Index[V]) Len() int { return x.len }

// Floor returns the greatest ID that is at most id, with its value.
func (x *Index[V]) Floor(id ID) (_ ID, value V, found bool) {
	for n := &x.root; ; {
		switch at := floor(n.ids, id); {
		case at < 0:
			return ID{}, value, false
		case n.leaf():
			return n.ids[at], n.values[at], true
		default:
			n = n.children[at]
		}
	}
}

// Get returns the value of id.
func (x *Index[V]) Get(id ID) (none V, found bool) {
	if nearest, value, found := x.Floor(id); found && nearest == id {
		return value, true
	}
	return none, false
}

// In returns the IDs in r, with their values. The index must not change meanwhile.
func (x *Index[V]) In(r Range) iter.Seq2[ID, V] {
	return func(yield func(ID, V) bool) { x.root.walk(r, yield) }
}

func (n *node[V]) walk(r Range, yield func(ID, V) bool) bool {
	for at := max(0, floor(n.ids, r.First)); at < len(n.ids); at++ {
		switch id := n.ids[at]; {
		case r.Last.Less(id):
			return false
		case !n.leaf():
			if !n.children[at].walk(r, yield) {
				return false
			}
		case !id.Less(r.First) && !yield(id, n.values[at]):
			return false
		}
	}
	return true
}

// Set gives id a value, and returns the one that it had.
func (x *Index[V]) Set(id ID, value V) (old V, found bool) {
	old, found, sibling := x.root.set(id, value, true)
	if sibling != nil {
		left := x.root
		x.root = node[V]{ids: []ID{left.ids[0], sibling.ids[0]}, children: []*node[V]{&left, sibling}}
	}
	if !found {
		x.len++
	}
	return old, found
}

// set also returns the node that was split off n, if any. last tells whether n is
// the last at its level.
func (n *node[V]) set(id ID, value V, last bool) (old V, found bool, sibling *node[V]) {
	at := floor(n.ids, id)
	if n.leaf() {
		if at >= 0 && n.ids[at] == id {
			old, n.values[at] = n.values[at], value
			return old, true, nil
		}
		into, at, sibling := n.admit(at+1, id, last)
		into.values = slices.Insert(into.values, at, value)
		return old, false, sibling
	}
	at = max(0, at)
	child := n.children[at]
	old, found, added := child.set(id, value, last && at == len(n.ids)-1)
	n.ids[at] = child.ids[0]
	if added == nil {
		return old, found, nil
	}
	into, at, sibling := n.admit(at+1, added.ids[0], last)
	into.children = slices.Insert(into.children, at, added)
	return old, found, sibling
}

// admit inserts id at a place, splitting n if it is full. It returns where the
// caller must insert the value or child.
func (n *node[V]) admit(at int, id ID, last bool) (into *node[V], place int, sibling *node[V]) {
	into = n
	if len(n.ids) == maxNodeIDs {
		keep := maxNodeIDs / 2
		if last && at == maxNodeIDs { // the IDs that follow will come after this one too
			keep = maxNodeIDs
		}
		sibling = &node[V]{ids: splitOff(&n.ids, keep)}
		if n.leaf() {
			sibling.values = splitOff(&n.values, keep)
		} else {
			sibling.children = splitOff(&n.children, keep)
		}
		if at >= keep {
			into, at = sibling, at-keep
		}
	}
	into.ids = slices.Insert(into.ids, at, id)
	return into, at, sibling
}

func splitOff[T any](items *[]T, keep int) []T {
	rest := append(make([]T, 0, maxNodeIDs), (*items)[keep:]...)
	*items = slices.Delete(*items, keep, len(*items))
	return rest
}

// Delete removes id, and returns the value that it had.
func (x *Index[V]) Delete(id ID) (old V, found bool) {
	if old, found = x.root.delete(id); found {
		x.len--
	}
	for len(x.root.children) == 1 {
		x.root = *x.root.children[0]
	}
	if x.len == 0 && cap(x.root.ids) > maxNodeIDs/2 {
		x.root = node[V]{}
	}
	return old, found
}

func (n *node[V]) delete(id ID) (old V, found bool) {
	at := floor(n.ids, id)
	switch {
	case at < 0 || n.leaf() && n.ids[at] != id:
		return old, false
	case n.leaf():
		old = n.values[at]
		n.ids, n.values = slices.Delete(n.ids, at, at+1), slices.Delete(n.values, at, at+1)
		return old, true
	}
	child := n.children[at]
	old, found = child.delete(id)
	if len(child.ids) == 0 {
		n.dropChild(at)
		return old, found
	}
	n.ids[at] = child.ids[0]
	if len(child.ids) < maxNodeIDs/2 && !n.join(at-1) {
		n.join(at)
	}
	return old, found
}

// join merges a child with the next, if both exist and one node has room to spare for them.
func (n *node[V]) join(at int) bool {
	if at < 0 || at+1 == len(n.children) {
		return false
	}
	left, right := n.children[at], n.children[at+1]
	if len(left.ids)+len(right.ids) >= maxNodeIDs {
		return false
	}
	left.ids = append(left.ids, right.ids...)
	left.values = append(left.values, right.values...)
	left.children = append(left.children, right.children...)
	n.dropChild(at + 1)
	return true
}

func (n *node[V]) dropChild(at int) {
	n.ids, n.children = slices.Delete(n.ids, at, at+1), slices.Delete(n.children, at, at+1)
}
