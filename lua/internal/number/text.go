// Package number gives floats the behaviour that Lua gets from the C library:
// strtod's grammar, printf's spelling, and accurate powers and logarithms.
package number

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// Digits is the precision with which Lua turns a number into a string.
const Digits = 14

// NaN is C's NAN, whose sign bit is clear. The sign shows when a NaN is printed.
var NaN = math.Float64frombits(0x7ff8 << 48)

const spaces = " \t\n\v\f\r"

// Parse converts a string to a number as Lua does: what strtod reads, with
// spaces around it, up to the first zero byte.
func Parse(text string) (float64, bool) {
	text = skipSpaces(text)
	f, length := ParsePrefix(text)
	rest := skipSpaces(text[length:])
	return f, length > 0 && (rest == "" || rest[0] == 0)
}

// ParseDigits is Parse for the usual text, a few digits, and refuses any other.
func ParseDigits(text string) (float64, bool) {
	n, length := leadingDigits(text)
	return float64(n), length == len(text) && length > 0
}

func skipSpaces(text string) string {
	for text != "" && (text[0] == ' ' || '\t' <= text[0] && text[0] <= '\r') {
		text = text[1:]
	}
	return text
}

// leadingDigits reads as many decimal digits as a float holds exactly.
func leadingDigits(text string) (n int64, length int) {
	for length < len(text) && length < 15 && text[length]-'0' <= 9 {
		n = n*10 + int64(text[length]-'0')
		length++
	}
	return n, length
}

// ParsePrefix is strtod: it reads the longest number at the start of text, and
// returns its length, which is zero if there is none.
func ParsePrefix(text string) (f float64, length int) {
	if text == "" || text[0] != '-' && text[0] != '+' {
		return parseUnsigned(text)
	}
	if f, length = parseUnsigned(text[1:]); length == 0 {
		return 0, 0
	}
	if text[0] == '-' {
		f = -f
	}
	return f, length + 1
}

func parseUnsigned(text string) (float64, int) {
	if f, length := parseShortDecimal(text); length > 0 {
		return f, length
	}
	switch {
	case hasPrefixFold(text, "infinity"):
		return math.Inf(1), len("infinity")
	case hasPrefixFold(text, "inf"):
		return math.Inf(1), len("inf")
	case hasPrefixFold(text, "nan"):
		return NaN, len("nan")
	case hasPrefixFold(text, "0x"):
		if mantissa := mantissaLength(text[2:], 16); mantissa > 0 {
			length := 2 + mantissa
			if exponent := exponentLength(text[length:], 'p'); exponent > 0 {
				return parseValid(text[:length+exponent]), length + exponent
			}
			return parseValid(text[:length] + "p0"), length // Go requires the exponent
		}
	}
	length := mantissaLength(text, 10)
	if length == 0 {
		return 0, 0
	}
	length += exponentLength(text[length:], 'e')
	return parseValid(text[:length]), length
}

// parseShortDecimal reads the usual number, such as 19.99. Its digits and their
// scale are both exact, so one division rounds it correctly.
func parseShortDecimal(text string) (float64, int) {
	whole, length := leadingDigits(text)
	if length == 0 {
		return 0, 0
	}
	scale := int64(1)
	if length < len(text) && text[length] == '.' {
		for length++; length < len(text) && length <= 15 && text[length]-'0' <= 9; length++ {
			whole, scale = whole*10+int64(text[length]-'0'), scale*10
		}
	}
	if length < len(text) && DigitValue(text[length]) < 36 {
		return 0, 0
	}
	return float64(whole) / float64(scale), length
}

func parseValid(text string) float64 {
	f, _ := strconv.ParseFloat(text, 64) // out of range gives infinity, as in C
	return f
}

func mantissaLength(text string, base int) int {
	length := digitsLength(text, base)
	if length == len(text) || text[length] != '.' {
		return length
	}
	fraction := digitsLength(text[length+1:], base)
	if length+fraction == 0 {
		return 0
	}
	return length + 1 + fraction
}

