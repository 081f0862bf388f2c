package number

import "math"

// Op is an arithmetic operator.
type Op uint8

// The arithmetic operators, in the order of the VM's instructions.
const (
	Add Op = iota
	Subtract
	Multiply
	Divide
	Modulo
	Power
)

// Apply returns a op b.
func Apply(op Op, a, b float64) float64 {
	switch op {
	case Add:
		return a + b
	case Subtract:
		return a - b
	case Multiply:
		return a * b
	case Divide:
		return a / b
	case Modulo:
		return a - float64(math.Floor(a/b)*b) // the conversion forbids a fused multiply-add
	default:
		return Pow(a, b)
	}
}

// WithNaNOf returns the result of a function of x and y. A NaN gets the sign that
// it has in C on x86-64: that of an argument that is a NaN, or else negative.
func WithNaNOf(result, x, y float64) float64 {
	switch {
	case !math.IsNaN(result):
		return result
	case math.IsNaN(x):
		return x
	case math.IsNaN(y):
		return y
	}
	return math.Copysign(result, -1)
}

// Go's Pow, Exp and Log can be several units off in the last place, where the C
// library nearly always rounds correctly, and a script would store another
// number than it does on Redis. These work in twice the precision and round once.

// Pow is Lua's ^ operator.
func Pow(x, y float64) float64 {
	if y == 2 { // Go's rounds a tiny square twice
		return x * x
	}
	rough := math.Pow(x, y)
	switch {
	case math.IsNaN(x) && math.Abs(math.Mod(y, 2)) == 1: // C takes the sign out of an odd power
		return NaN
	case math.IsNaN(rough):
		return WithNaNOf(rough, x, y)
	case rough == 0 || math.IsInf(rough, 0) || math.Abs(x) == 1 || y == 0.5 || y == 0:
		return rough
	case y != math.Trunc(y) || math.Abs(y) > 1024 || math.Abs(rough) < 1e-280 || math.Abs(rough) > 1e280:
		return math.Copysign(log(math.Abs(x)).times(wide{hi: y}).exp(), rough)
	}
	power, square := wide{hi: 1}, wide{hi: x}
	for n := int(math.Abs(y)); n > 0; n >>= 1 {
		if n&1 == 1 {
			power = power.times(square)
		}
		square = square.times(square)
	}
	if y < 0 {
		power = wide{hi: 1}.over(power)
	}
	return power.hi
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	if rough := math.Exp(x); rough == 0 || math.IsInf(rough, 0) || math.IsNaN(x) {
		return rough
	}
	return wide{hi: x}.exp()
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if x > 0 && x <= math.MaxFloat64 {
		return log(x).hi
	}
	return logOfSpecial(x)
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	if x > 0 && x <= math.MaxFloat64 {
		return log(x).over(ln10).hi
	}
	return logOfSpecial(x)
}

func logOfSpecial(x float64) float64 {
	switch {
	case x < 0:
		return NaN
	case x == 0:
		return math.Inf(-1)
	}
	return x
}

// wide is the unrounded sum of two floats, of which hi is that sum rounded.
type wide struct{ hi, lo float64 }

var (
	ln2  = wide{math.Ln2, 2.3190468138462996e-17}
	ln10 = wide{math.Ln10, -2.1707562233822494e-16}
)

func exactSum(a, b float64) wide {
	sum := a + b
	part := sum - a
	return wide{sum, (a - (sum - part)) + (b - part)}
}

func (a wide) plus(b wide) wide {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	product := float64(a.hi * b.hi)
	return exactSum(product, math.FMA(a.hi, b.hi, -product)+a.hi*b.lo+a.lo*b.hi)
}

func (a wide) over(b wide) wide {
	quotient := a.hi / b.hi
	return exactSum(quotient, a.plus(b.times(wide{hi: -quotient})).hi/b.hi)
}

func (a wide) exp() float64 {
	twos := math.Round(a.hi / math.Ln2)
	return math.Ldexp(a.plus(ln2.times(wide{hi: -twos})).expm1().plus(wide{hi: 1}).hi, int(twos))
}

// expm1 returns e^a - 1 for a small a: a short series for a/256, squared eight times.
func (a wide) expm1() wide {
	const halvings = 8
	r := wide{a.hi / (1 << halvings), a.lo / (1 << halvings)}
	x := r.hi
	tail := x * (1.0/6 + x*(1.0/24+x*(1.0/120+x*(1.0/720+x/5040))))
	sum := r.plus(r.times(r).times(exactSum(0.5, tail)))
	for range halvings {
		sum = sum.times(sum.plus(wide{hi: 2}))
	}
	return sum
}

// log improves Go's logarithm with one step of Newton's method.
func log(x float64) wide {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = 2*fraction, twos-1
	}
	guess := math.Log(fraction)
	correction := wide{hi: -guess}.expm1().times(wide{hi: fraction}).plus(wide{hi: fraction - 1})
	return ln2.times(wide{hi: float64(twos)}).plus(exactSum(guess, correction.hi))
}
