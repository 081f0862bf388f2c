package abi

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errShort = errors.New("a value is cut short")

// item is a scalar value, or the header of an aggregate.
type item struct {
	tag  byte
	bits uint64 // a number, a boolean, or an aggregate's length
	text []byte
}

// read takes the first item of a message, which a guest wrote and so may hold
// anything.
func (it *item) read(message []byte) (rest []byte, err error) {
	if len(message) == 0 {
		return nil, errShort
	}
	it.tag, rest = message[0], message[1:]
	switch it.tag {
	case tagNull:
		return rest, nil
	case tagBool:
		if len(rest) >= 1 {
			it.bits = uint64(rest[0])
			return rest[1:], nil
		}
	case tagInt, tagDouble:
		if len(rest) >= 8 {
			it.bits = binary.LittleEndian.Uint64(rest)
			return rest[8:], nil
		}
	case tagBulk, tagStatus, tagError, tagBigNumber, tagVerbatim, tagArray, tagMap, tagSet:
		if len(rest) < 4 {
			break
		}
		it.bits, rest = uint64(binary.LittleEndian.Uint32(rest)), rest[4:]
		if it.bits > uint64(len(rest)) {
			break
		}
		if it.tag != tagArray && it.tag != tagMap && it.tag != tagSet {
			it.text, rest = rest[:it.bits:it.bits], rest[it.bits:]
		}
		return rest, nil
	default:
		return nil, fmt.Errorf("0x%02x is not the tag of a value", it.tag)
	}
	return nil, errShort
}

// children returns how many values follow the item as its contents.
func (it *item) children() int {
	switch it.tag {
	case tagArray, tagSet:
		return int(it.bits)
	case tagMap:
		return 2 * int(it.bits)
	}
	return 0
}
