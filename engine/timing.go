package engine

import (
	"math"
	"time"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/slowlog"
)

// noteworthy returns the least time of a command that recordTime has a use for, so that
// all the others cost one comparison.
func noteworthy(c *config.Config) time.Duration {
	least := time.Duration(math.MaxInt64)
	if c.SlowlogThreshold >= 0 {
		least = c.SlowlogThreshold
	}
	if c.LatencyThreshold > 0 {
		least = min(least, c.LatencyThreshold)
	}
	if c.LatencyTracking {
		least = 0
	}
	return least
}

// mayHaveBeenSlow reports whether a fast command that was not timed needs a reading all the
// same: the slow log must see it, and the next command's expiry times start after it.
func (e *Engine) mayHaveBeenSlow(c *Call) bool {
	const longOutput = 1 << 20
	return c.inRun && e.Store.OpenedLarge && (c.Command.Flags.Has(Write) || len(c.Session.out.Bytes) > longOutput)
}

// startTiming returns how many calls of the command this one's time will stand for, or 0 if
// it is not timed. Reading the clock is a tenth of a fast command, so in scripts and pipelines
// those are sampled, unless recordTime wants them all.
func (e *Engine) startTiming(c *Call) (weight time.Duration) {
	const oneIn = 32
	weight = 1
	flags := c.Command.Flags
	if (c.Origin == FromScript || c.inRun && flags.Has(ReadOnly|Write)) && flags.Has(Fast) && e.noteworthy >= time.Millisecond {
		c.Command.sampled++
		if c.Command.sampled%oneIn != 1 {
			e.clock.stale = true
			return 0
		}
		weight = time.Duration(min(oneIn, c.Command.Stats.Calls+1))
	}
	if e.clock.stale || c.Origin == FromScript {
		e.clock.tick()
	}
	return weight
}

// recordTime gives a command's time to its histogram, the slow log and the latency monitor.
func (e *Engine) recordTime(c *Call, took time.Duration) {
	if e.Config.LatencyTracking {
		c.Command.Stats.Latency.Add(took)
	}
	if limit := e.Config.SlowlogThreshold; took >= limit && limit >= 0 && !c.Command.Flags.Has(SkipSlowlog) {
		e.Slowlog.Add(slowlog.Entry{
			At: time.Unix(0, e.clock.unixNano()), Took: took, ClientAddr: c.Session.Addr, ClientName: c.Session.Name,
		}, c.Args, e.Config.SlowlogMaxLen)
	}
	if c.Command.Flags.Has(Fast) {
		e.recordDelay("fast-command", took)
	} else {
		e.recordDelay("command", took)
	}
}

func (e *Engine) recordDelay(event string, took time.Duration) {
	if limit := e.Config.LatencyThreshold; limit > 0 && took >= limit {
		e.Latency.Add(event, time.Unix(0, e.clock.unixNano()), took)
	}
}
