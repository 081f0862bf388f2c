package sketch

import (
	"encoding/binary"
	"math/bits"
)

// A modest sketch is a dense one in which no register has its top bit set. It takes
// about two billion elements to set one. Until then there are quicker ways to merge
// and to count, with the same results.

// Thirty-two registers fill three words, which then count as one long number. These
// are the top bits of the registers in each.
const (
	blockSize = 3 * 8
	tops0     = 0x08208208_20820820
	tops1     = 0x20820820_82082082
	tops2     = 0x82082082_08208208
)

type block [blockSize]byte

func (d *dense) block(at int) *block { return (*block)(d[at : at+blockSize]) }

func (b *block) words() (w0, w1, w2 uint64) {
	return binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:]), binary.LittleEndian.Uint64(b[16:])
}

// Modest reports whether s is a modest sketch.
func (s Sketch) Modest() bool {
	if !s.Dense() {
		return false
	}
	var any0, any1, any2 uint64
	for d, at := (*dense)(s), HeaderSize; at <= denseSize-blockSize; at += blockSize {
		w0, w1, w2 := d.block(at).words()
		any0, any1, any2 = any0|w0, any1|w1, any2|w2
	}
	return any0&tops0|any1&tops1|any2&tops2 == 0
}

// Room can hold a dense sketch, or a sparse one of any usual size.
type Room [denseSize]byte

// ModestUnion merges modest sketches without unpacking them. The union lies in room,
// and has the cache of header.
func ModestUnion(room *Room, header Header, sketches []Sketch) Sketch {
	union := (*dense)(room)
	copy(union[:], sketches[0])
	copy(union[:], header)
	union[formAt] = formDense
	for _, s := range sketches[1:] {
		union.raiseTo((*dense)(s))
	}
	return union[:]
}

// raiseTo adds to each register of other the lead that d has over it, if any, and
// puts the sums in d. Both must be modest.
func (d *dense) raiseTo(other *dense) {
	for at := HeaderSize; at <= denseSize-blockSize; at += blockSize {
		mine := d.block(at)
		m0, m1, m2 := mine.words()
		o0, o1, o2 := other.block(at).words()
		// A register keeps its top bit through the subtraction unless it is behind.
		lead0, borrow := bits.Sub64(m0|tops0, o0, 0)
		lead1, borrow := bits.Sub64(m1|tops1, o1, borrow)
		lead2, _ := bits.Sub64(m2|tops2, o2, borrow)
		kept0, kept1, kept2 := lead0&tops0, lead1&tops1, lead2&tops2
		if kept0|kept1|kept2 == tops0|tops1|tops2 { // the three masks have no bit in common
			continue
		}
		// Each of those bits becomes a mask of the five below it.
		mask0, borrow := bits.Sub64(kept0, kept0>>5|kept1<<59, 0)
		mask1, borrow := bits.Sub64(kept1, kept1>>5|kept2<<59, borrow)
		mask2, _ := bits.Sub64(kept2, kept2>>5, borrow)
		m0, carry := bits.Add64(o0, lead0&mask0, 0)
		m1, carry = bits.Add64(o1, lead1&mask1, carry)
		m2, _ = bits.Add64(o2, lead2&mask2, carry)
		binary.LittleEndian.PutUint64(mine[:], m0)
		binary.LittleEndian.PutUint64(mine[8:], m1)
		binary.LittleEndian.PutUint64(mine[16:], m2)
	}
}

// A register's weight is its share of the estimate's sum, in units of 2^-weightBits,
// or, if it is zero, one in a count above that sum. Neither part can overflow.
const (
	weightBits = 32
	zerosShift = 48
)

// pairWeights holds the weight of each two modest registers.
var pairWeights = func() (weights [1 << (2 * registerBits)]uint64) {
	weight := func(rank int) uint64 {
		if rank == 0 {
			return 1 << zerosShift
		}
		return 1 << weightBits >> rank
	}
	for pair := range weights {
		weights[pair] = weight(pair&registerMask) + weight(pair>>registerBits)
	}
	return weights
}()

// countModest is Count. The sum has too few bits for the histogram's way to round it.
func (d *dense) countModest() int64 {
	const pair = uint64(len(pairWeights) - 1)
	var total uint64
	for w, at := &pairWeights, HeaderSize; at <= denseSize-blockSize; at += blockSize {
		w0, w1, w2 := d.block(at).words()
		total += w[w0&pair] + w[w0>>12&pair] + w[w0>>24&pair] + w[w0>>36&pair] + w[w0>>48&pair] + w[(w0>>60|w1<<4)&pair]
		total += w[w1>>8&pair] + w[w1>>20&pair] + w[w1>>32&pair] + w[w1>>44&pair] + w[(w1>>56|w2<<8)&pair]
		total += w[w2>>4&pair] + w[w2>>16&pair] + w[w2>>28&pair] + w[w2>>40&pair] + w[w2>>52]
	}
	return estimate(float64(total%(1<<zerosShift))/(1<<weightBits), int32(total>>zerosShift))
}
