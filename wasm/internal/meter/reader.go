package meter

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// ErrTruncated is the error for a module that stops short.
var ErrTruncated = errors.New("it ends in the middle of a definition")

// reader decodes the binary format. The first error sticks, and empties the
// input so that every loop over it ends.
type reader struct {
	data []byte
	err  *error // shared with the readers cut from this one
}

func (r *reader) more() bool { return len(r.data) > 0 && *r.err == nil }

func (r *reader) fail(err error) {
	if *r.err == nil {
		*r.err = err
	}
	r.data = nil
}

func (r *reader) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

// finish fails unless everything was read.
func (r *reader) finish(what string) {
	if r.more() {
		r.failf("%s has %d bytes too many", what, len(r.data))
	}
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.fail(ErrTruncated)
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) u32() uint32 {
	n, size := binary.Uvarint(r.data)
	switch {
	case size == 0:
		r.fail(ErrTruncated)
	case size < 0 || size > binary.MaxVarintLen32 || n > math.MaxUint32:
		r.failf("a number does not fit in 32 bits")
	default:
		r.data = r.data[size:]
		return uint32(n)
	}
	return 0
}

// signed reads a signed number of the given width.
func (r *reader) signed(bits int) int64 {
	var n int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.byte()
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			if b&0x40 != 0 {
				n |= -1 << (shift + 7)
			}
			return n
		}
	}
	r.failf("a number does not fit in %d bits", bits)
	return 0
}

// count reads the length of a vector. wazero allocates what a length claims, so
// one that the input cannot hold is refused here.
func (r *reader) count() uint32 {
	n := r.u32()
	if uint64(n) > uint64(len(r.data)) {
		r.fail(ErrTruncated)
		return 0
	}
	return n
}

// atMost reads the length of a vector that has a limit.
func (r *reader) atMost(limit uint32, what string) uint32 {
	n := r.count()
	if n > limit {
		r.failf("it has %d %s, and the limit is %d", n, what, limit)
		return 0
	}
	return n
}

// index reads an index into a space of the given size. One past the end would
// reach what the meter adds there.
func (r *reader) index(size uint32, what string) uint32 {
	i := r.u32()
	if i >= size {
		r.failf("%s %d does not exist", what, i)
		return 0
	}
	return i
}

// sized reads bytes that follow their length.
func (r *reader) sized() []byte { return r.bytes(r.u32()) }

// nested returns a reader of the bytes that follow their length.
func (r *reader) nested() *reader { return &reader{data: r.sized(), err: r.err} }

// since returns what was read after data was the remaining input.
func (r *reader) since(data []byte) []byte { return data[:len(data)-len(r.data)] }

func (r *reader) valueType() byte {
	t := r.byte()
	if !isValueType(t) {
		r.failf("value type 0x%02x is not in WebAssembly 2.0", t)
	}
	return t
}

func isValueType(t byte) bool {
	return typeV128 <= t && t <= typeI32 || t == typeFuncRef || t == typeExternRef
}

func appendU32(dst []byte, n uint32) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendSigned(dst []byte, n int64) []byte {
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}

func appendSized[T ~string | ~[]byte](dst []byte, data T) []byte {
	return append(appendU32(dst, uint32(len(data))), data...)
}

// vector is a list of encoded entries, as most sections are.
type vector struct {
	count uint32
	data  []byte
}

// add appends an entry and returns its index.
func (v *vector) add(entry ...byte) uint32 {
	v.data = append(v.data, entry...)
	v.count++
	return v.count - 1
}

func (v *vector) encode() []byte { return append(appendU32(nil, v.count), v.data...) }
