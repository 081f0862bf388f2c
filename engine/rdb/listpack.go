package rdb

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A listpack is its size in four bytes, its count in two, the items, and endMark.
// An item is a tag, perhaps more bytes, and then the size of those two, written so
// that it can be read backwards.
const (
	listpackHeaderSize = 6
	endMark            = 0xff
	// manyItems stands for a count that does not fit.
	manyItems = math.MaxUint16
)

// The tags. Those before tagString32 keep their low bits for the number or length.
const (
	tagUint7    = 0x00
	tagString6  = 0x80
	tagInt13    = 0xc0
	tagString12 = 0xe0
	tagString32 = 0xf0
	tagInt16    = 0xf1
	tagInt24    = 0xf2
	tagInt32    = 0xf3
	tagInt64    = 0xf4
)

// appendBackLength appends an item's size, seven bits to a byte.
func appendBackLength(dst []byte, size int) []byte {
	shift := (bits.Len(uint(size)) - 1) / 7 * 7
	dst = append(dst, byte(size>>shift))
	for shift -= 7; shift >= 0; shift -= 7 {
		dst = append(dst, byte(size>>shift)|0x80)
	}
	return dst
}

// listpackWriter writes one listpack inside a string:
//
//	for w := e.startListpack(); w.pass(); { … add every item to w … }
//
// Its size comes first, so items that are too large to be held take two passes: one
// to measure them, and one to write them.
type listpackWriter struct {
	out     *Encoder
	passes  int
	items   []byte
	count   int
	flushed int // bytes that have left items
}

func (e *Encoder) startListpack() *listpackWriter {
	e.listpack = listpackWriter{out: e, items: e.listpack.items[:0]}
	return &e.listpack
}

// pass reports whether the items are to be added, for the first time or again.
func (w *listpackWriter) pass() bool {
	e := w.out
	switch w.passes++; w.passes {
	case 1:
		return true
	case 2:
		size := listpackHeaderSize + w.flushed + len(w.items) + 1
		e.count(size)
		e.Bytes = binary.LittleEndian.AppendUint32(e.Bytes, uint32(size))
		e.Bytes = binary.LittleEndian.AppendUint16(e.Bytes, uint16(min(w.count, manyItems)))
		if w.flushed > 0 {
			w.items = w.items[:0]
			return true
		}
	}
	w.items = append(w.items, endMark)
	e.raw(w.items)
	return false
}

func (w *listpackWriter) int(n int64) {
	w.count++
	switch {
	case 0 <= n && n < 1<<7:
		w.items = append(w.items, tagUint7|byte(n), 1)
	case -1<<12 <= n && n < 1<<12:
		w.items = append(w.items, tagInt13|byte(n>>8)&0x1f, byte(n), 2)
	case n == int64(int16(n)):
		w.items = append(w.items, tagInt16, byte(n), byte(n>>8), 3)
	case -1<<23 <= n && n < 1<<23:
		w.items = append(w.items, tagInt24, byte(n), byte(n>>8), byte(n>>16), 4)
	case n == int64(int32(n)):
		w.items = append(binary.LittleEndian.AppendUint32(append(w.items, tagInt32), uint32(n)), 5)
	default:
		w.items = append(binary.LittleEndian.AppendUint64(append(w.items, tagInt64), uint64(n)), 9)
	}
}

func (w *listpackWriter) string(text []byte) {
	if len(w.items) > chunk {
		w.flush(nil)
	}
	if n, ok := asInteger(text); ok {
		w.int(n)
		return
	}
	w.count++
	start := len(w.items)
	switch n := len(text); {
	case n < 1<<6:
		w.items = append(append(append(w.items, tagString6|byte(n)), text...), byte(1+n))
		return
	case n < 1<<12:
		w.items = append(w.items, tagString12|byte(n>>8), byte(n))
	default:
		w.items = binary.LittleEndian.AppendUint32(append(w.items, tagString32), uint32(n))
	}
	size := len(w.items) - start + len(text)
	if len(text) > chunk {
		w.flush(text)
	} else {
		w.items = append(w.items, text...)
	}
	w.items = appendBackLength(w.items, size)
}

// flush lets go of the items so far, and of more bytes after them.
func (w *listpackWriter) flush(more []byte) {
	if w.passes > 1 {
		w.out.raw(w.items)
		w.out.raw(more)
	}
	w.flushed += len(w.items) + len(more)
	w.items = w.items[:0]
}

// listpackItem reads the item at the start of data, and returns its size.
func listpackItem(data []byte) (it item, size int) {
	head, length := 1, 0
	switch tag := data[0]; {
	case tag < tagString6:
		it = item{number: int64(tag), isNumber: true}
	case tag < tagInt13:
		length = int(tag &^ tagString6)
	case tag < tagString12:
		it, head = item{number: int64(int16(binary.BigEndian.Uint16(within(data, 0, 2))<<3) >> 3), isNumber: true}, 2
	case tag < tagString32:
		length, head = int(binary.BigEndian.Uint16(within(data, 0, 2))&(1<<12-1)), 2
	case tag == tagString32:
		length, head = int(binary.LittleEndian.Uint32(within(data, 1, 4))), 5
	case tag <= tagInt64:
		width := [...]int{2, 3, 4, 8}[tag-tagInt16]
		it, head = item{number: signed(within(data, 1, width)), isNumber: true}, 1+width
	default:
		damaged("a listpack has an item of unknown kind")
	}
	it.text, size = within(data, head, length), head+length
	if size < 1<<7 && size < len(data) && int(data[size]) == size {
		return it, size + 1
	}
	var room [5]byte
	back := appendBackLength(room[:0], size)
	if within(data, size, 1)[0] == 0 && size&(size+1) == 0 {
		// Redis 7 gives a byte too many to the sizes that just fill their bytes.
		size, back[0] = size+1, back[0]|0x80
	}
	if string(within(data, size, len(back))) != string(back) {
		damaged("a listpack's item does not end with its size")
	}
	return it, size + len(back)
}
