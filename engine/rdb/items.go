package rdb

import (
	"encoding/binary"
	"strconv"

	"github.com/tenon-server/tenon/engine/resp"
)

// layout is one of Redis's two ways to pack a run of items into a string.
type layout uint8

const (
	listpack layout = iota
	ziplist
)

// item is a string, or an integer that stands for its decimal spelling.
type item struct {
	text     []byte
	number   int64
	isNumber bool
}

// items reads a listpack or ziplist, and checks it on the way.
type items struct {
	rest     []byte // without the end mark
	layout   layout
	declared int // the count in the header
	count    int
	lastSize int
	digits   []byte // the spellings that text has returned
}

// open starts on data, which must stay as it is while its items are in use.
func (r *items) open(data []byte, layout layout) {
	header := listpackHeaderSize
	if layout == ziplist {
		header = ziplistHeaderSize
	}
	if len(data) <= header || int(binary.LittleEndian.Uint32(data)) != len(data) || data[len(data)-1] != endMark {
		damaged("a listpack or ziplist is not of the size that it states")
	}
	*r = items{
		rest: data[header : len(data)-1], layout: layout, digits: r.digits[:0],
		declared: int(binary.LittleEndian.Uint16(data[header-2:])),
	}
}

// more reports whether an item is left.
func (r *items) more() bool {
	if len(r.rest) == 0 && r.count != r.declared && r.declared != manyItems {
		damaged("a listpack or ziplist does not have the items that it states")
	}
	return len(r.rest) > 0
}

func (r *items) next() (it item) {
	switch {
	case len(r.rest) == 0:
		damaged("a listpack or ziplist lacks an item")
	case r.layout == listpack:
		it, r.lastSize = listpackItem(r.rest)
	default:
		it, r.lastSize = ziplistItem(r.rest, r.lastSize)
	}
	r.rest, r.count = r.rest[r.lastSize:], r.count+1
	return it
}

// text returns the next item as a string, which is valid until the next open.
func (r *items) text() []byte {
	it := r.next()
	if !it.isNumber {
		return it.text
	}
	if len(r.digits) > chunk { // leave the old ones to whoever still has them
		r.digits = make([]byte, 0, 2*chunk)
	}
	start := len(r.digits)
	r.digits = strconv.AppendInt(r.digits, it.number, 10)
	return r.digits[start:]
}

func (r *items) int() int64 {
	it := r.next()
	if !it.isNumber {
		if it.number, it.isNumber = resp.ParseInt(it.text); !it.isNumber {
			damaged("a listpack has text in the place of a number")
		}
	}
	return it.number
}

func (r *items) score() float64 {
	it := r.next()
	if it.isNumber {
		return float64(it.number)
	}
	return parseScore(it.text)
}

// within returns the n bytes of data at an offset, which must be there.
func within(data []byte, at, n int) []byte {
	if uint(n) > uint(len(data)-at) {
		damaged("an item runs past the end of what holds it")
	}
	return data[at : at+n]
}

// signed reads a little-endian integer of one to eight bytes.
func signed(data []byte) int64 {
	n := int64(int8(data[len(data)-1]))
	for i := len(data) - 2; i >= 0; i-- {
		n = n<<8 | int64(data[i])
	}
	return n
}
