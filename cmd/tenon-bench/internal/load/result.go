package load

import (
	"math"
	"time"
)

// Latencies are counted in buckets, each about 1% above the last. A list of them
// would stall the load as it grew, and the server would get the blame.
const (
	bucketsPerDoubling = 64
	buckets            = 40 * bucketsPerDoubling // 2⁴⁰ ns is 18 minutes
)

// Result is the outcome of one or more runs. The zero value is empty.
type Result struct {
	// Calls counts the replies, all of which passed their check.
	Calls   int
	Elapsed time.Duration

	counts [buckets]int
	worst  time.Duration
}

func (r *Result) add(calls int, latency time.Duration) {
	r.Calls += calls
	r.counts[min(int(math.Log2(float64(latency+1))*bucketsPerDoubling), buckets-1)] += calls
	r.worst = max(r.worst, latency)
}

// Throughput returns the calls in a second.
func (r *Result) Throughput() float64 { return float64(r.Calls) / r.Elapsed.Seconds() }

// Latency returns the time within which the given share of calls were answered,
// from when their batch was sent.
func (r *Result) Latency(share float64) time.Duration {
	calls := 0
	for i, count := range &r.counts {
		if calls += count; float64(calls) >= share*float64(r.Calls) {
			return min(time.Duration(math.Exp2(float64(i+1)/bucketsPerDoubling)), r.worst)
		}
	}
	return r.worst
}
