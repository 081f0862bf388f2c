package load

import (
	"testing"
	"time"
)

func TestPercentilesAreCloseAndTheWorstIsExact(t *testing.T) {
	var r Result
	r.add(990, 80*time.Microsecond)
	r.add(9, 3*time.Millisecond)
	r.add(1, time.Second)
	for share, want := range map[float64]time.Duration{0.5: 80 * time.Microsecond, 0.999: 3 * time.Millisecond} {
		if got := r.Latency(share); got < want || got > want+want/50 {
			t.Errorf("the latency of a share of %v is %v, want %v", share, got, want)
		}
	}
	if got := r.Latency(1); got != time.Second {
		t.Errorf("the worst is %v", got)
	}
}
