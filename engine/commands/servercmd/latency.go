package servercmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

func latencyLatest(c *engine.Call) error {
	monitor, w := c.Engine.Latency, c.Reply
	w.Array(len(monitor))
	for _, event := range slices.Sorted(maps.Keys(monitor)) {
		history := monitor[event]
		w.Array(4)
		w.BulkString(event)
		w.Int(history.Latest().Second)
		w.Int(history.Latest().Took.Milliseconds())
		w.Int(history.Max.Milliseconds())
	}
	return nil
}

func latencyHistory(c *engine.Call) error {
	history, w := c.Engine.Latency[string(c.Args[2])], c.Reply
	if history == nil {
		w.Array(0)
		return nil
	}
	w.Array(len(history.Samples))
	for _, sample := range history.Samples {
		w.Array(2)
		w.Int(sample.Second)
		w.Int(sample.Took.Milliseconds())
	}
	return nil
}

func latencyReset(c *engine.Call) error {
	monitor := c.Engine.Latency
	before := len(monitor)
	if len(c.Args) == 2 {
		clear(monitor)
	}
	for _, event := range c.Args[2:] {
		delete(monitor, string(event))
	}
	return c.Int(before - len(monitor))
}

func latencyDoctor(c *engine.Call) error {
	e := c.Engine
	var text strings.Builder
	for _, event := range slices.Sorted(maps.Keys(e.Latency)) {
		history := e.Latency[event]
		var total time.Duration
		for _, sample := range history.Samples {
			total += sample.Took
		}
		fmt.Fprintf(&text, "%s: %d recent second(s) had a delay, of %d ms on average. The last was %d s ago, and the worst ever was %d ms.\n",
			event, len(history.Samples), total.Milliseconds()/int64(len(history.Samples)),
			c.Time().Unix()-history.Latest().Second, history.Max.Milliseconds())
	}
	switch {
	case e.Config.LatencyThreshold == 0:
		text.WriteString("The latency monitor is off. CONFIG SET latency-monitor-threshold <milliseconds> turns it on.\n")
	case len(e.Latency) == 0:
		fmt.Fprintf(&text, "No command has taken %d ms.\n", e.Config.LatencyThreshold.Milliseconds())
	default:
		text.WriteString("SLOWLOG GET names the slow commands, and 'tenon top' the slow functions.\n")
	}
	c.Reply.Verbatim("txt", text.String())
	return nil
}

func latencyHistogram(c *engine.Call) error {
	asked := map[*engine.Command]bool{}
	for _, name := range c.Args[2:] {
		if command := c.Engine.Commands.Named(string(name)); command != nil {
			asked[command] = true
			for i := range command.Subcommands {
				asked[&command.Subcommands[i]] = true
			}
		}
	}
	var shown []*engine.Command
	for command := range c.Engine.Commands.All() {
		if command.Stats.Latency.Count() > 0 && (len(c.Args) == 2 || asked[command]) {
			shown = append(shown, command)
		}
	}
	c.Reply.Map(len(shown))
	for _, command := range shown {
		writeHistogram(resp.Field(c.Reply, command.FullName), &command.Stats.Latency)
	}
	return nil
}

// writeHistogram gives the running count at each bound where it rises.
func writeHistogram(w resp.Writer, h *functions.Histogram) {
	var pairs []int64
	var previous int64
	for i, count := range h.Cumulative() {
		if count > previous {
			pairs, previous = append(pairs, functions.Bound(i).Microseconds(), count), count
		}
	}
	w.Map(2)
	resp.Field(w, "calls").Int(h.Count())
	resp.Field(w, "histogram_usec").Map(len(pairs) / 2)
	for _, n := range pairs {
		w.Int(n)
	}
}

func latencySection(r *report, e *engine.Engine) {
	for command := range e.Commands.All() {
		if h := &command.Stats.Latency; h.Count() > 0 {
			micros := func(q float64) float64 { return float64(h.Quantile(q)) / float64(time.Microsecond) }
			r.add("latency_percentiles_usec_"+command.FullName, fmt.Sprintf("p50=%.3f,p99=%.3f,p99.9=%.3f", micros(0.5), micros(0.99), micros(0.999)))
		}
	}
}
