package deque

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// model applies each edit to a deque and to a slice.
type model struct {
	*rand.Rand
	deque   Deque
	want    []string
	longest int
}

func (m *model) element() string {
	padding := m.IntN(8)
	if m.IntN(10) == 0 {
		padding = m.IntN(m.longest)
	}
	return fmt.Sprint(m.IntN(1000), strings.Repeat(".", padding))[m.IntN(2):]
}

// index favours the ends.
func (m *model) index(limit int) int {
	return [...]int{0, limit - 1, m.IntN(limit), m.IntN(limit)}[m.IntN(4)]
}

func (m *model) span() (from, to int) {
	n := m.IntN(1 + min(len(m.want), 1<<m.IntN(10)))
	from = m.index(len(m.want) - n + 1)
	return from, from + n
}

func (m *model) step() {
	switch choice := m.IntN(12); {
	case choice < 5 || len(m.want) == 0:
		front := m.IntN(2) == 0
		for range 1 << m.IntN(8) {
			element, index := m.element(), len(m.want)
			if front {
				index = 0
			}
			m.deque.Insert(index, []byte(element))
			m.want = slices.Insert(m.want, index, element)
		}
	case choice < 7:
		element, index := m.element(), m.index(len(m.want)+1)
		m.deque.Insert(index, []byte(element))
		m.want = slices.Insert(m.want, index, element)
	case choice < 8:
		element, index := m.element(), m.index(len(m.want))
		m.deque.Set(index, []byte(element))
		m.want[index] = element
	case choice < 10:
		from, to := m.span()
		m.deque.Remove(from, to)
		m.want = slices.Delete(m.want, from, to)
	case choice < 11:
		from, to := m.span()
		run, moved := m.deque.Cut(from, to), slices.Clone(m.want[from:to])
		m.want = slices.Delete(m.want, from, to)
		index := m.index(len(m.want) + 1)
		m.deque.Paste(index, run)
		m.want = slices.Insert(m.want, index, moved...)
	default:
		m.editMany()
	}
}

func (m *model) editMany() {
	var indexes []int
	for from, to := m.span(); from < to; from += 1 + m.IntN(4) {
		indexes = append(indexes, from)
	}
	m.deque.RemoveEach(indexes)
	for _, index := range slices.Backward(indexes) {
		m.want = slices.Delete(m.want, index, index+1)
	}
	if m.IntN(2) == 0 {
		element := m.element()
		m.deque.InsertEach(indexes, []byte(element))
		for _, index := range indexes {
			m.want = slices.Insert(m.want, index, element)
		}
	}
}

func (m *model) check(t *testing.T) {
	t.Helper()
	d, count, bytes := &m.deque, 0, 0
	for i, c := range d.chunks {
		if c.count == 0 || c.first != d.chunks[0].first+count {
			t.Fatalf("chunk %d has %d elements from %d, after %d", i, c.count, c.first-d.chunks[0].first, count)
		}
		count, bytes = count+c.count, bytes+c.used()
	}
	if count != len(m.want) || d.Len() != count || d.bytes != bytes {
		t.Fatalf("counted %d elements and %d bytes, has %d and %d, want %d", d.Len(), d.bytes, count, bytes, len(m.want))
	}

	var forward, backward []string
	from, to := m.span()
	d.Forward(from, to, func(element []byte) bool { forward = append(forward, string(element)); return true })
	d.Backward(from, to, func(element []byte) bool { backward = append(backward, string(element)); return true })
	slices.Reverse(backward)
	if want := m.want[from:to]; !slices.Equal(forward, want) || !slices.Equal(backward, want) {
		t.Fatalf("elements %d to %d\n forward: %.9q\nbackward: %.9q\n    want: %.9q", from, to, forward, backward, want)
	}
	if from < to && string(d.At(from)) != m.want[from] {
		t.Fatalf("element %d is %q, want %q", from, d.At(from), m.want[from])
	}
}

func TestAgreesWithASlice(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := model{Rand: rand.New(rand.NewPCG(seed, 0)), longest: []int{10, 2 * longMark, 3 * maxChunk}[seed%3]}
			for step := range 800 {
				m.step()
				m.check(t)
				if step%200 == 0 {
					original := m.deque
					m.deque = original.Clone()
					original.Forward(0, original.Len(), func(element []byte) bool { clear(element); return true })
				}
			}
		})
	}
}

func TestASteadyQueueDoesNotAllocate(t *testing.T) {
	var d Deque
	element := []byte("a queued job")
	for range 10_000 {
		d.PushBack(element)
	}
	perThousand := testing.AllocsPerRun(100, func() {
		for range 1000 {
			d.PushFront(element)
			d.Remove(d.Len()-1, d.Len())
		}
	})
	if perThousand > 1 {
		t.Errorf("%v allocations in a thousand pushes and pops", perThousand)
	}
}
