package number

import "math"

// Like Pow, these round once. They fall back on Go's for an argument so large or
// small that twice the precision is not enough, or not needed.

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !isModerate(x) {
		return WithNaNOf(math.Sin(x), x, x)
	}
	sin, _ := sinCos(x)
	return sin.hi
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !isModerate(x) {
		return WithNaNOf(math.Cos(x), x, x)
	}
	_, cos := sinCos(x)
	return cos.hi
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !isModerate(x) {
		return WithNaNOf(math.Tan(x), x, x)
	}
	sin, cos := sinCos(x)
	return sin.over(cos).hi
}

// Atan returns the arc tangent of x.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if !isModerate(x) || !isModerate(y) {
		return WithNaNOf(math.Atan2(y, x), y, x)
	}
	return angle(wide{hi: y}, wide{hi: x})
}

// Asin returns the arc sine of x.
func Asin(x float64) float64 {
	if !isModerate(x) || math.Abs(x) >= 1 {
		return math.Asin(x)
	}
	return angle(wide{hi: x}, otherSide(x))
}

// Acos returns the arc cosine of x.
func Acos(x float64) float64 {
	if x == 0 || math.IsNaN(x) || math.Abs(x) >= 1 {
		return math.Acos(x)
	}
	return angle(otherSide(x), wide{hi: x})
}

func isModerate(x float64) bool { return 1e-100 < math.Abs(x) && math.Abs(x) < 1e12 }

// otherSide returns the square root of 1 - x².
func otherSide(x float64) wide {
	square := exactSum(1, -x).times(exactSum(1, x))
	root := math.Sqrt(square.hi)
	return exactSum(root, square.plus(wide{hi: root}.times(wide{hi: -root})).hi/(2*root))
}

// angle improves Go's Atan2 with one step of Newton's method.
func angle(y, x wide) float64 {
	guess := math.Atan2(y.hi, x.hi)
	sin, cos := sinCos(guess)
	return guess + y.times(cos).plus(x.times(sin).negated()).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

func (a wide) negated() wide { return wide{-a.hi, -a.lo} }

// halfPi is π/2 as the sum of three floats.
var halfPi = [...]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33}

func sinCos(x float64) (sin, cos wide) {
	quarters := math.Round(x / halfPi[0])
	r := wide{hi: x}
	for _, part := range halfPi {
		r = r.plus(wide{hi: -quarters}.times(wide{hi: part}))
	}
	square := r.times(r)
	sin, cos = r.times(alternating(square, 2)), alternating(square, 1)
	for range int64(quarters) & 3 {
		sin, cos = cos, sin.negated()
	}
	return sin, cos
}

// alternating returns 1 - s/(n(n+1)) × (1 - s/((n+2)(n+3)) × …), the series of
// cos(r) for n = 1 and of sin(r)/r for n = 2, where s = r².
func alternating(s wide, first float64) wide {
	const terms, wideTerms = 11, 4
	sum := wide{hi: 1}
	for i := terms - 1; i >= 0; i-- {
		if n := first + 2*float64(i); i >= wideTerms {
			sum.hi = 1 - sum.hi*s.hi/(n*(n+1))
		} else {
			sum = wide{hi: 1}.plus(sum.times(s).over(wide{hi: -n * (n + 1)}))
		}
	}
	return sum
}
