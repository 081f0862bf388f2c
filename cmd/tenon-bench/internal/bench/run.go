package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// session is one run of the benchmark.
type session struct {
	*options
	builder       builder
	servers       []*server.Server // Tenon is the first
	loadProcessor int
	loaded        string // the name of the data that the servers hold
}

// run prints a row for each workload and pipeline. A workload that fails gets no
// figures, and the rest still run.
func run(ctx context.Context, o *options, workloads []workload.Workload, out io.Writer) error {
	dir, err := os.MkdirTemp("", "tenon-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := &session{options: o, builder: builder{o.source, dir}}
	defer s.stop()
	if err := s.start(ctx, dir); err != nil {
		return err
	}

	table := newTable(out, s.servers, workloads)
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
	return errors.Join(failures...)
}

func (s *session) start(ctx context.Context, dir string) error {
	processors, err := server.Processors()
	if err != nil {
		return err
	}
	serverProcessor := processors[len(processors)-1]
	s.loadProcessor = processors[0]
	if s.tenon == "" {
		if s.tenon, err = s.builder.tenon(ctx); err != nil {
			return err
		}
	}
	tenon := []string{s.tenon, "serve"}
	if s.profile != "" {
		tenon = append(tenon, "--cpuprofile", s.profile)
	}
	for _, program := range []struct {
		name    string
		command []string
	}{{"Tenon", tenon}, {"Redis", []string{s.redis}}, {"Valkey", []string{s.valkey}}} {
		if program.command[0] != "" {
			home := filepath.Join(dir, program.name+"-data")
			if err := os.Mkdir(home, 0o700); err != nil {
				return err
			}
			command := slices.Concat(program.command, []string{"--appendonly", s.appendOnly})
			started, err := server.Start(ctx, program.name, command, home, serverProcessor)
			if err != nil {
				return err
			}
			s.servers = append(s.servers, started)
		}
	}
	return nil
}

func (s *session) stop() {
	for _, started := range s.servers {
		started.Stop()
	}
}

func (s *session) compare(ctx context.Context, w workload.Workload, table *table) error {
	contenders, err := s.prepare(ctx, w)
	if err != nil {
		return err
	}
	return server.OnProcessor(s.loadProcessor, func() error {
		if err := s.fill(ctx, w.Data, contenders); err != nil {
			return err
		}
		slowest, err := probe(ctx, w, contenders)
		if err != nil {
			return err
		}
		for _, pipeline := range s.pipelines {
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
