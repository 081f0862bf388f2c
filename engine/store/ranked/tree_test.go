package ranked

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"
	"unsafe"
)

type member struct {
	name  string
	score float64
}

func (m *member) Key() []byte { return []byte(m.name) }

func compare(a, b *member) int {
	return cmp.Or(cmp.Compare(a.score, b.score), strings.Compare(a.name, b.name))
}

// verify checks what a branch says of its children, and returns the members below n.
func verify(t *testing.T, n *node[*member]) (count int) {
	if slices.ContainsFunc(n.members[n.len:], func(m *member) bool { return m != nil }) {
		t.Fatal("a node keeps a member that it does not have")
	}
	if n.branch == nil {
		return n.len
	}
	if n.len < 2 {
		t.Fatal("a branch has one child")
	}
	for i, child := range n.children[:n.len] {
		if below := verify(t, child); below == 0 || below != n.counts[i] {
			t.Fatalf("a child has %d members, and is counted as %d", below, n.counts[i])
		}
		if n.members[i] != child.members[0] || n.scores[i] != child.scores[0] {
			t.Fatalf("a child starts at %v, and is filed under %v", child.members[0], n.members[i])
		}
		count += n.counts[i]
	}
	return count
}

func checkQueries(t *testing.T, random *rand.Rand, tree *Tree[*member], want []*member) {
	from := random.IntN(len(want))
	to := min(len(want), from+random.IntN(200))
	var forward, backward []*member
	for len(forward) < to-from {
		members, scores := tree.First(from+len(forward), to)
		if forward = append(forward, members...); !slices.EqualFunc(members, scores, func(m *member, score float64) bool { return m.score == score }) {
			t.Fatalf("wrong scores from %d to %d", from, to)
		}
	}
	for len(backward) < to-from {
		members, _ := tree.Last(from, to-len(backward))
		backward = slices.Concat(members, backward)
	}
	if !slices.Equal(forward, want[from:to]) || !slices.Equal(backward, forward) {
		t.Fatalf("wrong members from %d to %d", from, to)
	}
	m := want[from]
	for _, query := range []struct {
		name      string
		got, want int
	}{
		{"Rank", tree.Rank(m.score, m), from},
		{"Before", tree.Before(m.score, m.Key(), false), from},
		{"Before or equal", tree.Before(m.score, m.Key(), true), from + 1},
		{"Below", tree.Below(m.score, false), sort.Search(len(want), func(i int) bool { return want[i].score >= m.score })},
		{"Below or equal", tree.Below(m.score, true), sort.Search(len(want), func(i int) bool { return want[i].score > m.score })},
	} {
		if query.got != query.want {
			t.Fatalf("%s of %v is %d, want %d", query.name, m, query.got, query.want)
		}
	}
}

func TestAgreesWithASortedSlice(t *testing.T) {
	for name, score := range map[string]func(random *rand.Rand, serial int) int{
		"scattered": func(random *rand.Rand, _ int) int { return random.IntN(1 << 20) },
		"tied":      func(random *rand.Rand, _ int) int { return random.IntN(3) },
		"rising":    func(_ *rand.Rand, serial int) int { return serial },
		"falling":   func(_ *rand.Rand, serial int) int { return -serial },
	} {
		t.Run(name, func(t *testing.T) {
			random, serial := rand.New(rand.NewPCG(1, 2)), 0
			var tree Tree[*member]
			var want []*member
			for round := range 1200 {
				// The tree grows to three levels, and then is emptied again and again.
				for range random.IntN([]int{120, 20}[round/500%2]) {
					serial++
					m := &member{fmt.Sprint(random.IntN(100), "-", serial), float64(score(random, serial))}
					at, _ := slices.BinarySearchFunc(want, m, compare)
					want = slices.Insert(want, at, m)
					tree.Insert(m.score, m)
				}
				n := min(len(want), random.IntN(1<<random.IntN([]int{9, 11}[round/500%2])))
				from := []int{0, len(want) - n, random.IntN(len(want) - n + 1)}[random.IntN(3)]
				want = slices.Delete(want, from, from+n)
				tree.Remove(from, from+n)
				if tree.Len() != len(want) || tree.root != nil && verify(t, tree.root) != len(want) {
					t.Fatalf("%d members, want %d", tree.Len(), len(want))
				}
				if len(want) > 0 {
					checkQueries(t, random, &tree, want)
				}
			}
		})
	}
}

func TestALeafFillsItsAllocation(t *testing.T) {
	const allocatorHeader, slot = 8, 16
	if size := unsafe.Sizeof(node[*member]{}) + allocatorHeader; size > NodeBytes || size+slot <= NodeBytes {
		t.Errorf("a leaf takes %d bytes of %d", size, NodeBytes)
	}
}
