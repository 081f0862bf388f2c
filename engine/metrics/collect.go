package metrics

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/functions"
)

// collector copies numbers under the engine's lock, which is free between the slices of
// a long call too, and makes metrics of them afterwards.
type collector struct{ engine *engine.Engine }

// Describe sends nothing, which tells the registry that the metrics come and go.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	var r reading
	c.engine.Locked(func() {
		r.readServer(c.engine)
		r.readExtensions(c.engine.Extensions)
		r.readCommands(c.engine.Commands)
		r.readLibraries(&c.engine.Libraries)
	})
	for _, s := range r.samples {
		out <- s.metric(s.value, s.label...)
	}
	// A few at a time, so that no number of functions holds up the engine.
	var batch [64]functionReading
	for some := range slices.Chunk(r.functions, len(batch)) {
		c.engine.Locked(func() {
			for i, fn := range some {
				batch[i] = readFunction(fn)
			}
		})
		for i := range some {
			batch[i].send(out)
		}
	}
}

// reading is the figures of one moment.
type reading struct {
	samples   []sample
	functions []*functions.Function // to be read next
}

type sample struct {
	*family
	value float64
	label []string
}

func (r *reading) add(f *family, value float64, label ...string) {
	r.samples = append(r.samples, sample{f, value, label})
}

// family is a metric's name and meaning.
type family struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func gauge(name, help string, labels ...string) *family {
	return &family{prometheus.NewDesc("tenon_"+name, help, labels, nil), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) *family {
	return &family{prometheus.NewDesc("tenon_"+name+"_total", help, labels, nil), prometheus.CounterValue}
}

func (f *family) metric(value float64, labels ...string) prometheus.Metric {
	metric, err := prometheus.NewConstMetric(f.desc, f.kind, value, labels...)
	if err != nil {
		return prometheus.NewInvalidMetric(f.desc, err)
	}
	return metric
}

var (
	functionCalls     = counter("function_calls", "Calls of a function, nested ones included.", "library", "function")
	functionErrors    = counter("function_errors", "Calls that returned or raised an error, panicked or trapped.", "library", "function")
	functionKills     = counter("function_kills", "Calls that KILL, a limit or a shutdown stopped.", "library", "function")
	functionRollbacks = counter("function_rollbacks", "Calls whose writes were undone.", "library", "function")
	functionDuration  = prometheus.NewDesc("tenon_function_duration_seconds", "How long calls took.", []string{"library", "function"}, nil)

	libraryMemory   = gauge("library_memory_bytes", "Memory that a library holds between calls.", "library")
	libraryRestarts = counter("library_restarts", "Times that a library lost the state that it keeps between calls.", "library")
)

// durationBounds is how many of the histogram's bounds are shown: up to 17 seconds.
const durationBounds = 25

type functionReading struct {
	library, name                          string
	calls, errors, kills, rollbacks, timed int64
	total                                  time.Duration
	below                                  functions.Cumulative
}

func (r *reading) readLibraries(libraries *functions.Libraries) {
	for _, library := range libraries.All() {
		r.add(libraryMemory, float64(library.Memory()), library.Name)
		r.add(libraryRestarts, float64(library.Restarts()), library.Name)
		r.functions = append(r.functions, library.Functions...)
	}
}

func readFunction(fn *functions.Function) functionReading {
	s := &fn.Stats
	return functionReading{fn.Library.Name, fn.Name, s.Calls, s.Errors, s.Kills, s.Rollbacks, s.Latency.Count(), s.Latency.Total, s.Latency.Cumulative()}
}

func (f *functionReading) send(out chan<- prometheus.Metric) {
	out <- functionCalls.metric(float64(f.calls), f.library, f.name)
	out <- functionErrors.metric(float64(f.errors), f.library, f.name)
	out <- functionKills.metric(float64(f.kills), f.library, f.name)
	out <- functionRollbacks.metric(float64(f.rollbacks), f.library, f.name)
	if f.timed == 0 { // an idle function is not worth a series for each bucket
		return
	}
	buckets := make(map[float64]uint64, durationBounds)
	for i, count := range f.below[:durationBounds] {
		buckets[functions.Bound(i).Seconds()] = uint64(count)
	}
	histogram, err := prometheus.NewConstHistogram(functionDuration, uint64(f.timed), f.total.Seconds(), buckets, f.library, f.name)
	if err != nil {
		histogram = prometheus.NewInvalidMetric(functionDuration, err)
	}
	out <- histogram
}
