// Package bytecode reads and writes the pieces of WebAssembly 2.0's binary format.
package bytecode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// ErrTruncated is the error for a module that stops short.
var ErrTruncated = errors.New("it ends in the middle of a definition")

// Reader decodes the binary format. The first error sticks, and empties the
// input so that every loop over it ends.
type Reader struct {
	Data []byte // what remains
	err  *error // shared with the readers cut from this one
}

// NewReader returns a Reader of data.
func NewReader(data []byte) *Reader { return &Reader{Data: data, err: new(error)} }

// Part returns a Reader of other data, which fails together with r.
func (r *Reader) Part(data []byte) *Reader { return &Reader{Data: data, err: r.err} }

// Err returns the first error.
func (r *Reader) Err() error { return *r.err }

// More reports whether there is more to read, and no error.
func (r *Reader) More() bool { return len(r.Data) > 0 && *r.err == nil }

func (r *Reader) fail(err error) {
	if *r.err == nil {
		*r.err = err
	}
	r.Data = nil
}

// Failf records an error, unless there is one.
func (r *Reader) Failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

// Finish fails unless everything was read.
func (r *Reader) Finish(what string) {
	if r.More() {
		r.Failf("%s has %d bytes too many", what, len(r.Data))
	}
}

// Bytes reads n bytes.
func (r *Reader) Bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.Data)) {
		r.fail(ErrTruncated)
		return nil
	}
	taken := r.Data[:n]
	r.Data = r.Data[n:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.Bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// U32 reads an unsigned number.
func (r *Reader) U32() uint32 {
	n, size := binary.Uvarint(r.Data)
	switch {
	case size == 0:
		r.fail(ErrTruncated)
	case size < 0 || size > binary.MaxVarintLen32 || n > math.MaxUint32:
		r.Failf("a number does not fit in 32 bits")
	default:
		r.Data = r.Data[size:]
		return uint32(n)
	}
	return 0
}

// Signed reads a signed number of the given width.
func (r *Reader) Signed(bits int) int64 {
	var n int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.Byte()
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			if b&0x40 != 0 {
				n |= -1 << (shift + 7)
			}
			return n
		}
	}
	r.Failf("a number does not fit in %d bits", bits)
	return 0
}

// Count reads the length of a vector. wazero allocates what a length claims, so
// one that the input cannot hold is refused here.
func (r *Reader) Count() uint32 {
	n := r.U32()
	if uint64(n) > uint64(len(r.Data)) {
		r.fail(ErrTruncated)
		return 0
	}
	return n
}

// AtMost reads the length of a vector that has a limit.
func (r *Reader) AtMost(limit uint32, what string) uint32 {
	n := r.Count()
	if n > limit {
		r.Failf("it has %d %s, and the limit is %d", n, what, limit)
		return 0
	}
	return n
}

// Index reads an index into a space of the given size.
func (r *Reader) Index(size uint32, what string) uint32 {
	i := r.U32()
	if i >= size {
		r.Failf("%s %d does not exist", what, i)
		return 0
	}
	return i
}

// Sized reads bytes that follow their length.
func (r *Reader) Sized() []byte { return r.Bytes(r.U32()) }

// Nested returns a reader of the bytes that follow their length.
func (r *Reader) Nested() *Reader { return r.Part(r.Sized()) }

// Since returns what was read after data was the remaining input.
func (r *Reader) Since(data []byte) []byte { return data[:len(data)-len(r.Data)] }

// ValueType reads the type of a value.
func (r *Reader) ValueType() byte {
	t := r.Byte()
	if !IsValueType(t) {
		r.Failf("value type 0x%02x is not in WebAssembly 2.0", t)
	}
	return t
}

// IsValueType reports whether t is the type of a value.
func IsValueType(t byte) bool {
	return TypeV128 <= t && t <= TypeI32 || t == TypeFuncRef || t == TypeExternRef
}
