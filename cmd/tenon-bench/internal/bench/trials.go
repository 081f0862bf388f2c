package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
)

// trial is something to do with a fresh server.
type trial struct {
	name string
	// figures names what run returns, of which less is always better.
	figures []string
	run     func(ctx context.Context, s *subject) ([]float64, error)
	// unpinned is for wall times of work that a server does in the background.
	unpinned bool
	idle     int // the idle connections that it opens
}

// runLength is the one figure that is no cost, and so gets no ratio.
const runLength = "length of the run, s"

const longValue = "a-value-that-is-32-bytes-long-00"

var (
	setString = []load.Call{{Command: "SET key:<element> " + longValue, Want: "+OK"}}
	setHash   = []load.Call{{Command: "HSET user:<element> name user<digits> email <digits>@example.com visits <element>", Want: ":3"}}
)

func (o *operations) trials() []trial {
	resident := []string{"at rest, MB", "peak, MB"}
	keys, manyKeys := "/"+shortCount(o.keys), "/"+shortCount(o.manyKeys)
	all := []trial{
		{name: "memory/strings" + keys, figures: resident, run: o.memory(setString)},
		{name: "memory/hashes" + keys, figures: resident, run: o.memory(setHash)},
		{name: "idle/" + shortCount(o.idle), figures: []string{"resident, MB", "CPU, ms a second"}, run: o.idleness, idle: o.idle},
		{name: "sync" + keys, figures: []string{"full sync, s"}, run: o.fullSync, unpinned: true},
		{name: "snapshot" + keys, figures: []string{"SAVE, s", "load, s", "worst delay, ms"}, run: o.snapshot, unpinned: true},
	}
	for _, language := range []string{"lua", "go", "rust"} {
		all = append(all, trial{name: "function/" + language, figures: []string{"FUNCTION LOAD, ms"}, run: o.functionLoad(language), unpinned: true})
	}
	return append(all, trial{name: "latency" + manyKeys, figures: []string{"p99, ms", "p99.9, ms", "worst, ms", runLength}, run: o.latency})
}

func shortCount(n int) string {
	switch {
	case n%1e6 == 0:
		return strconv.Itoa(n/1e6) + "M"
	case n%1e3 == 0:
		return strconv.Itoa(n/1e3) + "K"
	}
	return strconv.Itoa(n)
}

func megabytes(bytes int) float64 { return float64(bytes) / (1 << 20) }

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (s *subject) expectKeys(ctx context.Context, want int) error {
	got, err := s.Client.DBSize(ctx).Result()
	if err == nil && got != int64(want) {
		err = fmt.Errorf("it holds %d keys, not %d", got, want)
	}
	return err
}

func (o *operations) memory(cycle []load.Call) func(context.Context, *subject) ([]float64, error) {
	return func(ctx context.Context, s *subject) ([]float64, error) {
		if err := s.fill(ctx, cycle, o.keys); err != nil {
			return nil, err
		}
		sleep(ctx, o.rest)
		now, peak, err := s.Memory()
		return []float64{megabytes(now), megabytes(peak)}, errors.Join(err, s.expectKeys(ctx, o.keys))
	}
}

func (o *operations) idleness(ctx context.Context, s *subject) ([]float64, error) {
	if err := s.openIdle(ctx, o.idle); err != nil {
		return nil, err
	}
	sleep(ctx, o.rest/2) // for the work of connecting to end
	before, beforeErr := s.ProcessorTime()
	began := time.Now()
	sleep(ctx, o.rest)
	after, afterErr := s.ProcessorTime()
	share := millis(after-before) / time.Since(began).Seconds()
	now, _, err := s.Memory()
	// A second call on each connection shows that none was dropped.
	return []float64{megabytes(now), share}, errors.Join(beforeErr, afterErr, err, s.openIdle(ctx, o.idle))
}

