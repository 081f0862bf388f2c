package bench

import (
	"context"
	"fmt"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// contender is a server, with the calls by which it does a workload.
type contender struct {
	*server.Server
	cycle []load.Call
}

// run sends a job, whose cycle is the contender's own unless it has one.
func (c contender) run(ctx context.Context, job load.Job, result *load.Result) error {
	if job.Cycle == nil {
		job.Cycle = c.cycle
	}
	return c.blame(load.Run(ctx, c.Port, job, result))
}

func (c contender) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", c.Name, err)
	}
	return nil
}

// prepare gives each server the workload's code.
func (s *session) prepare(ctx context.Context, w workload.Workload) (contenders []contender, err error) {
	for i, started := range s.servers {
		c := contender{started, w.Cycle}
		if i == 0 && w.Library != nil {
			c.cycle, err = w.Library.Cycle, s.loadLibrary(ctx, w.Library)
		} else if w.Script != "" {
			err = c.Client.ScriptLoad(ctx, w.Script).Err()
		}
		if err != nil {
			return nil, c.blame(err)
		}
		contenders = append(contenders, c)
	}
	return contenders, nil
}

func (s *session) loadLibrary(ctx context.Context, library *workload.Library) error {
	module, err := s.builder.library(ctx, library.Dir)
	if err != nil {
		return err
	}
	return s.servers[0].Client.FunctionLoadReplace(ctx, string(module)).Err()
}

// fill gives each server the data, unless they hold it already.
func (s *session) fill(ctx context.Context, data workload.Data, contenders []contender) error {
	if s.loaded == data.Name {
		return nil
	}
	const pipeline = 1000
	flush := []load.Call{{Command: "FLUSHALL SYNC", Want: "+OK"}}
	jobs := []load.Job{{Cycle: flush, Cycles: 1}, {Cycle: data.Fill, Cycles: data.Size}}
	if data.Finish != nil {
		jobs = append(jobs, load.Job{Cycle: data.Finish, Cycles: 1})
	}
	for _, c := range contenders {
		for _, job := range jobs {
			job.Connections, job.Pipeline, job.InOrder = 1, pipeline, true
			if err := c.run(ctx, job, new(load.Result)); err != nil {
				return err
			}
		}
	}
	s.loaded = data.Name
	return nil
}
