package tenon

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"
	"unsafe"
)

func appendHeader(out []byte, kind Kind, n int) []byte {
	return append(out, byte(kind), byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
}

func appendText[T ~string | ~[]byte](out []byte, kind Kind, text T) []byte {
	return append(appendHeader(out, kind, len(text)), text...)
}

// appendString is appendText for a string. It copies a short one in two
// overlapping moves, which is quicker than a call to copy.
func appendString(out []byte, text string) []byte {
	const short = 16
	n, start := len(text), len(out)
	if n > short || cap(out)-start < headerSize+short {
		return append(appendHeader(out, KindString, n), text...)
	}
	to, from := unsafe.Add(unsafe.Pointer(unsafe.SliceData(out)), start), unsafe.Pointer(unsafe.StringData(text))
	*(*uint64)(to) = uint64(KindString) | uint64(n)<<8
	to = unsafe.Add(to, headerSize)
	switch {
	case n >= 8:
		*(*uint64)(to) = *(*uint64)(from)
		*(*uint64)(unsafe.Add(to, n-8)) = *(*uint64)(unsafe.Add(from, n-8))
	case n >= 4:
		*(*uint32)(to) = *(*uint32)(from)
		*(*uint32)(unsafe.Add(to, n-4)) = *(*uint32)(unsafe.Add(from, n-4))
	case n > 0:
		*(*uint32)(to) = uint32(text[0]) | uint32(text[n>>1])<<8 | uint32(text[n-1])<<16
	}
	return out[:start+headerSize+n]
}

func appendWord(out []byte, kind Kind, bits uint64) []byte {
	if cap(out)-len(out) < wordSize {
		return binary.LittleEndian.AppendUint64(append(out, byte(kind)), bits)
	}
	to := unsafe.Add(unsafe.Pointer(unsafe.SliceData(out)), len(out))
	*(*Kind)(to), *(*uint64)(unsafe.Add(to, 1)) = kind, bits
	return out[:len(out)+wordSize]
}

func appendInt(out []byte, n int64) []byte { return appendWord(out, KindInt, uint64(n)) }

func appendFloat(out []byte, f float64) []byte {
	return appendWord(out, KindFloat, math.Float64bits(f))
}

// appendFloat32 sends 0.1 as 0.1, and not with the digits that widening adds.
func appendFloat32(out []byte, short float32) []byte {
	f, _ := strconv.ParseFloat(strconv.FormatFloat(float64(short), 'g', -1, 32), 64)
	return appendFloat(out, f)
}

// appendUint sends a number too large for an integer as digits of the given kind.
func appendUint(out []byte, n uint64, large Kind) []byte {
	if n > math.MaxInt64 {
		return appendText(out, large, strconv.FormatUint(n, 10))
	}
	return appendInt(out, int64(n))
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// milliseconds rounds up, so that a short wait never becomes none.
func milliseconds(d time.Duration) int64 {
	if d%time.Millisecond > 0 {
		return d.Milliseconds() + 1
	}
	return d.Milliseconds()
}
