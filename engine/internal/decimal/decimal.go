// Package decimal reads, adds and spells everyday numbers as C's long double would,
// without the cost of math/big.
package decimal

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// Fixed is a number with at most 64 significant bits, whose size is kept in 128 bits
// with the point at a fixed place. The zero value is zero.
type Fixed struct {
	high, low uint64
	negative  bool
}

const (
	// highFraction is how many bits of high lie after the point, as all of low does.
	highFraction = 22
	fractionMask = 1<<highFraction - 1
	// With no more digits than these, neither part of a number or a sum overflows.
	maxWholeDigits    = 12
	maxFractionDigits = 19
)

// Parse reads digits, perhaps with a minus sign and a point. It reports false for any
// other text, and for a number that is too long or too small to be rounded rightly.
func Parse(text []byte) (f Fixed, ok bool) {
	text, f.negative = bytes.CutPrefix(text, []byte("-"))
	before, after, _ := bytes.Cut(text, []byte("."))
	whole, _, wholeOK := parseDigits(before, maxWholeDigits)
	fraction, scale, fractionOK := parseDigits(after, maxFractionDigits)
	if len(before) == 0 || !wholeOK || !fractionOK {
		return f, false
	}
	var rest uint64
	f.high, rest = bits.Div64(fraction>>(64-highFraction), fraction<<highFraction, scale)
	f.low, rest = bits.Div64(rest, 0, scale)
	if f.high |= whole << highFraction; rest != 0 {
		f.low |= 1 // it breaks a tie, provided that two bits or more are rounded off
	}
	return f.rounded(), rest == 0 || f.high >= 2
}

// parseDigits also returns the power of ten for their count.
func parseDigits(digits []byte, most int) (n, scale uint64, ok bool) {
	scale = 1
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, 0, false
		}
		n, scale = n*10+uint64(c-'0'), scale*10
	}
	return n, scale, len(digits) <= most
}

// FromFloat converts a number of a size that Parse takes, whose fraction fits in 64 bits.
func FromFloat(x float64) Fixed {
	whole, rest := math.Modf(math.Abs(x))
	fraction := uint64(rest * (1 << 64))
	return Fixed{uint64(whole)<<highFraction | fraction>>(64-highFraction), fraction << highFraction, x < 0}
}

// rounded keeps 64 significant bits. A tie goes to the even number.
func (f Fixed) rounded() Fixed {
	if excess := bits.Len64(f.high); excess > 0 {
		low, carry := bits.Add64(f.low, 1<<(excess-1)-1+f.low>>excess&1, 0)
		f.high, f.low = f.high+carry, low>>excess<<excess
	}
	return f
}

// Plus returns the rounded sum of two numbers that were parsed.
func (f Fixed) Plus(g Fixed) Fixed {
	if f.high < g.high || f.high == g.high && f.low < g.low {
		f, g = g, f
	}
	var carry uint64
	if f.negative == g.negative {
		f.low, carry = bits.Add64(f.low, g.low, 0)
		f.high += g.high + carry
	} else {
		f.low, carry = bits.Sub64(f.low, g.low, 0)
		f.high -= g.high + carry
	}
	return f.rounded()
}

// Append spells f to 17 decimals, with no zeros at their end, and no minus zero.
func (f Fixed) Append(dst []byte) []byte {
	const scale, half = 1e17, 1 << (highFraction - 1)
	carried, lowest := bits.Mul64(f.low, scale)
	top, middle := bits.Mul64(f.high&fractionMask, scale)
	middle, carry := bits.Add64(middle, carried, 0)
	whole, decimals := f.high>>highFraction, (top+carry)<<(64-highFraction)|middle>>highFraction
	if rest := middle & fractionMask; rest > half || rest == half && (lowest > 0 || decimals%2 == 1) {
		decimals++
	}
	if f.negative && whole+decimals > 0 {
		dst = append(dst, '-')
	}
	dst = AppendScaled(dst, whole+decimals/scale, decimals%scale, scale)
	return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
}

// AppendScaled spells whole + decimals/scale, where scale is a power of ten.
func AppendScaled(dst []byte, whole, decimals, scale uint64) []byte {
	dst = strconv.AppendUint(dst, whole, 10)
	point := len(dst)
	dst = strconv.AppendUint(dst, scale+decimals, 10)
	dst[point] = '.' // in the place of the 1 that kept the leading zeros
	return dst
}
