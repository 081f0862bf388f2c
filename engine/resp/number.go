package resp

import (
	"bytes"
	"math"
	"strconv"
)

// MaxFloatLen is enough room for any output of AppendFloat.
const MaxFloatLen = 32

// ParseInt reads an integer as Redis does: only the canonical spelling, with no
// plus sign, space or leading zero.
func ParseInt(text []byte) (int64, bool) {
	digits := text
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		digits = text[1:]
	}
	if len(digits) == 0 || len(digits) > 19 || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	var n uint64 // 19 digits cannot overflow it
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	if negative {
		return -int64(n), n <= 1<<63
	}
	return int64(n), n <= math.MaxInt64
}

// ParseFloat reads a float as Redis does: what C's strtod accepts, hexadecimal
// and infinities included, but not NaN, spaces or a value out of range.
func ParseFloat(text []byte) (float64, bool) {
	if n, ok := ParseInt(text); ok {
		return float64(n), true
	}
	mantissa, exponentMarks := text, "eE"
	if bytes.ContainsAny(text, "xX_") {
		if bytes.IndexByte(text, '_') >= 0 {
			return 0, false
		}
		exponentMarks = "pP"
		if !bytes.ContainsAny(text, exponentMarks) {
			text = append(text[:len(text):len(text)], "p0"...) // Go requires the exponent
		}
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil || math.IsNaN(f) {
		return 0, false
	}
	if f == 0 {
		if i := bytes.IndexAny(mantissa, exponentMarks); i >= 0 {
			mantissa = mantissa[:i]
		}
		underflowed := len(bytes.Trim(mantissa, "+-0.xX")) > 0
		return f, !underflowed
	}
	return f, true
}

// AppendFloat appends f as Redis 7.2 writes a double: the shortest digits that
// read back as f, with an exponent only for very large or small values.
func AppendFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case f != 0 && size <= 1<<62 && f == math.Trunc(f):
		return strconv.AppendInt(dst, int64(f), 10)
	case f == 0 || 1e-3 <= size && size < 1e4:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}

	var scratch [MaxFloatLen]byte
	mantissa, exponentText, _ := bytes.Cut(strconv.AppendFloat(scratch[:0], f, 'e', -1, 64), []byte("e"))
	exponent, _ := strconv.Atoi(string(exponentText))
	digits := max(1, len(bytes.TrimPrefix(mantissa, []byte("-")))-len("."))
	// Zeros to add on the right, or, if negative, digits after the point.
	if shift := exponent - digits + 1; -7 < shift && shift <= 7 {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	dst = append(append(dst, mantissa...), 'e', exponentText[0])
	return append(dst, bytes.TrimLeft(exponentText[1:], "0")...)
}
