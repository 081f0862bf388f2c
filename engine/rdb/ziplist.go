package rdb

import "encoding/binary"

// A ziplist, which Redis used before 7.0, is its size and the offset of its last
// item in four bytes each, its count in two, the items, and endMark. An item is the
// size of the one before it, a tag, and perhaps more bytes.
const (
	ziplistHeaderSize = 10
	zipLongSize       = 0xfe // the previous item's size follows in four bytes
)

// The tags. The first two keep their low bits for the length.
const (
	zipString14 = 0x40
	zipString32 = 0x80
	zipInt16    = 0xc0
	zipInt32    = 0xd0
	zipInt64    = 0xe0
	zipInt24    = 0xf0
	zipZero     = 0xf1 // and so on, up to twelve
	zipInt8     = 0xfe
)

var zipWidths = [256]uint8{zipInt8: 1, zipInt16: 2, zipInt24: 3, zipInt32: 4, zipInt64: 8}

// ziplistItem reads the item at the start of data, and returns its size.
func ziplistItem(data []byte, previousSize int) (it item, size int) {
	previous, at := int(data[0]), 1
	if previous == zipLongSize {
		previous, at = int(binary.LittleEndian.Uint32(within(data, 1, 4))), 5
	}
	if previous != previousSize || data[0] == endMark {
		damaged("a ziplist's item does not start with the size of the one before")
	}
	head, length := 1, 0
	switch tag := within(data, at, 1)[0]; {
	case tag < zipString14:
		length = int(tag)
	case tag < zipString32:
		length, head = int(binary.BigEndian.Uint16(within(data, at, 2))&(1<<14-1)), 2
	case tag < zipInt16:
		length, head = int(binary.BigEndian.Uint32(within(data, at+1, 4))), 5
	case zipZero <= tag && tag < zipInt8:
		it = item{number: int64(tag - zipZero), isNumber: true}
	case zipWidths[tag] != 0:
		width := int(zipWidths[tag])
		it, head = item{number: signed(within(data, at+1, width)), isNumber: true}, 1+width
	default:
		damaged("a ziplist has an item of unknown kind")
	}
	it.text = within(data, at+head, length)
	return it, at + head + length
}
