package store

import (
	"math"
	"slices"
	"unsafe"
)

// This file is all of the store's unsafe code. It lays a key and its value out
// in one allocation with no pointers, which costs one cache miss to read and
// nothing for the collector to scan.

// entry is the header of a key. An inline entry is followed in memory by its key
// and then its bytes: a string, or a packed collection. Any other entry is the
// first field of a box.
type entry struct {
	access       uint32 // see access.go
	count        uint16 // the elements of a packed collection
	inlineLen    uint16 // and timedBit
	inlineKeyLen uint8
	inlineUnits  uint8 // the whole allocation's size; 0 in a box
	kind         Kind
	epoch        uint8 // see snapshot.go
}

// timedEntry is the longer header of an entry that can be given an expiry.
type timedEntry struct {
	entry
	volatileSlot uint32 // its place in keyspace.volatile, if it expires
	expireAt     int64  // Unix milliseconds, or 0
}

const timedBit = 1 << 15

// box is an entry that is too large to be inline, or holds an object.
type box struct {
	timedEntry
	key     []byte
	bytes   []byte
	object  object
	charged int // object.size() as the keyspace last counted it
}

// object is a collection in its large form.
type object interface {
	// len returns the number of elements.
	len() int
	// size estimates the object's memory in constant time. It must depend on the
	// contents alone, so that undoing a change restores it.
	size() int
	// clone returns a copy that no later change to either can affect.
	clone() object
}

const (
	headerSize = int(unsafe.Sizeof(entry{}))
	timerSize  = int(unsafe.Sizeof(timedEntry{})) - headerSize
	boxSize    = int(unsafe.Sizeof(box{}))
	inlineUnit = 16
	maxInline  = 2048
)

// newEntry returns an entry with length bytes, and room for at least capacity.
// Unless it is to be timed, it may have no room for an expiry.
func newEntry(kind Kind, key []byte, length, capacity int, timed bool) *entry {
	size := headerSize + len(key) + capacity
	if timed {
		size += timerSize
	}
	if size > maxInline || len(key) > math.MaxUint8 {
		e := newBox(kind, key, nil)
		e.box().bytes = make([]byte, length, capacity)
		return e
	}
	// Grow rounds up to the allocator's size class, whose slack is then usable.
	block := slices.Grow([][inlineUnit / 8]uint64(nil), (size+inlineUnit-1)/inlineUnit)
	e := (*entry)(unsafe.Pointer(unsafe.SliceData(block)))
	e.kind, e.inlineKeyLen, e.inlineLen, e.inlineUnits = kind, uint8(len(key)), uint16(length), uint8(cap(block))
	if timed {
		e.inlineLen |= timedBit
	}
	copy(e.Key(), key)
	return e
}

func newBox(kind Kind, key []byte, o object) *entry {
	b := &box{key: slices.Clone(key), object: o}
	b.kind, b.inlineLen = kind, timedBit
	if o != nil {
		b.charged = o.size()
	}
	return &b.entry
}

func (e *entry) inline() bool { return e.inlineUnits != 0 }

// box returns the box of an entry that is not inline.
func (e *entry) box() *box { return (*box)(unsafe.Pointer(e)) }

func (e *entry) timed() bool { return e.inlineLen&timedBit != 0 }

// timer returns the whole header of an entry that is timed.
func (e *entry) timer() *timedEntry { return (*timedEntry)(unsafe.Pointer(e)) }

// expireAt returns when the key expires, in Unix milliseconds, or 0.
func (e *entry) expireAt() int64 {
	if e.timed() {
		return e.timer().expireAt
	}
	return 0
}

// whole returns an inline entry's memory.
func (e *entry) whole() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(e)), int(e.inlineUnits)*inlineUnit)
}

// tail returns all that follows an inline entry's header.
func (e *entry) tail() []byte {
	return e.whole()[headerSize+int(e.inlineLen/timedBit)*timerSize:]
}

// Key implements table.Item.
func (e *entry) Key() []byte {
	if e.inline() {
		return e.tail()[:e.inlineKeyLen:e.inlineKeyLen]
	}
	return e.box().key
}

// bytes returns the string or packed collection, with its spare capacity.
func (e *entry) bytes() []byte {
	if e.inline() {
		return e.tail()[e.inlineKeyLen:][:e.inlineLen&^timedBit]
	}
	return e.box().bytes
}

// setLen changes the length of bytes within its capacity.
func (e *entry) setLen(n int) {
	if e.inline() {
		e.inlineLen = e.inlineLen&timedBit | uint16(n)
	} else {
		e.box().bytes = e.box().bytes[:n]
	}
}

// object returns the large form of a collection, or nil.
func (e *entry) object() object {
	if e.inline() {
		return nil
	}
	return e.box().object
}

// cell is a key and its value in one allocation with no pointers: an
// element of a large hash, set or sorted set.
type cell struct{ keyLen, valueLen uint32 }

const cellHeaderSize = int(unsafe.Sizeof(cell{}))

// newCell uses the memory of spare, if that is not nil. It must be of the right size.
func newCell(spare *cell, key, value []byte) *cell {
	c := spare
	if c == nil {
		c = (*cell)(unsafe.Pointer(unsafe.SliceData(make([]uint32, cellSize(len(key)+len(value))/4))))
	}
	c.keyLen, c.valueLen = uint32(len(key)), uint32(len(value))
	copy(c.Key(), key)
	copy(c.value(), value)
	return c
}

// whole returns the cell's memory. It starts at the header, because a pointer to
// an empty tail would lie outside the allocation.
func (c *cell) whole() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(c)), cellHeaderSize+int(c.keyLen)+int(c.valueLen))
}

// Key implements table.Item.
func (c *cell) Key() []byte {
	end := cellHeaderSize + int(c.keyLen)
	return c.whole()[cellHeaderSize:end:end]
}

func (c *cell) value() []byte { return c.whole()[cellHeaderSize+int(c.keyLen):] }

func (c *cell) size() int { return cellSize(int(c.keyLen) + int(c.valueLen)) }

// cellSize returns the memory of a cell with so many bytes of key and value, rounded
// as the allocator rounds small sizes.
func cellSize(contents int) int {
	size := cellHeaderSize + contents
	if 16 < size && size <= 24 { // the one size class that is not a multiple of 16
		return 24
	}
	return (size + 15) &^ 15
}