// latency has every connection overwrite a key and add a key by turns, each as soon
// as the last is answered. The new value is longer, so that the old one is garbage.
func (o *operations) latency(ctx context.Context, s *subject) ([]float64, error) {
	if err := s.fill(ctx, setString, o.manyKeys); err != nil {
		return nil, err
	}
	job := load.Job{Size: o.manyKeys, Connections: o.connections, Pipeline: o.pipeline, Duration: o.duration, Cycle: []load.Call{
		{Command: "SET key:<element> " + longValue + "-and-then-<digits>", Want: "+OK"},
		{Command: "SET new:<serial> " + longValue, Want: "+OK"},
	}}
	if s.Name == tenon && o.awaitCollection {
		job.While = s.yetToCollect()
	}
	var result load.Result
	if err := s.run(ctx, job, &result); err != nil {
		return nil, err
	}
	figures := []float64{millis(result.Latency(0.99)), millis(result.Latency(0.999)), millis(result.Latency(1)), result.Elapsed.Seconds()}
	return figures, s.expectKeys(ctx, o.manyKeys+result.Calls/len(job.Cycle))
}

// yetToCollect returns a test that is cheap enough for every call, and that holds
// until a whole collection has passed. Go starts one at least every two minutes.
func (s *subject) yetToCollect() func() bool {
	began := time.Now()
	waiting, asked := true, began
	return func() bool {
		if waiting && time.Since(asked) > 250*time.Millisecond {
			waiting, asked = !s.CollectedSince(began), time.Now()
		}
		return waiting
	}
}

// fullSync times REPLICAOF, until the replica has loaded the data.
func (o *operations) fullSync(ctx context.Context, s *subject) ([]float64, error) {
	if err := s.fill(ctx, setString, o.keys); err != nil {
		return nil, err
	}
	replica, err := o.lab.start(ctx, o.lab.program(s.Name), server.AnyProcessor)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	err = replica.Follow(ctx, s.Server)
	return []float64{time.Since(began).Seconds()}, errors.Join(err, replica.expectKeys(ctx, o.keys))
}

func (o *operations) snapshot(ctx context.Context, s *subject) ([]float64, error) {
	if err := s.fill(ctx, setString, o.keys); err != nil {
		return nil, err
	}
	began := time.Now()
	if err := s.Client.Save(ctx).Err(); err != nil {
		return nil, err
	}
	save := time.Since(began)
	delay, err := o.delayOfBackgroundSave(ctx, s)
	if err != nil {
		return nil, err
	}

	s.Stop()
	began = time.Now()
	restarted, err := s.Start(ctx)
	if err != nil {
		return nil, err
	}
	s.Server = restarted
	return []float64{save.Seconds(), time.Since(began).Seconds(), millis(delay)}, s.expectKeys(ctx, o.keys)
}

// delayOfBackgroundSave returns the slowest SET of one client that writes throughout.
func (o *operations) delayOfBackgroundSave(ctx context.Context, s *subject) (time.Duration, error) {
	var saved atomic.Bool
	saveErr := make(chan error, 1)
	go func() {
		defer saved.Store(true)
		sleep(ctx, 20*time.Millisecond) // so that the writer is there for a fork
		err := s.Client.BgSave(ctx).Err()
		if err == nil {
			err = s.Await(ctx, func() bool { return s.Info(ctx, "Persistence", "rdb_bgsave_in_progress") == "0" })
		}
		if err == nil && s.Info(ctx, "Persistence", "rdb_last_bgsave_status") != "ok" {
			err = errors.New("BGSAVE failed")
		}
		saveErr <- err
	}()
	var result load.Result
	job := load.Job{Cycle: setString, Size: o.keys, Connections: 1, Pipeline: 1, While: func() bool { return !saved.Load() }}
	err := s.run(ctx, job, &result)
	return result.Latency(1), errors.Join(err, <-saveErr)
}

// functionLoad times the rate limiter's first load, which no cache helps. The peers
// load its Lua version.
func (o *operations) functionLoad(language string) func(context.Context, *subject) ([]float64, error) {
	const example = "examples/ratelimit/"
	return func(ctx context.Context, s *subject) (_ []float64, err error) {
		var code []byte
		if s.Name == tenon && language != "lua" {
			code, err = o.lab.builder.library(ctx, example+language)
		} else {
			code, err = os.ReadFile(filepath.Join(o.source, example, "lua/ratelimit.lua"))
		}
		if err != nil {
			return nil, err
		}
		began := time.Now()
		if err := s.Client.FunctionLoad(ctx, string(code)).Err(); err != nil {
			return nil, err
		}
		took := time.Since(began)
		return []float64{millis(took)}, s.fill(ctx, []load.Call{{Command: "FCALL token_bucket 1 bucket 10 100 1", Want: "*2\r\n:1\r\n"}}, 1)
	}
}
