// Package heap measures the process's memory, and paces the collector for a
// program whose heap is mostly long-lived data.
package heap

import (
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Live returns the bytes that the last collection found in use.
func Live() int { return read("/gc/heap/live:bytes") }

func read(name string) int {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// Go's default lets garbage grow as large as the live heap. That doubles a large
// server's memory, and collects a small one needlessly often. So the garbage that
// is allowed is set in bytes, and rises only while collecting costs too much.
const (
	period       = 100 * time.Millisecond
	minGarbage   = 16 << 20
	frugalShare  = 0.15 // of the live heap
	lavishShare  = 1.0
	limitedShare = 0.15 // of maxmemory
	// affordableScan is how many bytes a second the collector may scan before it
	// is given more room: a few percent of a processor.
	affordableScan = 30 << 20
	// busyCommands is how many in a period make a server busy.
	busyCommands = 100
	// quiet is how long the data's size must stand still, but for noise in each period,
	// before memory is given back.
	quiet = time.Second
	noise = 256 << 10
)

// Use is the state of the server's data.
type Use struct {
	Data int
	// Limit is maxmemory, or 0.
	Limit int
	// Loading means that the heap is growing by data that Data does not count yet.
	Loading bool
	// Commands counts those that have been run.
	Commands int64
}

// Pace steers the collector until done is closed. The collector belongs to the
// process, so only main should call it.
func Pace(done <-chan struct{}, current func() Use) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	p := pacer{share: frugalShare, lastCycle: time.Now()}
	for {
		use := current()
		p.busy, p.commands = use.Commands-p.commands > busyCommands, use.Commands
		p.adapt(use)
		p.apply(use)
		p.release(use)
		select {
		case <-done:
			return
		case <-ticker.C:
		}
	}
}

type pacer struct {
	share      float64
	percent    int
	cycles     int
	lastCycle  time.Time
	marked     int // the data at that time
	wasLoading bool
	busy       bool // clients would feel a collection
	commands   int64

	low, high, previous int // of the data, since memory was last given back
	changedAt           time.Time
}

// adapt revises the share of garbage after a collection.
func (p *pacer) adapt(use Use) {
	cycles := read("/gc/cycles/total:gc-cycles")
	if cycles == p.cycles {
		return
	}
	scanned := float64(read("/gc/scan/total:bytes") * (cycles - p.cycles))
	load := scanned / time.Since(p.lastCycle).Seconds() / affordableScan
	p.share = min(max(p.share*min(max(load, 0.5), 1.5), frugalShare), lavishShare)
	p.cycles, p.lastCycle, p.marked = cycles, time.Now(), use.Data
}

func (p *pacer) apply(use Use) {
	const smallestHeap = 4 << 20 // the runtime's own floor
	live := float64(max(Live(), smallestHeap))
	garbage := max(live*p.share, minGarbage)
	if limit := use.Limit; limit > 0 {
		// Memory that is not data, such as a script's, still gets its frugal share.
		garbage = min(garbage, max(float64(limit)*limitedShare, float64(limit)-live, live*frugalShare))
	}
	// New data is no garbage, so collecting on its account would free nothing.
	room := garbage + float64(max(0, use.Data-p.marked))
	if use.Loading {
		room = max(room, 3*live)
	}
	if percent := int(math.Ceil(100 * room / live)); percent != p.percent {
		p.percent = percent
		debug.SetGCPercent(percent)
	}
}

// release gives memory back after a load, and after much data has come or gone. A
// server that then stands idle would not collect for minutes.
func (p *pacer) release(use Use) {
	if change := use.Data - p.previous; change > noise || change < -noise || p.busy {
		p.changedAt = time.Now()
	}
	p.low, p.high, p.previous = min(p.low, use.Data), max(p.high, use.Data), use.Data
	much := p.high-p.low > max(minGarbage/2, use.Data/4)
	mostlyGone := p.high > 2*use.Data
	if p.wasLoading && !use.Loading || much && (mostlyGone || time.Since(p.changedAt) > quiet) {
		debug.FreeOSMemory()
		p.low, p.high, p.share = use.Data, use.Data, frugalShare
	}
	p.wasLoading = use.Loading
}
