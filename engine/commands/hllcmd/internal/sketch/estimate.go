package sketch

import (
	"encoding/binary"
	"math"
)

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

func (h *histogram) addRegisters(r *Registers) {
	var t tally
	for i := 0; i < RegisterCount; i += 8 {
		if octet := binary.LittleEndian.Uint64(r[i:]); octet == 0 {
			h[0] += 8
		} else {
			t.add(octet)
		}
	}
	for i := range t {
		for value, n := range t[i] {
			h[value] += int32(n)
		}
	}
}

func (h *histogram) estimate() int64 {
	sum := RegisterCount * tau(1-float64(h[rankBits+1])/RegisterCount)
	for rank := rankBits; rank > 0; rank-- {
		sum = (sum + float64(h[rank])) / 2
	}
	return estimate(sum, h[0])
}

// estimate is the improved estimator of Otmar Ertl's "New cardinality estimation
// algorithms for HyperLogLog sketches", given the sum of 2^-rank over the registers
// that are not zero. The conversions of products keep the compiler from fusing them
// with sums, which would round differently.
func estimate(sum float64, zeros int32) int64 {
	const m, alpha = RegisterCount, 0.5 / math.Ln2
	z := sum + float64(m*sigma(float64(zeros)/m))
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
