package functions

import (
	"math"
	"math/bits"
	"time"
)

// Stats counts the calls of a function since it was loaded, nested ones included.
type Stats struct {
	Calls     int64
	Errors    int64 // calls that returned or raised an error, panicked or trapped
	Kills     int64 // calls that were stopped from outside: by KILL, a limit or a shutdown
	Rollbacks int64
	Latency   Histogram
}

func (s *Stats) count(failed, killed, rolledBack bool) {
	s.Calls++
	if killed {
		s.Kills++
	} else if failed {
		s.Errors++
	}
	if rolledBack {
		s.Rollbacks++
	}
}

// Each doubling of a duration has 1<<bucketBits buckets, so the middle of a
// bucket is within 1/16 of all that is in it.
const (
	bucketBits   = 3
	durationBits = 42 // over an hour; longer durations share the last bucket
	bucketCount  = (durationBits - bucketBits + 1) << bucketBits
)

// Histogram summarizes durations in constant space. The zero value is empty.
type Histogram struct {
	Total, Max time.Duration

	count   int64
	buckets *[bucketCount]int64 // nil until needed: a library may have many idle functions
}

// Add counts a duration, which is not negative.
func (h *Histogram) Add(d time.Duration) {
	if h.buckets == nil {
		h.buckets = new([bucketCount]int64)
	}
	h.buckets[bucketOf(d)]++
	h.count++
	h.Total += d
	h.Max = max(h.Max, d)
}

func bucketOf(d time.Duration) int {
	shift := max(bits.Len64(uint64(d))-1-bucketBits, 0)
	return min(shift<<bucketBits+int(d>>shift), bucketCount-1)
}

// Quantile estimates the duration that a fraction q of those counted did not exceed.
func (h *Histogram) Quantile(q float64) time.Duration {
	rank := int64(math.Ceil(q * float64(h.count)))
	if rank >= h.count {
		return h.Max
	}
	for bucket, n := range h.buckets[:bucketCount-1] {
		if rank -= n; rank <= 0 && n > 0 {
			shift := max(bucket>>bucketBits-1, 0)
			least := time.Duration(bucket-shift<<bucketBits) << shift
			return min(least+1<<shift/2, h.Max)
		}
	}
	return h.Max
}

// Count returns how many durations were added.
func (h *Histogram) Count() int64 { return h.count }

// Cumulative counts, for each i, the durations that are below Bound(i).
type Cumulative [durationBits - firstBoundBits]int64

const firstBoundBits = 10 // about a microsecond

// Bound returns a power of two nanoseconds. Buckets end there, so that a count is exact.
func Bound(i int) time.Duration { return 1 << (firstBoundBits + i) }

// Cumulative returns the histogram with one count for each doubling.
func (h *Histogram) Cumulative() (counts Cumulative) {
	if h.buckets == nil {
		return counts
	}
	var sum int64
	bucket := 0
	for i := range counts {
		for end := bucketOf(Bound(i)); bucket < end && sum < h.count; bucket++ {
			sum += h.buckets[bucket]
		}
		counts[i] = sum
	}
	return counts
}
