package deque

import (
	"encoding/binary"
	"slices"
)

// chunk is a run of elements in one buffer. Each has its length on both sides,
// so that the run can be read from either end.
type chunk struct {
	buf   []byte // the elements are buf[head:], with spare room before and after
	head  int
	count int // never zero in a Deque
	first int // the position of the first element; only differences have meaning
}

// A length is one byte, or longMark with four more on the element's side of it.
const (
	longMark       = 0xff
	longLengthSize = 5
)

func encodedSize(element []byte) int {
	if len(element) < longMark {
		return len(element) + 2
	}
	return len(element) + 2*longLengthSize
}

// encode fills gap, which has the element's encoded size.
func encode(gap, element []byte) {
	last := len(gap) - 1
	if len(element) < longMark {
		gap[0], gap[last] = byte(len(element)), byte(len(element))
		copy(gap[1:], element)
		return
	}
	gap[0], gap[last] = longMark, longMark
	binary.LittleEndian.PutUint32(gap[1:], uint32(len(element)))
	binary.LittleEndian.PutUint32(gap[len(gap)-longLengthSize:], uint32(len(element)))
	copy(gap[longLengthSize:], element)
}

// after returns the element that starts at an offset, and where it ends.
func after(buf []byte, at int) (element []byte, end int) {
	n, side := int(buf[at]), 1
	if n == longMark {
		n, side = int(binary.LittleEndian.Uint32(buf[at+1:])), longLengthSize
	}
	at += side
	return buf[at : at+n : at+n], at + n + side
}

// before returns the element that ends at an offset, and where it starts.
func before(buf []byte, at int) (element []byte, start int) {
	n, side := int(buf[at-1]), 1
	if n == longMark {
		n, side = int(binary.LittleEndian.Uint32(buf[at-longLengthSize:])), longLengthSize
	}
	at -= side
	return buf[at-n : at : at], at - n - side
}

// newChunk returns a chunk with a copy of count encoded elements.
func newChunk(count int, parts ...[]byte) chunk {
	return chunk{buf: slices.Concat(parts...), count: count}
}

func (c *chunk) bytes() []byte { return c.buf[c.head:] }

func (c *chunk) used() int { return len(c.buf) - c.head }

// offset returns where the i-th element starts, or the last ends.
func (c *chunk) offset(i int) int {
	if i <= c.count/2 {
		at := c.head
		for range i {
			_, at = after(c.buf, at)
		}
		return at
	}
	at := len(c.buf)
	for range c.count - i {
		_, at = before(c.buf, at)
	}
	return at
}

// resize makes the bytes from start to end into a gap of the given size.
func (c *chunk) resize(start, end, size int) []byte {
	old, growth := c.buf, size-(end-start)
	switch {
	case growth == 0:
	case start == c.head && growth <= c.head:
		c.head -= growth
		start = c.head
	case len(old)+growth <= cap(old):
		c.buf = old[:len(old)+growth]
		copy(c.buf[start+size:], old[end:])
	default:
		length := c.used() + growth
		c.buf = slices.Grow([]byte(nil), length)[:length]
		start = copy(c.buf, old[c.head:start])
		copy(c.buf[start+size:], old[end:])
		c.head = 0
	}
	return c.buf[start : start+size]
}

// trim lets go of the spare room, if there is much and the buffer is over allowed.
func (c *chunk) trim(allowed int) {
	const rounding = 32
	if cap(c.buf) > max(allowed, c.used()+c.used()/4+rounding) {
		c.buf, c.head = slices.Clone(c.bytes()), 0
	}
}
