package sketch

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// The sparse form is a list of runs of equal registers, each one of:
//
//	00llllll            1 to 64 zeros
//	01llllll llllllll   1 to 16,384 zeros
//	1vvvvvll            1 to 4 of a value from 1 to 32
const (
	longZerosBit  = 0x40
	valueBit      = 0x80
	maxShortZeros = 64
	maxValueRun   = 4
	maxRunValue   = 32
)

// CheckSize refuses a sparse sketch that has more runs than there are registers.
func (s Sketch) CheckSize() error {
	if len(s) > HeaderSize+2*RegisterCount {
		return ErrCorrupt
	}
	return nil
}

type run struct {
	value  uint8
	length int
}

// runAt decodes the run at an offset, and returns the offset of the next. That is
// past the end if the run is cut short.
func (s Sketch) runAt(offset int) (r run, next int) {
	switch b := s[offset]; {
	case b&(valueBit|longZerosBit) != longZerosBit:
		return run{byteRuns[b].value, int(byteRuns[b].length)}, offset + 1
	case offset+1 < len(s):
		return run{length: int(b&^longZerosBit)<<8 + int(s[offset+1]) + 1}, offset + 2
	default:
		return run{}, offset + 2
	}
}

// byteRuns decodes the runs of one byte. Zeros and values alternate at random, so
// a branch between them would be mispredicted half of the time.
var byteRuns = func() (runs [256]struct{ value, length uint8 }) {
	for b := range uint8(maxShortZeros) {
		runs[b].length = b + 1
	}
	for b := range uint8(valueBit) {
		runs[valueBit|b].value, runs[valueBit|b].length = b>>2+1, b&3+1
	}
	return runs
}()

// append encodes the run, unless it is empty.
func (r run) append(dst []byte) []byte {
	switch n := r.length - 1; {
	case r.length == 0:
		return dst
	case r.value > 0:
		return append(dst, valueBit|(r.value-1)<<2|byte(n))
	case r.length <= maxShortZeros:
		return append(dst, byte(n))
	default:
		return append(dst, longZerosBit|byte(n>>8), byte(n))
	}
}

// eachRun visits the runs with their first registers. They must cover the
// registers exactly.
func (s Sketch) eachRun(visit func(first int, r run)) error {
	first, offset := 0, HeaderSize
	for offset < len(s) {
		var r run
		if r, offset = s.runAt(offset); first+r.length > RegisterCount {
			return ErrCorrupt
		}
		visit(first, r)
		first += r.length
	}
	if first != RegisterCount || offset != len(s) {
		return ErrCorrupt
	}
	return nil
}

// Describe spells out the runs of a sparse sketch, even if they do not add up.
func (s Sketch) Describe() string {
	var words []string
	for offset := HeaderSize; offset < len(s); {
		var r run
		switch r, offset = s.runAt(offset); {
		case r.value > 0:
			words = append(words, fmt.Sprintf("v:%d,%d", r.value, r.length))
		case r.length <= maxShortZeros:
			words = append(words, fmt.Sprintf("z:%d", r.length))
		default:
			words = append(words, fmt.Sprintf("Z:%d", r.length))
		}
	}
	return strings.Join(words, " ")
}

// spot is the run that holds a register.
type spot struct {
	run
	first        int // its first register
	offset, next int
	previous     int // the offset of the run before, or its own if it is the first
}

// beginning is where a search starts, unless a nearer spot is known.
var beginning = spot{offset: HeaderSize, previous: HeaderSize}

// locate finds a register, which must not lie before from.
func (s Sketch) locate(register int, from spot) (spot, error) {
	first, previous := from.first, from.previous
	for offset := from.offset; offset < len(s); {
		r, next := s.runAt(offset)
		if register < first+r.length {
			return spot{r, first, offset, next, previous}, nil
		}
		first, previous, offset = first+r.length, offset, next
	}
	return spot{}, ErrCorrupt
}

// split raises a register by splitting its run around it. It returns false, having
// changed nothing, if that needs the dense form.
func (s Sketch) split(at spot, v Vote, maxSparse int) (Sketch, bool) {
	if v.Rank > maxRunValue {
		return s, false
	}
	const longestSplit = 5
	before := v.Register - at.first
	split := run{at.value, before}.append(make([]byte, 0, longestSplit))
	split = run{v.Rank, 1}.append(split)
	split = run{at.value, at.length - before - 1}.append(split)
	if growth := len(split) - (at.next - at.offset); growth > 0 && len(s)+growth > maxSparse {
		return s, false
	}
	return slices.Replace(s, at.offset, at.next, split...).coalesce(at.previous), true
}

// Sparse returns a copy of s raised to the registers, into which s must have been
// merged. The copy turns dense rather than grow past maxSparse bytes.
func (r *Registers) Sparse(s Sketch, maxSparse int) Sketch {
	s = slices.Clone(s)
	// A split leaves the start of the previous run in place, so the next search can
	// begin there, and the whole takes one pass.
	from := beginning
	for register := r.nextSet(0); register < RegisterCount; register = r.nextSet(register + 1) {
		rank := r[register]
		at, _ := s.locate(register, from)
		if before, _ := s.runAt(at.previous); at.previous < at.offset {
			from, _ = s.locate(at.first-before.length, from)
		}
		if at.value >= rank {
			continue
		}
		var fits bool
		if s, fits = s.split(at, Vote{register, rank}, maxSparse); !fits {
			return r.Dense(s.Header())
		}
	}
	return s
}

// nextSet returns the first register from i on that is not zero, or RegisterCount.
func (r *Registers) nextSet(i int) int {
	for ; i+8 <= RegisterCount; i += 8 {
		if octet := binary.LittleEndian.Uint64(r[i:]); octet != 0 {
			return i + bits.TrailingZeros64(octet)/8
		}
	}
	for i < RegisterCount && r[i] == 0 {
		i++
	}
	return i
}

// coalesce joins neighbouring runs of one value. It looks exactly as far as Redis
// does, because the result is not the shortest, and the bytes must agree.
func (s Sketch) coalesce(offset int) Sketch {
	const steps = 5
	for step := 0; step < steps && offset+1 < len(s); step++ {
		r, next := s.runAt(offset)
		if r.value > 0 {
			if other, _ := s.runAt(next); other.value == r.value && r.length+other.length <= maxValueRun {
				s = append(run{r.value, r.length + other.length}.append(s[:offset]), s[next+1:]...)
				continue
			}
		}
		offset = next
	}
	return s
}
