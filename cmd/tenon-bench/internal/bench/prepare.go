package bench

import (
	"context"
	"fmt"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// contender is a server, with the calls by which it does a workload.
type contender struct {
	*subject
	cycle []load.Call
}

// run sends a job, with the contender's cycle.
func (c contender) run(ctx context.Context, job load.Job, result *load.Result) error {
	job.Cycle = c.cycle
	return c.blame(c.subject.run(ctx, job, result))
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
		started.busy.Close() // so that no workload inherits another's buffers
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
	module, err := s.lab.builder.library(ctx, library.Dir)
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
	flush := []load.Call{{Command: "FLUSHALL SYNC", Want: "+OK"}}
	for _, c := range contenders {
		cycle := data.Fill
		if cycle == nil {
			cycle = c.cycle
		}
		err := c.fill(ctx, flush, 1)
		if err == nil {
			err = c.fill(ctx, cycle, data.Size)
		}
		if err == nil && data.Finish != nil {
			err = c.fill(ctx, data.Finish, 1)
		}
		if err != nil {
			return c.blame(err)
		}
	}
	s.loaded = data.Name
	return nil
}
