package functions

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestQuantilesAreWithinASixteenth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var h Histogram
		all := make([]time.Duration, 1+random.IntN(500))
		for i := range all {
			all[i] = time.Duration(random.Int64N(1 << random.IntN(durationBits)))
			h.Add(all[i])
		}
		slices.Sort(all)
		for _, q := range []float64{0.01, 0.5, 0.99, 1} {
			got, want := h.Quantile(q), all[int(math.Ceil(q*float64(len(all))))-1]
			if (got - want).Abs() > want/16 {
				t.Fatalf("quantile %v of %d durations is %v, want %v", q, len(all), got, want)
			}
		}
	}
}

func TestHistogramExtremes(t *testing.T) {
	var h Histogram
	if got := h.Quantile(0.5); got != 0 {
		t.Errorf("the median of nothing is %v", got)
	}
	const year = 365 * 24 * time.Hour
	h.Add(year)
	h.Add(year)
	if got := h.Quantile(0.5); got != year {
		t.Errorf("the median of two years is %v", got)
	}
}

func BenchmarkHistogram(b *testing.B) {
	var h Histogram
	for d := time.Duration(0); b.Loop(); d++ {
		h.Add(d & 0xffff)
	}
}

func TestCumulativeCountsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var h Histogram
	var want Cumulative
	for range 5000 {
		d := time.Duration(random.Int64N(1 << random.IntN(durationBits+2)))
		if random.IntN(2) == 0 {
			d = Bound(random.IntN(len(want))) - time.Duration(random.IntN(2))
		}
		h.Add(d)
		for i := range want {
			if d < Bound(i) {
				want[i]++
			}
		}
	}
	if got := h.Cumulative(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
