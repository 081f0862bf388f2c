package load

import (
	"cmp"
	"slices"
	"time"
)

// Result is the outcome of one or more runs. The zero value is empty.
type Result struct {
	// Calls counts the replies, all of which passed their check.
	Calls   int
	Elapsed time.Duration

	samples []sample
}

// sample is the replies that came in one read.
type sample struct {
	calls   int
	latency time.Duration
}

func (r *Result) add(calls int, latency time.Duration) {
	r.Calls += calls
	r.samples = append(r.samples, sample{calls, latency})
}

// Throughput returns the calls in a second.
func (r *Result) Throughput() float64 { return float64(r.Calls) / r.Elapsed.Seconds() }

// Latency returns the time within which the given share of calls were answered,
// from when their batch was sent.
func (r *Result) Latency(share float64) time.Duration {
	slices.SortFunc(r.samples, func(a, b sample) int { return cmp.Compare(a.latency, b.latency) })
	calls := 0
	for _, s := range r.samples {
		if calls += s.calls; float64(calls) >= share*float64(r.Calls) {
			return s.latency
		}
	}
	return 0
}
