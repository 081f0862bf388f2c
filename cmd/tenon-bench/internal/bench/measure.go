package bench

import (
	"bytes"
	"context"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// figures is how one server did on one row.
type figures struct {
	load.Result
	processorTime time.Duration
}

func (f *figures) microsPerCall() float64 {
	return float64(f.processorTime) / float64(time.Microsecond) / float64(f.Calls)
}

// probe makes a few calls on each server, and returns the processor time that one
// takes on the slowest. The replies of a pure workload must agree.
func probe(ctx context.Context, w workload.Workload, contenders []contender) (slowest time.Duration, err error) {
	const cycles = 32
	var agreed []byte
	for _, c := range contenders {
		job := load.Job{Size: w.Data.Size, Connections: 1, Pipeline: cycles, Cycles: cycles, Digest: fnv.New64a()}
		var result load.Result
		before, err := c.ProcessorTime()
		if err == nil {
			err = c.run(ctx, job, &result)
		}
		if err != nil {
			return 0, err
		}
		after, err := c.ProcessorTime()
		if err != nil {
			return 0, c.blame(err)
		}
		digest := job.Digest.Sum(nil)
		if w.Pure && agreed != nil && !bytes.Equal(digest, agreed) {
			return 0, fmt.Errorf("%s and %s give different replies", contenders[0].Name, c.Name)
		}
		slowest, agreed = max(slowest, (after-before)/time.Duration(result.Calls)), digest
	}
	return slowest, nil
}

// job returns one round, on as many connections as can each have a batch answered in it.
func (o *options) job(w workload.Workload, pipeline int, perCall time.Duration) load.Job {
	affordable := int(o.round / max(perCall, 1) / time.Duration(pipeline))
	return load.Job{Size: w.Data.Size, Connections: max(1, min(o.connections, affordable)), Pipeline: pipeline, Duration: o.round}
}

// measure gives the servers rounds in turn, so that a slow spell of the machine
// falls on all. A server's processor time runs through the others' rounds too, and
// so includes the work that it puts off, such as collecting garbage.
func measure(ctx context.Context, job load.Job, rounds int, contenders []contender) ([]figures, error) {
	if err := takeTurns(ctx, job, contenders, make([]figures, len(contenders))); err != nil { // to warm up
		return nil, err
	}
	all := make([]figures, len(contenders))
	if err := addProcessorTime(all, contenders, -1); err != nil {
		return nil, err
	}
	for range rounds {
		job.Seed++
		if err := takeTurns(ctx, job, contenders, all); err != nil {
			return nil, err
		}
	}
	return all, addProcessorTime(all, contenders, +1)
}

func takeTurns(ctx context.Context, job load.Job, contenders []contender, all []figures) error {
	for i, c := range contenders {
		if err := c.run(ctx, job, &all[i].Result); err != nil {
			return err
		}
	}
	return nil
}

func addProcessorTime(all []figures, contenders []contender, sign time.Duration) error {
	for i, c := range contenders {
		now, err := c.ProcessorTime()
		if err != nil {
			return c.blame(err)
		}
		all[i].processorTime += sign * now
	}
	return nil
}
