// Package bench is the tenon-bench command line: it builds what is needed, runs the
// workloads on each server in turn, and prints the table.
package bench

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

// options is what the table of calls takes.
type options struct {
	setup
	pipelines         []int
	rounds, idle      int
	round             time.Duration
	headline, replica bool
	chart             string
}

// Command returns the command line.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "tenon-bench",
		Short: "Time Tenon beside Redis and Valkey",
		Long: `tenon-bench starts Tenon and the peers that it is given, on loopback and by default
without persistence, and runs each workload on each server in interleaved rounds. The
servers are pinned to one processor, and the load to another. Every reply is
checked. Where Tenon runs a library in Go or Rust, the peers run its Lua version.

It prints a Markdown table. For each server it has the processor time spent on
a call, the calls in a second, and the 99th percentile of latency. The ratio is
the better peer's processor time over Tenon's, so above 1 Tenon is ahead. Work so
slow that a batch on every connection would outlast a round gets fewer of them.
The big/ workloads are never pipelined.`,
		Example: `  tenon-bench --redis redis-server --valkey valkey-server
  tenon-bench --redis redis-server --pipeline 32 --run 'token_bucket|^hash/.*/direct'
  tenon-bench --redis redis-server --pipeline 32 --headline --chart speed.svg`,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workloads, err := o.workloads(cmd.OutOrStdout())
			if err != nil || o.list {
				return err
			}
			return withLab(cmd.Context(), o.setup, func(l *lab) error {
				s := session{options: &o, lab: l}
				return s.run(cmd.Context(), workloads, cmd.OutOrStdout())
			})
		},
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	flags := cmd.PersistentFlags()
	flags.SortFlags = false
	flags.StringVar(&o.redis, "redis", "", "The `program` of Redis to compare with.")
	flags.StringVar(&o.valkey, "valkey", "", "The `program` of Valkey to compare with.")
	flags.StringVar(&o.tenon, "tenon", "", "The `program` of Tenon. Without it, one is built from --source.")
	flags.StringVar(&o.tenonFlags, "tenon-flags", "", "Further `flags` for Tenon alone, separated by spaces.")
	flags.StringVar(&o.source, "source", ".", "The `folder` of Tenon's checkout, which has the examples too.")
	flags.StringVar(&o.pattern, "run", "", "Run only the workloads whose names match this `regexp`.")
	flags.BoolVar(&o.list, "list", false, "Print the workloads' names, and run none.")
	flags.StringVar(&o.profile, "profile", "", "Write a CPU profile of Tenon to this `file`.")
	flags.StringVar(&o.appendOnly, "appendonly", "no", "Whether every server logs its writes: yes or no.")
	flags.BoolVar(&o.tls, "tls", false, "Send the load over TLS. Handshakes are not timed.")
	flags.BoolVar(&o.pin, "pin", true, "Pin the servers and the load. With --pin=false they share all processors.")
	flags.IntVar(&o.port, "port", 0, "The first of the ports to give the servers. Without it, any that are free.")
	flags.IntVar(&o.connections, "connections", 50, "The number of connections.")

	flags = cmd.Flags()
	flags.SortFlags = false
	flags.IntSliceVar(&o.pipelines, "pipeline", []int{1, 32}, "The numbers of calls that a connection sends at once.")
	flags.IntVar(&o.rounds, "rounds", 4, "The rounds that each server gets for each row, after one to warm up.")
	flags.DurationVar(&o.round, "round", 150*time.Millisecond, "The length of a round.")
	flags.IntVar(&o.idle, "idle", 0, "The number of silent connections that each server holds as well.")
	flags.BoolVar(&o.replica, "replica", false, "Give each server a replica, which runs on the load's processor.")
	flags.BoolVar(&o.headline, "headline", false, "Run only the workloads of the README's chart.")
	flags.StringVar(&o.chart, "chart", "", "Draw the ratios in this SVG `file`.")
	cmd.AddCommand(operationsCommand(&o.setup))
	return cmd
}

// workloads checks the options, and returns the workloads that they ask for.
func (o *options) workloads(out io.Writer) ([]workload.Workload, error) {
	if slices.Min(append([]int{o.connections, o.rounds, int(o.round), o.idle + 1}, o.pipelines...)) < 1 {
		return nil, errors.New("--pipeline, --connections, --rounds, --round and any --idle must be positive")
	}
	if o.chart != "" && o.redis == "" && o.valkey == "" {
		return nil, errors.New("--chart needs --redis or --valkey to compare with")
	}
	from := workload.All
	if o.headline {
		from = workload.Headlines
	}
	return choose(&o.setup, from(), func(w workload.Workload) string { return w.Name }, out)
}

// choose returns what --run matches, and prints the names for --list.
func choose[T any](s *setup, all []T, name func(T) string, out io.Writer) ([]T, error) {
	pattern, err := regexp.Compile(s.pattern)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	chosen := slices.DeleteFunc(all, func(t T) bool { return !pattern.MatchString(name(t)) })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no workload matches %q; --list shows their names", s.pattern)
	}
	if s.list {
		for _, t := range chosen {
			fmt.Fprintln(out, name(t))
		}
	}
	return chosen, nil
}
