package tenon

import (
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

func appendString(out []byte, text string) []byte {
	return append(appendHeader(out, KindString, len(text)), text...)
}

func appendWord(out []byte, kind Kind, bits uint64) []byte {
	out = append(out, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	putWord(unsafe.Pointer(&out[len(out)-wordSize]), kind, bits)
	return out
}

// putWord stores a kind and a number. Compiled to WebAssembly, encoding/binary would
// store the number a byte at a time.
//
//go:nosplit
func putWord(to unsafe.Pointer, kind Kind, bits uint64) {
	*(*Kind)(to), *(*uint64)(unsafe.Add(to, 1)) = kind, bits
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
