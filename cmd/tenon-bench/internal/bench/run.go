package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// session is one run of the workloads.
type session struct {
	*options
	lab     *lab
	servers []*subject // Tenon is the first
	loaded  string     // the name of the data that the servers hold
}

// run prints a row for each workload and pipeline. A workload that fails gets no
// figures, and the rest still run.
func (s *session) run(ctx context.Context, workloads []workload.Workload, out io.Writer) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	table := newCallTable(out, s.lab.programs, workloads)
	var failures []error
	for _, w := range workloads {
		err := s.compare(ctx, w, table)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			table.failure(w.Name)
			failures, s.loaded = append(failures, fmt.Errorf("%s: %w", w.Name, err)), ""
		}
	}
	for _, pipeline := range s.pipelines {
		table.mean(pipeline)
	}
	if s.chart != "" && failures == nil { // a chart with rows missing would mislead
		return os.WriteFile(s.chart, table.chart(), 0o666)
	}
	return errors.Join(failures...)
}

func (s *session) start(ctx context.Context) error {
	for _, p := range s.lab.programs {
		started, err := s.lab.startMeasured(ctx, p, s.lab.serverProcessor, s.idle)
		if err != nil {
			return err
		}
		if s.replica {
			if started.replica, err = s.lab.start(ctx, p, s.lab.loadProcessor); err == nil {
				err = started.replica.Follow(ctx, started.Server)
			}
		}
		if err == nil {
			err = started.openIdle(ctx, s.idle)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		s.servers = append(s.servers, started)
	}
	return nil
}

func (s *session) compare(ctx context.Context, w workload.Workload, table *callTable) error {
	contenders, err := s.prepare(ctx, w)
	if err != nil {
		return err
	}
	pipelines := s.pipelines
	if w.Unpipelined {
		pipelines = []int{1}
	}
	return server.OnProcessor(s.lab.loadProcessor, func() error {
		if err := s.fill(ctx, w.Data, contenders); err != nil {
			return err
		}
		slowest, err := probe(ctx, w, contenders)
		if err != nil {
			return err
		}
		for _, pipeline := range pipelines {
			job := s.job(w, pipeline, slowest)
			figures, err := measure(ctx, job, s.rounds, contenders)
			if err != nil {
				return err
			}
			table.row(w.Name, job, figures)
		}
		return nil
	})
}
