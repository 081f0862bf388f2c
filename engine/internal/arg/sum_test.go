package arg

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func randomNumber(r *rand.Rand) []byte {
	digits := func(most int) string {
		alphabet := []string{"0123456789", "09", "0", "9", "0125", "00000001"}[r.IntN(6)]
		var text strings.Builder
		for range r.IntN(most + 1) {
			text.WriteByte(alphabet[r.IntN(len(alphabet))])
		}
		return text.String()
	}
	return []byte([]string{"", "-"}[r.IntN(2)] + "0" + digits(r.IntN(14)) + "." + digits(21))
}

func TestQuickSumsAreThoseOfLongArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	quick := 0
	for range 50_000 {
		a, b := randomNumber(r), randomNumber(r)
		var x, y, longX, longY LongDouble
		if !x.Parse(a) || !y.Parse(b) || !longX.parseLong(a) || !longY.parseLong(b) {
			t.Fatalf("%s or %s is refused", a, b)
		}
		if !x.isLong && !y.isLong {
			quick++
		}
		got, _ := x.AppendSum(nil, &y)
		if want, _ := longX.AppendSum(nil, &longY); string(got) != string(want) {
			t.Fatalf("%s + %s = %s, want %s", a, b, got, want)
		}
	}
	if quick < 10_000 {
		t.Errorf("only %d sums were quick", quick)
	}
}
