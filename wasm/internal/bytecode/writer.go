package bytecode

import (
	"encoding/binary"
	"slices"
)

// AppendU32 appends an unsigned number.
func AppendU32(dst []byte, n uint32) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendSigned appends a signed number.
func AppendSigned(dst []byte, n int64) []byte {
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}

// AppendSized appends data after its length.
func AppendSized[T ~string | ~[]byte](dst []byte, data T) []byte {
	return append(AppendU32(dst, uint32(len(data))), data...)
}

// Vector is a list of encoded entries, as most sections are.
type Vector struct {
	Count uint32
	data  []byte
}

// Add appends an entry and returns its index.
func (v *Vector) Add(entry ...byte) uint32 {
	v.data = append(v.data, entry...)
	v.Count++
	return v.Count - 1
}

// Clone returns a copy, to which entries can be added.
func (v *Vector) Clone() Vector { return Vector{v.Count, slices.Clone(v.data)} }

// Encode returns the entries after their count.
func (v *Vector) Encode() []byte { return append(AppendU32(nil, v.Count), v.data...) }

// Code is a sequence of instructions. Its methods work as append does.
type Code []byte

// Op appends encoded instructions.
func (c Code) Op(bytes ...byte) Code { return append(c, bytes...) }

// With appends an instruction that has one index.
func (c Code) With(op byte, index uint32) Code { return AppendU32(append(c, op), index) }

// I32 appends an i32.const.
func (c Code) I32(n int) Code { return AppendSigned(append(c, OpI32Const), int64(n)) }
