package fidelity

import (
	"math"
	"strconv"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// The C library itself misrounds now and then, and each version differently, so
// these functions are held to nearly all of its results rather than to every one.
func TestGeneratedMath(t *testing.T) {
	ours, theirs := startTenon(t).Dial(t), enginetest.StartPeer(t, enginetest.Redis).Dial(t)
	for _, formula := range []string{
		"(x * 3)^(y * 40 - 20)", "(1 + x)^math.floor(y * 200 - 100)", "10^math.floor(x * 600 - 300)",
		"math.exp(x * 100 - 50)", "math.log(x * 10^math.floor(y * 20 - 5))", "math.log10(10^math.floor(x * 22))",
		"math.sin(x * 20 - 10)", "math.cos(x * 1e6)", "math.tan(x * 7)",
		"math.asin(2 * x - 1)", "math.acos(2 * x - 1)", "math.atan(x / y)", "math.atan2(x - 0.5, y - 0.5)",
	} {
		script := `math.randomseed(ARGV[1]) local r = {}
			for i = 1, 5000 do local x, y = math.random(), math.random() r[i] = string.format('%.17g', ` + formula + `) end
			return r`
		call := []string{"EVAL", script, "0", strconv.FormatUint(*seed, 10)}
		got, want := ours.Do(call...).Strings(), theirs.Do(call...).Strings()
		differing := 0
		for i := range want {
			a, _ := strconv.ParseFloat(got[i], 64)
			b, _ := strconv.ParseFloat(want[i], 64)
			if a != b {
				differing++
			}
			if math.Nextafter(a, b) != b {
				t.Fatalf("%s: got %s, want %s", formula, got[i], want[i])
			}
		}
		if t.Logf("%s: %d of %d differ in the last bit", formula, differing, len(want)); len(want) == 0 || differing > len(want)/100 {
			t.Fail()
		}
	}
}
