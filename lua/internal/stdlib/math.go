package stdlib

import (
	"math"
	"math/rand/v2"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

func mathLibrary() *vm.Table {
	const radiansPerDegree = float64(math.Pi) / 180
	entries := vm.Natives(map[string]vm.Native{
		"abs":        unary(math.Abs),
		"acos":       unary(number.Acos),
		"asin":       unary(number.Asin),
		"atan":       unary(number.Atan),
		"atan2":      binary(number.Atan2),
		"ceil":       unary(math.Ceil),
		"cos":        unary(number.Cos),
		"cosh":       unary(math.Cosh),
		"deg":        unary(func(x float64) float64 { return x / radiansPerDegree }),
		"exp":        unary(number.Exp),
		"floor":      unary(math.Floor),
		"fmod":       binary(remainder),
		"frexp":      frexp,
		"ldexp":      binary(func(x, y float64) float64 { return math.Ldexp(x, int(int32(number.Int64(y)))) }),
		"log":        unary(number.Log),
		"log10":      unary(number.Log10),
		"max":        extreme(1),
		"min":        extreme(-1),
		"mod":        binary(remainder),
		"modf":       modf,
		"pow":        binary(number.Pow),
		"rad":        unary(func(x float64) float64 { return x * radiansPerDegree }),
		"random":     random,
		"randomseed": randomSeed,
		"sin":        unary(number.Sin),
		"sinh":       unary(math.Sinh),
		"sqrt":       unary(math.Sqrt),
		"tan":        unary(number.Tan),
		"tanh":       unary(math.Tanh),
	})
	return vm.NewReadOnly(nil, append(entries,
		vm.Entry{Name: "huge", Value: vm.Number(math.Inf(1))}, vm.Entry{Name: "pi", Value: vm.Number(math.Pi)})...)
}

func unary(f func(float64) float64) vm.Native {
	return func(t *vm.Thread) int { return t.ReturnNumber(f(t.NumberArg(1))) }
}

// binary checks the second argument first, as Redis's build does.
func binary(f func(x, y float64) float64) vm.Native {
	return func(t *vm.Thread) int {
		y := t.NumberArg(2)
		return t.ReturnNumber(f(t.NumberArg(1), y))
	}
}

func remainder(x, y float64) float64 {
	if a, b := int64(x), int64(y); float64(a) == x && float64(b) == y && a > 0 && b > 0 && x < 1<<62 && y < 1<<62 {
		return float64(a % b) // far faster than math.Mod
	}
	return number.WithNaNOf(math.Mod(x, y), x, y)
}

// extreme returns max for a sign of 1, and min for -1.
func extreme(sign float64) vm.Native {
	return func(t *vm.Thread) int {
		best := t.NumberArg(1)
		for i := 2; i <= t.Count(); i++ {
			if x := t.NumberArg(i); x*sign > best*sign {
				best = x
			}
		}
		return t.ReturnNumber(best)
	}
}

func frexp(t *vm.Thread) int {
	fraction, exponent := math.Frexp(t.NumberArg(1))
	return t.ReturnNumber(fraction) + t.ReturnInt(exponent)
}

func modf(t *vm.Thread) int {
	x := t.NumberArg(1)
	whole, fraction := math.Modf(x)
	if math.IsInf(x, 0) {
		fraction = math.Copysign(0, x)
	}
	return t.ReturnNumber(whole) + t.ReturnNumber(fraction)
}

// The generator is POSIX's lrand48, so that a seed gives Redis's numbers. Its state
// is 48 bits; seeded tells a state of zero from none.
const seeded = 1 << 63

func random(t *vm.Thread) int {
	state := &t.Realm.Seed
	if *state == 0 {
		*state = rand.Uint64()
	}
	*state = (*state*0x5deece66d+0xb)%(1<<48) | seeded
	r := float64(*state&^seeded>>17%math.MaxInt32) / math.MaxInt32

	low := 1
	switch t.Count() {
	case 0:
		return t.ReturnNumber(r)
	case 1:
	case 2:
		low = t.IntArg(1)
	default:
		t.Errorf("wrong number of arguments")
	}
	high := t.IntArg(t.Count())
	t.ArgCheck(low <= high, t.Count(), "interval is empty")
	return t.ReturnNumber(math.Floor(r*float64(int32(high-low+1))) + float64(low))
}

func randomSeed(t *vm.Thread) int {
	t.Realm.Seed = uint64(uint32(t.IntArg(1)))<<16 | 0x330e | seeded
	return 0
}
