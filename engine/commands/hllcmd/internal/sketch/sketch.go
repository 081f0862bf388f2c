// Package sketch is HyperLogLog in the string format of Redis, so that both give
// the same counts and store the same bytes.
//
// A sketch is a header and 16,384 registers, in a sparse or a dense form. The
// header is "HYLL", a byte for the form, three unused bytes, and the last count in
// eight bytes, little-endian, whose top bit is set once it is stale.
//
// Anyone can write any string to a key, so nothing here trusts its input.
package sketch

import (
	"encoding/binary"

	"github.com/tenon-server/tenon/engine/resp"
)

// The errors for a string that is not a sketch, and for one whose registers are damaged.
const (
	ErrNotSketch resp.Error = "WRONGTYPE Key is not a valid HyperLogLog string value."
	ErrCorrupt   resp.Error = "INVALIDOBJ Corrupted HLL object detected"
)

// The layout.
const (
	indexBits = 14
	// RegisterCount is the number of registers.
	RegisterCount = 1 << indexBits

	magic   = "HYLL"
	formAt  = 4
	cacheAt = 8
	// HeaderSize is the length of the header.
	HeaderSize = 16

	formDense  = 0
	formSparse = 1
	staleBit   = 1 << 63
)

// Header is the first HeaderSize bytes of a sketch.
type Header []byte

// Cached returns the last count, unless it is stale.
func (h Header) Cached() (count int64, fresh bool) {
	word := binary.LittleEndian.Uint64(h[cacheAt:])
	return int64(word), word&staleBit == 0
}

// Cache remembers a count.
func (h Header) Cache(count int64) { binary.LittleEndian.PutUint64(h[cacheAt:], uint64(count)) }

// MarkStale forgets the count. It must follow any change to the registers.
func (h Header) MarkStale() {
	binary.LittleEndian.PutUint64(h[cacheAt:], binary.LittleEndian.Uint64(h[cacheAt:])|staleBit)
}

// Sketch is a string with a sound header. If it is dense, its length is right too.
type Sketch []byte

// Empty is a new sketch. It must not be changed.
var Empty = Sketch(run{length: RegisterCount}.append([]byte(magic + "\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00")))

// Open checks that data is a sketch, in constant time.
func Open(data []byte) (Sketch, error) {
	if len(data) < HeaderSize || string(data[:len(magic)]) != magic ||
		data[formAt] != formSparse && (data[formAt] != formDense || len(data) != denseSize) {
		return nil, ErrNotSketch
	}
	return data, nil
}

// Header returns the sketch's header.
func (s Sketch) Header() Header { return Header(s[:HeaderSize]) }

// Dense reports whether the sketch is in its dense form.
func (s Sketch) Dense() bool { return s[formAt] == formDense }

// Count estimates the number of distinct elements.
func (s Sketch) Count() (int64, error) {
	if s.Modest() {
		return (*dense)(s).countModest(), nil
	}
	if s.Dense() {
		registers := new(Registers)
		registers.mergeDense((*dense)(s))
		return registers.Count(), nil
	}
	var h histogram
	if err := s.eachRun(func(_ int, r run) { h[r.value] += int32(r.length) }); err != nil {
		return 0, err
	}
	return h.estimate(), nil
}

// Raise raises a register of s in place, and returns the sketch, which may have
// moved. A sparse one turns dense rather than grow past maxSparse bytes.
func (s Sketch) Raise(v Vote, maxSparse int) (_ Sketch, raised bool, err error) {
	if !s.Dense() {
		at, err := s.locate(v.Register, beginning)
		if err != nil || at.value >= v.Rank {
			return s, false, err
		}
		if s, raised = s.split(at, v, maxSparse); raised {
			return s, true, nil
		}
		if s, err = s.toDense(); err != nil {
			return nil, false, err
		}
	}
	if raised = s.Needs(v); raised {
		offset, n := v.Place()
		v.Write(s[offset : offset+n])
	}
	return s, raised, nil
}

func (s Sketch) toDense() (Sketch, error) {
	var registers Registers
	if err := registers.Merge(s); err != nil {
		return nil, err
	}
	return registers.Dense(s.Header()), nil
}

// Registers is a sketch unpacked, a byte to a register. The zero value is empty.
type Registers [RegisterCount]uint8

// Merge raises each register to its value in s, making r the union of both.
func (r *Registers) Merge(s Sketch) error {
	if s.Dense() {
		r.mergeDense((*dense)(s))
		return nil
	}
	return s.eachRun(func(first int, run run) {
		for i := first; run.value > 0 && i < first+run.length; i++ {
			r[i] = max(r[i], run.value)
		}
	})
}

// Count estimates the number of distinct elements.
func (r *Registers) Count() int64 {
	var h histogram
	h.addRegisters(r)
	return h.estimate()
}
