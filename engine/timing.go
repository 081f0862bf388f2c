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

// longOutput is enough that writing it may have made a fast command slow.
const longOutput = 1 << 20

// startTiming returns how many calls of the command this one's time will stand for, or 0 if
// it is not timed. Reading the clock is a tenth of a fast command, so those of scripts, and the
// reads of pipelines, are sampled, unless recordTime wants them all. A write to a huge value
// can be slow, and the next command's expiry time must not start from before it.
func (e *Engine) startTiming(c *Call) (weight time.Duration) {
	const oneIn = 8
	weight = 1
	flags := c.Command.Flags
	if (c.Origin == FromScript || c.inRun && flags.Has(ReadOnly)) && flags.Has(Fast) && e.noteworthy >= time.Millisecond {
		c.Command.sampled++
		if c.Command.sampled%oneIn != 1 {
			e.clock.stale = true
			return 0
		}
		weight = oneIn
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
