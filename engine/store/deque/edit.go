package deque

import "slices"

// Run is elements that were cut out of a deque.
type Run struct{ chunks []chunk }

// Insert adds an element, which then has the given index.
func (d *Deque) Insert(index int, element []byte) {
	switch index {
	case d.len:
		d.PushBack(element)
		return
	case 0:
		d.PushFront(element)
		return
	}
	i, place := d.find(index)
	c, size := &d.chunks[i], encodedSize(element)
	if c.used()+size > maxChunk {
		var single Deque
		single.PushBack(element)
		d.Paste(index, Run{single.chunks})
		return
	}
	at := c.offset(place)
	encode(c.resize(at, at, size), element)
	c.count++
	d.shift(i+1, 1)
	d.len, d.bytes = d.len+1, d.bytes+size
}

// Set replaces the element at index.
func (d *Deque) Set(index int, element []byte) {
	i, place := d.find(index)
	c, size := &d.chunks[i], encodedSize(element)
	start := c.offset(place)
	_, end := after(c.buf, start)
	growth := size - (end - start)
	if growth > 0 && c.count > 1 && c.used()+growth > maxChunk {
		d.Remove(index, index+1)
		d.Insert(index, element)
		return
	}
	encode(c.resize(start, end, size), element)
	d.bytes += growth
	if growth < 0 {
		d.mend(i, i+1)
	}
}

// Remove drops a half-open range, in time proportional to its chunks.
func (d *Deque) Remove(from, to int) { d.remove(from, to, nil) }

// Cut is Remove that keeps the elements for Paste.
func (d *Deque) Cut(from, to int) (run Run) {
	d.remove(from, to, &run)
	return run
}

func (d *Deque) remove(from, to int, kept *Run) {
	if from >= to {
		return
	}
	i, place := d.find(from)
	// The chunks from gap on follow the range, once the whole ones are dropped.
	gap, whole := i+min(place, 1), 0
	for left := to - from; left > 0; i, place = i+1, 0 {
		c := &d.chunks[i]
		n := min(left, c.count-place)
		left -= n
		if n < c.count {
			d.removePart(c, place, n, kept)
			continue
		}
		whole++
		d.bytes -= c.used()
		if kept != nil {
			kept.chunks = append(kept.chunks, *c)
		} else if cap(c.buf) <= d.chunkSize() {
			d.spare = c.buf
		}
	}
	if whole > 0 {
		d.replace(gap, gap+whole)
	}
	atEnd := from == 0 || to == d.len
	d.len -= to - from
	switch {
	case !atEnd:
		d.shift(gap, from-to)
		d.mend(gap-1, gap+1)
	case d.len > 0:
		d.trimChunk(min(gap, len(d.chunks)-1))
	}
}

// removePart drops n of a chunk's elements, but not all.
func (d *Deque) removePart(c *chunk, place, n int, kept *Run) {
	start, end := c.offset(place), c.offset(place+n)
	if kept != nil {
		kept.chunks = append(kept.chunks, newChunk(n, c.buf[start:end]))
	}
	c.resize(start, end, 0)
	c.count -= n
	if place == 0 {
		c.first += n
	}
	d.bytes -= end - start
}

// Paste inserts a run at index. The run must not be used again.
func (d *Deque) Paste(index int, run Run) {
	i, first := 0, 0
	if d.len > 0 {
		i, first = d.split(index), d.chunks[0].first+index
	}
	n := 0
	for k := range run.chunks {
		c := &run.chunks[k]
		c.first = first + n
		n += c.count
		d.bytes += c.used()
	}
	d.replace(i, i, run.chunks...)
	end := i + len(run.chunks)
	d.shift(end, n)
	d.len += n
	d.mend(end-1, end+1)
	d.mend(i-1, i+1)
}

// split makes index the start of a chunk, which it returns.
func (d *Deque) split(index int) int {
	i, place := d.find(index)
	if place == 0 {
		return i
	}
	if c := &d.chunks[i]; place < c.count {
		at := c.offset(place)
		rest := newChunk(c.count-place, c.buf[at:])
		rest.first = c.first + place
		c.buf, c.count = c.buf[:at], place
		d.replace(i+1, i+1, rest)
	}
	return i + 1
}

// mend follows an edit to the chunks from i to j. It joins those that are small to
// their neighbours, so that the memory stays in proportion to the contents.
func (d *Deque) mend(i, j int) {
	const joinUpTo = maxChunk * 3 / 4 // well short of a split
	for k := min(j, len(d.chunks)-1); k >= max(i, 0); k-- {
		if k > 0 && d.chunks[k-1].used()+d.chunks[k].used() <= joinUpTo {
			left, right := &d.chunks[k-1], &d.chunks[k]
			joined := newChunk(left.count+right.count, left.bytes(), right.bytes())
			joined.first = left.first
			d.replace(k-1, k+1, joined)
		} else {
			d.trimChunk(k)
		}
	}
}

// trimChunk lets go of a chunk's spare room, except what an end needs for pushes.
func (d *Deque) trimChunk(i int) {
	allowed := 2 * d.chunkSize()
	if cap(d.spare) > allowed {
		d.spare = nil
	}
	if 0 < i && i < len(d.chunks)-1 {
		allowed = 0
	}
	d.chunks[i].trim(allowed)
}

// fewEdits is how many edits are made one by one. Each may renumber half of the
// chunks, so for more it is quicker to rewrite the range that they span.
const fewEdits = 32

// RemoveEach drops the elements at the given indexes, which must ascend.
func (d *Deque) RemoveEach(indexes []int) {
	if len(indexes) <= fewEdits {
		for _, index := range slices.Backward(indexes) {
			d.Remove(index, index+1)
		}
		return
	}
	var next Deque
	from, to := indexes[0], indexes[len(indexes)-1]+1
	index := from
	d.Forward(from, to, func(element []byte) bool {
		if index == indexes[0] {
			indexes = indexes[1:]
		} else {
			next.PushBack(element)
		}
		index++
		return true
	})
	d.Remove(from, to)
	d.Paste(from, Run{next.chunks})
}

// InsertEach adds copies of element that then have the given indexes, which must ascend.
func (d *Deque) InsertEach(indexes []int, element []byte) {
	if len(indexes) <= fewEdits {
		for _, index := range indexes {
			d.Insert(index, element)
		}
		return
	}
	var next Deque
	from, to := indexes[0], indexes[len(indexes)-1]+1-len(indexes)
	addCopies := func() {
		for ; len(indexes) > 0 && indexes[0] == from+next.len; indexes = indexes[1:] {
			next.PushBack(element)
		}
	}
	addCopies()
	d.Forward(from, to, func(existing []byte) bool {
		next.PushBack(existing)
		addCopies()
		return true
	})
	d.Remove(from, to)
	d.Paste(from, Run{next.chunks})
}
