package ranked

import "bytes"

const (
	// maxSlots makes a leaf fill an allocation of NodeBytes.
	maxSlots = 62
	// minSlots is the size below which a removal evens a node out with a neighbour.
	minSlots = maxSlots * 3 / 8
)

// node is a leaf, whose slots are members, or a branch, whose slots are the first
// member below each of its children. Only the root can be empty, and a branch has
// at least two children.
type node[T Member] struct {
	members [maxSlots]T
	*branch[T]
	len    int
	scores [maxSlots]float64
}

type branch[T Member] struct {
	children [maxSlots]*node[T]
	counts   [maxSlots]int // the members below each child
}

// below returns how many slots have less than score. It strides rather than
// halves: the processor can then fetch a cold node's lines at the same time.
func (n *node[T]) below(score float64) int {
	const stride = 8
	scores, i := n.scores[:n.len], 0
	for i+stride <= len(scores) && scores[i+stride-1] < score {
		i += stride
	}
	for i < len(scores) && scores[i] < score {
		i++
	}
	return i
}

// pastEqual returns the first slot from i on that does not have score.
func (n *node[T]) pastEqual(i int, score float64) int {
	for i < n.len && n.scores[i] == score {
		i++
	}
	return i
}

// before returns how many slots come before score and key, or equal them if orEqual.
func (n *node[T]) before(score float64, key []byte, orEqual bool) int {
	low := n.below(score)
	for high := n.pastEqual(low, score); low < high; {
		middle := (low + high) / 2
		if order := bytes.Compare(n.members[middle].Key(), key); order < 0 || order == 0 && orEqual {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// index returns the slot of a member of this leaf, reading no key.
func (n *node[T]) index(score float64, member T) int {
	i := n.below(score)
	for n.members[i] != member {
		i++
	}
	return i
}

// childAt returns the child that has the given rank, of the total below this
// branch, and the rank within it.
func (n *node[T]) childAt(rank, total int) (i, within int) {
	if rank < total/2 {
		for ; rank >= n.counts[i]; i++ {
			rank -= n.counts[i]
		}
		return i, rank
	}
	for i = n.len; rank < total; total -= n.counts[i] {
		i--
	}
	return i, rank - total
}

// adopt makes slot i of a branch describe child.
func (n *node[T]) adopt(i int, child *node[T]) {
	count := child.len
	if child.branch != nil {
		count = 0
		for _, below := range child.counts[:child.len] {
			count += below
		}
	}
	n.children[i], n.counts[i] = child, count
	n.scores[i], n.members[i] = child.scores[0], child.members[0]
}

// copySlots copies the slots of src from one index to another, to slot at and on.
func (n *node[T]) copySlots(at int, src *node[T], from, to int) {
	copy(n.scores[at:], src.scores[from:to])
	copy(n.members[at:], src.members[from:to])
	if n.branch != nil {
		copy(n.children[at:], src.children[from:to])
		copy(n.counts[at:], src.counts[from:to])
	}
}

// open makes room for count slots at an index.
func (n *node[T]) open(at, count int) {
	n.copySlots(at+count, n, at, n.len)
	n.len += count
}

// drop removes count slots at an index.
func (n *node[T]) drop(at, count int) {
	n.copySlots(at, n, at+count, n.len)
	n.len -= count
	clear(n.members[n.len:][:count])
	if n.branch != nil {
		clear(n.children[n.len:][:count])
	}
}

// share moves slots between n and the node after it, until n has length of them.
func (n *node[T]) share(next *node[T], length int) {
	if count := length - n.len; count >= 0 {
		n.copySlots(n.len, next, 0, count)
		n.len = length
		next.drop(0, count)
	} else {
		next.open(0, -count)
		next.copySlots(0, n, length, n.len)
		n.drop(length, -count)
	}
}

// edges says whether a node is the first or the last of its level.
type edges struct{ first, last bool }

// insert adds a member below n. If n had to split, it returns the second part.
func (n *node[T]) insert(score float64, member T, at edges) (sibling *node[T]) {
	i := n.before(score, member.Key(), false)
	if n.branch == nil {
		target, slot, sibling := n.makeSlot(i, at)
		target.scores[slot], target.members[slot] = score, member
		return sibling
	}
	if i == 0 {
		n.scores[0], n.members[0] = score, member
	} else {
		i--
	}
	n.counts[i]++
	split := n.children[i].insert(score, member, edges{at.first && i == 0, at.last && i == n.len-1})
	if split == nil {
		return nil
	}
	n.adopt(i, n.children[i])
	target, slot, sibling := n.makeSlot(i+1, edges{})
	target.adopt(slot, split)
	return sibling
}

// makeSlot opens slot i, splitting n if it is full. It returns where the slot is,
// and the second part of a split.
func (n *node[T]) makeSlot(i int, at edges) (target *node[T], slot int, sibling *node[T]) {
	target = n
	if n.len == maxSlots {
		kept := maxSlots / 2
		if at.first && i == 0 || at.last && i == maxSlots {
			kept = i
		}
		sibling = new(node[T])
		if n.branch != nil {
			sibling.branch = new(branch[T])
		}
		n.share(sibling, kept)
		if i > kept || kept == maxSlots {
			target, i = sibling, i-kept
		}
	}
	target.open(i, 1)
	return target, i, sibling
}

// remove drops up to count members of one leaf, from a rank among the total below
// n, and returns how many.
func (n *node[T]) remove(rank, count, total int) int {
	if n.branch == nil {
		count = min(count, n.len-rank)
		n.drop(rank, count)
		return count
	}
	i, rank := n.childAt(rank, total)
	child := n.children[i]
	count = child.remove(rank, count, n.counts[i])
	n.counts[i] -= count
	switch {
	case child.len < minSlots:
		n.even(max(i-1, 0))
	case rank == 0:
		n.scores[i], n.members[i] = child.scores[0], child.members[0]
	}
	return count
}

// even joins child i and the next, or else shares their slots equally.
func (n *node[T]) even(i int) {
	left, right := n.children[i], n.children[i+1]
	if total := left.len + right.len; total <= maxSlots {
		left.share(right, total)
		n.drop(i+1, 1)
	} else {
		left.share(right, total/2)
		n.adopt(i+1, right)
	}
	n.adopt(i, left)
}
