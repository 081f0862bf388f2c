// Package ranked keeps the members of a large sorted set in order: by score, and
// then by name.
//
// It is a B+ tree whose branches count the members below them, so that a rank
// costs as little as a search. A node has its scores side by side, and a search
// follows the pointer to a name only to break a tie.
package ranked

// Member is what a Tree holds, typically a pointer. Its key must not change.
type Member interface {
	comparable
	Key() []byte
}

// MemberBytes is the average cost of one pointer-sized member to a tree, and
// NodeBytes the least that a tree costs.
const (
	MemberBytes = 23
	NodeBytes   = 1024
)

// Tree is a sequence of members with distinct keys. The zero value is empty and
// ready. Ranks count from zero, and must be in range.
type Tree[T Member] struct {
	root *node[T]
	len  int
}

// Len returns the number of members.
func (t *Tree[T]) Len() int { return t.len }

// Below returns how many members have less than score, or, if orEqual, no more.
func (t *Tree[T]) Below(score float64, orEqual bool) int {
	return t.count(func(n *node[T]) int {
		i := n.below(score)
		if orEqual {
			i = n.pastEqual(i, score)
		}
		return i
	})
}

// Before returns how many members come before the given score and key, with one
// that has them if orEqual.
func (t *Tree[T]) Before(score float64, key []byte, orEqual bool) int {
	return t.count(func(n *node[T]) int { return n.before(score, key, orEqual) })
}

// Rank returns the rank of a member, which has the given score.
func (t *Tree[T]) Rank(score float64, member T) int {
	return t.count(func(n *node[T]) int {
		if n.branch == nil {
			return n.index(score, member)
		}
		return n.before(score, member.Key(), true)
	})
}

// count returns the length of a leading run of members, given that of each node's slots.
func (t *Tree[T]) count(leading func(*node[T]) int) (rank int) {
	for n := t.root; n != nil; {
		i := leading(n)
		if n.branch == nil || i == 0 {
			return rank + i
		}
		for _, count := range n.counts[:i-1] {
			rank += count
		}
		n = n.children[i-1]
	}
	return 0
}

// leaf returns the leaf that has the given rank, and its slot there.
func (t *Tree[T]) leaf(rank int) (*node[T], int) {
	n, total := t.root, t.len
	for n.branch != nil {
		var i int
		i, rank = n.childAt(rank, total)
		n, total = n.children[i], n.counts[i]
	}
	return n, rank
}

// First returns the first few members of a half-open range of ranks that is not
// empty, with their scores. The slices are valid until the tree changes.
func (t *Tree[T]) First(from, to int) ([]T, []float64) {
	n, start := t.leaf(from)
	end := min(n.len, start+to-from)
	return n.members[start:end], n.scores[start:end]
}

// Last is First for the last few. They too are in ascending order.
func (t *Tree[T]) Last(from, to int) ([]T, []float64) {
	n, last := t.leaf(to - 1)
	start := max(0, last+1-(to-from))
	return n.members[start : last+1], n.scores[start : last+1]
}

// Insert adds a member whose key is not in the tree. Members that come in order,
// rising or falling, fill the leaves.
func (t *Tree[T]) Insert(score float64, member T) {
	if t.root == nil {
		t.root = new(node[T])
	}
	if sibling := t.root.insert(score, member, edges{first: true, last: true}); sibling != nil {
		root := &node[T]{branch: new(branch[T]), len: 2}
		root.adopt(0, t.root)
		root.adopt(1, sibling)
		t.root = root
	}
	t.len++
}

// Remove drops the members of a half-open range of ranks.
func (t *Tree[T]) Remove(from, to int) {
	for from < to {
		removed := t.root.remove(from, to-from, t.len)
		t.len, to = t.len-removed, to-removed
		for t.root.branch != nil && t.root.len == 1 {
			t.root = t.root.children[0]
		}
	}
}
