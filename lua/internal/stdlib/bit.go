package stdlib

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/tenon-server/tenon/lua/internal/vm"
)

var bitFunctions = map[string]vm.Native{
	"arshift": shift(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
	"band":    combine(func(a, b uint32) uint32 { return a & b }),
	"bnot":    func(t *vm.Thread) int { return returnBits(t, ^bitsArg(t, 1)) },
	"bor":     combine(func(a, b uint32) uint32 { return a | b }),
	"bswap":   func(t *vm.Thread) int { return returnBits(t, bits.ReverseBytes32(bitsArg(t, 1))) },
	"bxor":    combine(func(a, b uint32) uint32 { return a ^ b }),
	"lshift":  shift(func(x uint32, n int) uint32 { return x << n }),
	"rol":     shift(bits.RotateLeft32),
	"ror":     shift(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
	"rshift":  shift(func(x uint32, n int) uint32 { return x >> n }),
	"tobit":   func(t *vm.Thread) int { return returnBits(t, bitsArg(t, 1)) },
	"tohex":   toHex,
}

// bitsArg rounds an argument and wraps it to 32 bits. Adding 1.5 × 2^52 leaves
// that result in the low bits of the mantissa.
func bitsArg(t *vm.Thread, n int) uint32 { return uint32(math.Float64bits(t.NumberArg(n) + 3<<51)) }

func returnBits(t *vm.Thread, x uint32) int { return t.ReturnInt(int(int32(x))) }

func shift(f func(x uint32, n int) uint32) vm.Native {
	return func(t *vm.Thread) int { return returnBits(t, f(bitsArg(t, 1), int(bitsArg(t, 2)%32))) }
}

func combine(f func(a, b uint32) uint32) vm.Native {
	return func(t *vm.Thread) int {
		x := bitsArg(t, 1)
		for i := t.Count(); i > 1; i-- {
			x = f(x, bitsArg(t, i))
		}
		return returnBits(t, x)
	}
}

func toHex(t *vm.Thread) int {
	x, digits, format := bitsArg(t, 1), 8, "%08x"
	if t.Count() > 1 {
		digits = int(int32(bitsArg(t, 2)))
	}
	if digits < 0 {
		digits, format = -digits, "%08X"
	}
	return t.ReturnString(fmt.Sprintf(format, x)[8-min(digits, 8):])
}
