package arg

import (
	"bytes"
	"math"
	"math/big"
	"strconv"

	"github.com/tenon-server/tenon/engine/internal/decimal"
	"github.com/tenon-server/tenon/engine/resp"
)

// AddInts returns a+b, or an error if that overflows.
func AddInts(a, b int64) (int64, error) {
	if b > 0 && a > math.MaxInt64-b || b < 0 && a < math.MinInt64-b {
		return 0, resp.Error("ERR increment or decrement would overflow")
	}
	return a + b, nil
}

// LongDouble is an operand of INCRBYFLOAT. Redis adds in the x87's 80-bit format
// and prints 17 decimals, so that 0.1 + 0.2 is 0.3. A float64 gives other text.
type LongDouble struct {
	quick decimal.Fixed
	text  []byte // from which quick was read
	// isLong means that the number is in value instead.
	isLong bool
	value  big.Float
}

// The x87 format's precision and range, in bits.
const (
	mantissaBits = 64
	maxExponent  = 16384
	minExponent  = -16444
)

// Parse reads text, and reports whether it is a number. It may be infinite. text
// must stay as it is while d is in use.
func (d *LongDouble) Parse(text []byte) bool {
	quick, ok := decimal.Parse(text)
	if !ok {
		return d.parseLong(text)
	}
	*d = LongDouble{quick: quick, text: text}
	return true
}

func (d *LongDouble) long() *big.Float {
	if !d.isLong && d.text != nil {
		d.parseLong(d.text)
	}
	return &d.value
}

func (d *LongDouble) parseLong(text []byte) bool {
	const longest, exponentDigits = 5 << 10, 4
	d.isLong = true
	d.value.SetPrec(mantissaBits)
	if n, ok := resp.ParseInt(text); ok {
		d.value.SetInt64(n)
		return true
	}
	f, isDouble := resp.ParseFloat(text)
	if isDouble && (math.IsInf(f, 0) || bytes.ContainsAny(text, "xX")) {
		d.value.SetFloat64(f)
		return true
	}
	// big.Rat rounds once, as strtold does, but takes other forms and any exponent.
	mark := bytes.IndexAny(text, "eE")
	if len(text) >= longest || len(bytes.Trim(text, "0123456789+-.eE")) > 0 ||
		mark >= 0 && len(bytes.TrimLeft(text[mark+1:], "+-0")) > exponentDigits {
		return false
	}
	exact, ok := new(big.Rat).SetString(string(text))
	if !ok {
		return false
	}
	exponent := d.value.SetRat(exact).MantExp(nil)
	return minExponent <= exponent && exponent <= maxExponent
}

// IsInf reports whether d is infinite.
func (d *LongDouble) IsInf() bool { return d.value.IsInf() }

// AppendSum appends d + other, as Redis writes it.
func (d *LongDouble) AppendSum(dst []byte, other *LongDouble) ([]byte, error) {
	const errInfinite resp.Error = "ERR increment would produce NaN or Infinity"
	if !d.isLong && !other.isLong {
		return d.quick.Plus(other.quick).Append(dst), nil
	}
	if d.IsInf() || other.IsInf() {
		return nil, errInfinite
	}
	sum := new(big.Float).SetPrec(mantissaBits).Add(d.long(), other.long())
	if sum.MantExp(nil) > maxExponent {
		return nil, errInfinite
	}
	if n, accuracy := sum.Int64(); accuracy == big.Exact && sum.IsInt() {
		return strconv.AppendInt(dst, n, 10), nil
	}
	text := bytes.TrimSuffix(bytes.TrimRight(sum.Append(nil, 'f', 17), "0"), []byte("."))
	if string(text) == "-0" {
		text = text[1:]
	}
	return append(dst, text...), nil
}
