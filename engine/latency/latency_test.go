package latency_test

import (
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/latency"
)

func TestHistoryKeepsTheWorstOfEachRecentSecond(t *testing.T) {
	monitor := latency.Monitor{}
	monitor.Add("command", time.Unix(0, 0), time.Hour)
	for second := range int64(200) {
		for _, took := range []time.Duration{2, 3, 1} {
			monitor.Add("command", time.Unix(second+1, 0), took)
		}
	}
	h := monitor["command"]
	if len(h.Samples) != 160 || h.Samples[0].Second != 41 || h.Latest() != (latency.Sample{Second: 200, Took: 3}) || h.Max != time.Hour {
		t.Errorf("got %+v", h)
	}
}
