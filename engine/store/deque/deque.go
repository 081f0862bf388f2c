// Package deque is the large form of a list: a sequence of strings that changes
// at its ends in constant time, and is indexed in logarithmic time.
//
// The strings lie in chunks of about two kilobytes, so the collector sees one
// pointer for each chunk and none for an element. Indexes must be in range, and
// the strings returned are valid until the next change.
package deque

import "slices"

// The bounds on the bytes of a chunk. An element that is larger has one to itself.
const (
	minChunk = 256
	maxChunk = 2048
)

// Deque is a sequence of strings. The zero value is empty and ready.
type Deque struct {
	directory
	len   int
	bytes int // of the encoded elements
	// spare is the buffer of the chunk that was emptied last. With it a queue of
	// steady length allocates nothing.
	spare []byte
}

// Len returns the number of elements.
func (d *Deque) Len() int { return d.len }

// Size estimates the deque's memory, from its contents alone.
func (d *Deque) Size() int {
	const fixed = 200 // the struct, and the smallest directory
	return fixed + d.bytes + d.bytes/12 + min(d.bytes/4, 2*d.chunkSize())
}

// chunkSize keeps the room at the ends in proportion to the contents.
func (d *Deque) chunkSize() int { return min(max(d.bytes/8, minChunk), maxChunk) }

// Clone returns a deque that shares nothing with d.
func (d *Deque) Clone() Deque {
	chunks := slices.Clone(d.chunks)
	for i := range chunks {
		chunks[i].buf, chunks[i].head = slices.Clone(chunks[i].bytes()), 0
	}
	return Deque{directory: directory{chunks: chunks, all: chunks[:cap(chunks)]}, len: d.len, bytes: d.bytes}
}

// At returns the element at index.
func (d *Deque) At(index int) []byte {
	i, place := d.find(index)
	element, _ := after(d.chunks[i].buf, d.chunks[i].offset(place))
	return element
}

// Forward yields the elements of a half-open range.
func (d *Deque) Forward(from, to int, yield func([]byte) bool) {
	if from >= to {
		return
	}
	i, place := d.find(from)
	buf, at := d.chunks[i].buf, d.chunks[i].offset(place)
	for range to - from {
		if at == len(buf) {
			i++
			buf, at = d.chunks[i].buf, d.chunks[i].head
		}
		var element []byte
		if element, at = after(buf, at); !yield(element) {
			return
		}
	}
}

// Backward is Forward from the last element to the first.
func (d *Deque) Backward(from, to int, yield func([]byte) bool) {
	if from >= to {
		return
	}
	i, place := d.find(to)
	c := &d.chunks[i]
	at := c.offset(place)
	for range to - from {
		if at == c.head {
			i--
			c = &d.chunks[i]
			at = len(c.buf)
		}
		var element []byte
		if element, at = before(c.buf, at); !yield(element) {
			return
		}
	}
}

// PushFront adds a first element.
func (d *Deque) PushFront(element []byte) {
	size := encodedSize(element)
	if d.len == 0 || d.chunks[0].head < size {
		buf := d.newBuffer(size)
		next := chunk{buf: buf[:cap(buf)], head: cap(buf)}
		if d.len > 0 {
			d.chunks[0].trim(0)
			next.first = d.chunks[0].first
		}
		d.replace(0, 0, next)
	}
	c := &d.chunks[0]
	c.head -= size
	encode(c.buf[c.head:c.head+size], element)
	c.first--
	c.count++
	d.len, d.bytes = d.len+1, d.bytes+size
}

// PushBack adds a last element.
func (d *Deque) PushBack(element []byte) {
	size, n := encodedSize(element), len(d.chunks)
	if n == 0 || cap(d.chunks[n-1].buf)-len(d.chunks[n-1].buf) < size {
		next := chunk{buf: d.newBuffer(size)}
		if n > 0 {
			d.chunks[n-1].trim(0)
			next.first = d.chunks[0].first + d.len
		}
		d.replace(n, n, next)
	}
	c := &d.chunks[len(d.chunks)-1]
	end := len(c.buf)
	c.buf = c.buf[:end+size]
	encode(c.buf[end:], element)
	c.count++
	d.len, d.bytes = d.len+1, d.bytes+size
}

// newBuffer returns an empty buffer that elements of the given size would fill.
func (d *Deque) newBuffer(size int) (buf []byte) {
	if cap(d.spare) >= size {
		buf, d.spare = d.spare[:0], nil
		return buf
	}
	return slices.Grow(buf, max(1, min(d.bytes, d.chunkSize())/size)*size)
}
