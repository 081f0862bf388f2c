package deque

import (
	"slices"
	"sort"
)

// directory is the chunks in order. An edit moves or renumbers only those on its
// shorter side, so one at either end takes constant time.
type directory struct {
	chunks []chunk // a part of all, from head on
	all    []chunk
	head   int
}

// find returns the chunk that has the element at index, and its place there. The
// index after the last element is at the end of the last chunk.
func (d *directory) find(index int) (i, place int) {
	position, last := d.chunks[0].first+index, len(d.chunks)-1
	switch {
	case index < d.chunks[0].count:
		return 0, index
	case position >= d.chunks[last].first:
		i = last
	default:
		i = sort.Search(last, func(i int) bool { return d.chunks[i+1].first > position })
	}
	return i, position - d.chunks[i].first
}

// shift moves the chunks from i on by delta positions, relative to the others.
func (d *directory) shift(i, delta int) {
	side := d.chunks[i:]
	if i < len(side) {
		side, delta = d.chunks[:i], -delta
	}
	for i := range side {
		side[i].first += delta
	}
}

// replace puts run in the place of the chunks from i to j.
func (d *directory) replace(i, j int, run ...chunk) {
	n, growth := len(d.chunks), len(run)-(j-i)
	if i >= n-j {
		if n+growth > cap(d.chunks) {
			d.relocate(growth)
		}
		d.chunks = slices.Replace(d.chunks, i, j, run...)
	} else {
		if growth > d.head {
			d.relocate(growth)
		}
		old := d.chunks
		d.head -= growth
		d.chunks = d.all[d.head : d.head+n+growth]
		copy(d.chunks, old[:i])
		copy(d.chunks[i:], run)
		clear(old[:max(0, -growth)])
	}
	if len(d.all) > 4*len(d.chunks)+4 {
		d.relocate(0)
	}
}

// relocate leaves room at both ends for extra chunks, and some more.
func (d *directory) relocate(extra int) {
	n := len(d.chunks)
	d.head = extra + n/4
	d.all = make([]chunk, n+2*d.head)
	d.chunks = append(d.all[d.head:d.head], d.chunks...)
}