func exponentLength(text string, mark byte) int {
	if len(text) < 2 || text[0]|0x20 != mark {
		return 0
	}
	start := 1
	if text[1] == '+' || text[1] == '-' {
		start++
	}
	if digits := digitsLength(text[start:], 10); digits > 0 {
		return start + digits
	}
	return 0
}

func digitsLength(text string, base int) int {
	length := 0
	for length < len(text) && DigitValue(text[length]) < base {
		length++
	}
	return length
}

// DigitValue returns the value of c as a digit in a base up to 36, or 36.
func DigitValue(c byte) int {
	switch {
	case c-'0' <= 9:
		return int(c - '0')
	case c|0x20-'a' < 26:
		return int(c|0x20-'a') + 10
	}
	return 36
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && text[0]|0x20 == prefix[0] && strings.EqualFold(text[:len(prefix)], prefix)
}

// ParseInBase is strtoul, for the whole of text.
func ParseInBase(text string, base int) (uint64, bool) {
	text, _, _ = strings.Cut(text, "\x00")
	text, negative := strings.CutPrefix(strings.Trim(text, spaces), "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if base == 16 && hasPrefixFold(text, "0x") {
		text = text[2:]
	}
	if text == "" || digitsLength(text, base) < len(text) {
		return 0, false
	}
	n, err := strconv.ParseUint(text, base, 64) // out of range gives the maximum, as in C
	if negative && err == nil {
		n = -n
	}
	return n, true
}

// Int64 truncates f as x86-64 does, whatever the processor: a value out of range
// becomes the lowest integer.
func Int64(f float64) int64 {
	if f >= -1<<63 && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// Int32 is Int64 for a conversion to C's int.
func Int32(f float64) int32 {
	if f > -1<<31 && f < 1<<31 {
		return int32(f)
	}
	return math.MinInt32
}

// Uint64 is Int64 for a conversion to unsigned, in which negative values wrap.
func Uint64(f float64) uint64 {
	if f >= 1<<63 {
		return uint64(Int64(f-1<<63)) ^ 1<<63
	}
	return uint64(Int64(f))
}

// Append appends f as tostring spells it.
func Append(dst []byte, f float64) []byte {
	if n := int64(f); float64(n) == f && n != 0 && -1e14 < n && n < 1e14 {
		return strconv.AppendInt(dst, n, 10)
	}
	// A price or the like. Its digits read back as f, so they are also the nearest 14.
	const scale = 10_000
	if n := int64(math.Abs(f)*scale + 0.5); 0 < n && n < 1e14 && float64(n)/scale == math.Abs(f) {
		if f < 0 {
			dst = append(dst, '-')
		}
		dst = append(strconv.AppendInt(dst, n/scale, 10), '.')
		for fraction := n % scale; fraction > 0; fraction = fraction * 10 % scale {
			dst = append(dst, '0'+byte(fraction*10/scale))
		}
		return dst
	}
	return AppendFormat(dst, f, 'g', Digits, false)
}

// AppendFormat appends f as printf does for the verb e, f or g. With point set,
// printf's '#' flag, the decimal point and trailing zeros are always there.
func AppendFormat(dst []byte, f float64, verb byte, precision int, point bool) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		if math.Signbit(f) {
			dst = append(dst, '-')
		}
		if math.IsNaN(f) {
			return append(dst, "nan"...)
		}
		return append(dst, "inf"...)
	}
	start := len(dst)
	if verb == 'g' {
		if precision = max(precision, 1); !point {
			return strconv.AppendFloat(dst, f, 'g', precision, 64)
		}
		verb, precision = 'e', precision-1
		_, digits, _ := bytes.Cut(strconv.AppendFloat(dst, f, 'e', precision, 64)[start:], []byte("e"))
		if exponent, _ := strconv.Atoi(string(digits)); -4 <= exponent && exponent <= precision {
			verb, precision = 'f', precision-exponent
		}
	}
	dst = strconv.AppendFloat(dst, f, verb, precision, 64)
	if point && precision == 0 {
		mantissa, exponent, found := strings.Cut(string(dst[start:]), "e")
		if dst = append(dst[:start+len(mantissa)], '.'); found {
			dst = append(append(dst, 'e'), exponent...)
		}
	}
	return dst
}
