package rdb

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strconv"
)

// input reads the numbers and strings of the format. The bytes that it returns are
// valid until the next read.
type input struct {
	// window is all of a payload, or what source has buffered. Its first at bytes
	// have been read, but not yet discarded from source.
	window []byte
	at     int
	source *bufio.Reader // nil for a payload
	before int64         // the bytes before window
	size   int64         // of the whole input, or -1
	sum    uint64        // of the bytes before window

	maxString int
	// allowance is how many more bytes may come out of compressed strings.
	allowance int64
	spelled   []byte // the last string that was not stored as it is
}

func (in *input) offset() int64 { return in.before + int64(in.at) }

// left returns how many bytes are known to remain.
func (in *input) left() int64 {
	if in.size < 0 {
		return int64(len(in.window) - in.at)
	}
	return in.size - in.offset()
}

// release checksums what has been read, and hands the rest back to the source.
func (in *input) release() {
	in.sum = checksum(in.sum, in.window[:in.at])
	_, _ = in.source.Discard(in.at) // they are buffered, so this cannot fail
	in.before, in.window, in.at = in.offset(), nil, 0
}

// refill makes the window hold at least n bytes, waiting for no more than that.
func (in *input) refill(n int) {
	if in.source == nil {
		fail(io.ErrUnexpectedEOF)
	}
	in.release()
	if _, err := in.source.Peek(n); err != nil {
		fail(err)
	}
	in.window, _ = in.source.Peek(in.source.Buffered())
}

func (in *input) byte() byte {
	if in.at == len(in.window) {
		in.refill(1)
	}
	in.at++
	return in.window[in.at-1]
}

// fixed reads up to 16 bytes, which is the least that a bufio.Reader holds.
func (in *input) fixed(n int) []byte {
	if n > len(in.window)-in.at {
		in.refill(n)
	}
	in.at += n
	return in.window[in.at-n : in.at]
}

// bytes reads n bytes. If they are fresh, they are the caller's to keep.
func (in *input) bytes(n uint64) (data []byte, fresh bool) {
	switch {
	case n <= uint64(len(in.window)-in.at):
	case in.size >= 0 && n > uint64(max(0, in.left())):
		fail(io.ErrUnexpectedEOF)
	case n > uint64(in.source.Size()):
		return in.longBytes(in.checkSize(n)), true
	}
	return in.fixed(int(n)), false
}

// longBytes reads more than the window can hold. Unless the input is known to be
// that long, it makes room only as the bytes come.
func (in *input) longBytes(n int) (data []byte) {
	in.release()
	for len(data) < n {
		room := n
		if in.size < 0 {
			room = min(n, max(chunk, 2*len(data)))
		}
		grown := make([]byte, room)
		got, err := io.ReadFull(in.source, grown[copy(grown, data):])
		if in.before += int64(got); err != nil {
			fail(err)
		}
		data = grown
	}
	in.sum = checksum(in.sum, data)
	return data
}

func (in *input) checkSize(n uint64) int {
	if n > uint64(in.maxString) {
		unsupported("a string of %d bytes, where the limit is %d", n, in.maxString)
	}
	return int(n)
}

func (in *input) millis() int64 { return int64(binary.LittleEndian.Uint64(in.fixed(8))) }

func (in *input) float() float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(in.fixed(8)))
}

func (in *input) length() uint64 { return in.lengthFrom(in.byte()) }

func (in *input) lengthFrom(first byte) uint64 {
	switch {
	case first < length14:
		return uint64(first)
	case first < length32:
		return uint64(first&^length14)<<8 | uint64(in.byte())
	case first == length32:
		return uint64(binary.BigEndian.Uint32(in.fixed(4)))
	case first != length64:
		damaged("a length is of unknown kind")
	}
	return binary.BigEndian.Uint64(in.fixed(8))
}

func (in *input) string() []byte {
	text, _ := in.freshString()
	return text
}

// freshString reads a string, and reports whether it is the caller's to keep.
func (in *input) freshString() (text []byte, fresh bool) {
	switch first := in.byte(); first {
	case stringInt8, stringInt16, stringInt32:
		in.spelled = strconv.AppendInt(in.spelled[:0], signed(in.fixed(1<<(first-stringInt8))), 10)
		return in.spelled, false
	case stringLZF:
		return in.compressed()
	default:
		return in.bytes(in.lengthFrom(first))
	}
}

func (in *input) compressed() (text []byte, fresh bool) {
	const wrongSize = "a compressed string does not expand to the size that it states"
	stored, size := in.length(), in.length()
	src, _ := in.bytes(stored)
	if fresh = size > chunk; fresh && size != uint64(lzfSize(src)) {
		damaged(wrongSize)
	}
	if in.allowance -= int64(in.checkSize(size)); in.allowance < 0 {
		unsupported("a payload that expands to more than proto-max-bulk-len")
	}
	if fresh {
		text = make([]byte, size)
	} else {
		in.spelled = slices.Grow(in.spelled[:0], int(size))
		text = in.spelled[:size]
	}
	if !lzfExpand(text, src) {
		damaged(wrongSize)
	}
	return text, fresh
}
