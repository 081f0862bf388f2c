package sketch

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// rankBits is what is left of a hash once it has chosen a register.
const rankBits = 64 - indexBits

// Vote is an element's effect: its register must be at least its rank.
type Vote struct {
	Register int
	Rank     uint8
}

// VoteOf hashes an element.
func VoteOf(element []byte) Vote {
	hash := murmur64A(element)
	return Vote{int(hash % RegisterCount), uint8(1 + min(bits.TrailingZeros64(hash>>indexBits), rankBits))}
}

// murmur64A is Austin Appleby's MurmurHash64A, with the seed that Redis uses.
func murmur64A(data []byte) uint64 {
	const seed, multiplier, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	stir := func(x uint64) uint64 { return x ^ x>>shift }
	hash := seed ^ uint64(len(data))*multiplier
	for ; len(data) >= 8; data = data[8:] {
		hash = (hash ^ stir(binary.LittleEndian.Uint64(data)*multiplier)*multiplier) * multiplier
	}
	if len(data) > 0 {
		var tail [8]byte
		copy(tail[:], data)
		hash = (hash ^ binary.LittleEndian.Uint64(tail[:])) * multiplier
	}
	return stir(stir(hash) * multiplier)
}

// histogram counts the registers that have each value.
type histogram [registerMask + 1]int32

// tally counts registers eight at a time. Neighbours are often equal, so each of
// the eight has counters of its own, and none waits for another's increment.
type tally [8][registerMask + 1]uint16

func (t *tally) add(octet uint64) {
	t[0][octet&registerMask]++
	t[1][octet>>8&registerMask]++
	t[2][octet>>16&registerMask]++
	t[3][octet>>24&registerMask]++
	t[4][octet>>32&registerMask]++
	t[5][octet>>40&registerMask]++
	t[6][octet>>48&registerMask]++
	t[7][octet>>56&registerMask]++
}

func (h *histogram) addTally(t *tally) {
	for i := range t {
		for value, n := range t[i] {
			h[value] += int32(n)
		}
	}
}

func (h *histogram) addDense(d *dense) {
	var t tally
	for i := range RegisterCount / 8 {
		t.add(d.octet(i))
	}
	h.addTally(&t)
}

func (h *histogram) addRegisters(r *Registers) {
	var t tally
	for i := 0; i < RegisterCount; i += 8 {
		if octet := binary.LittleEndian.Uint64(r[i:]); octet == 0 {
			h[0] += 8
		} else {
			t.add(octet)
		}
	}
	h.addTally(&t)
}

// estimate is the improved estimator of Otmar Ertl's "New cardinality estimation
// algorithms for HyperLogLog sketches". The conversions of products keep the
// compiler from fusing them with sums, which would round differently.
func (h *histogram) estimate() int64 {
	const m, alpha = RegisterCount, 0.5 / math.Ln2
	z := m * tau(1-float64(h[rankBits+1])/m)
	for rank := rankBits; rank > 0; rank-- {
		z = (z + float64(h[rank])) / 2
	}
	z += float64(m * sigma(float64(h[0])/m))
	if count := math.Round(alpha * m * m / z); count < math.MaxInt64 {
		return int64(count)
	}
	return math.MaxInt64 // only forged registers get here
}

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	sum := x
	for weight := 1.0; ; weight *= 2 {
		x *= x
		next := sum + float64(x*weight)
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau corrects for the share 1-x of registers that can rise no further.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	sum := 1 - x
	for weight := 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}
