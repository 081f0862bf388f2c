// Package latency keeps the recent delays that LATENCY reports.
package latency

import "time"

// maxSamples is how many samples an event keeps, as in Redis.
const maxSamples = 160

// Sample is the longest delay of one second.
type Sample struct {
	Second int64 // in Unix time
	Took   time.Duration
}

// History is the delays of one kind of event.
type History struct {
	// Samples are oldest first, and there is at least one.
	Samples []Sample
	// Max may be older than they are.
	Max time.Duration
}

// Latest returns the newest sample.
func (h *History) Latest() Sample { return h.Samples[len(h.Samples)-1] }

// Monitor holds the histories by the names of their events.
type Monitor map[string]*History

// Add records a delay.
func (m Monitor) Add(event string, at time.Time, took time.Duration) {
	h := m[event]
	if h == nil {
		h = new(History)
		m[event] = h
	}
	h.Max = max(h.Max, took)
	if last := len(h.Samples) - 1; last >= 0 && h.Samples[last].Second == at.Unix() {
		h.Samples[last].Took = max(h.Samples[last].Took, took)
		return
	}
	h.Samples = append(h.Samples, Sample{at.Unix(), took})
	h.Samples = h.Samples[max(0, len(h.Samples)-maxSamples):]
}
