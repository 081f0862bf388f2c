// Package bench is the tenon-bench command line: it builds what is needed, runs the
// workloads on each server in turn, and prints the table.
package bench

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/workload"
)

type options struct {
	appendOnly           string
	profile              string
	tenon, redis, valkey string
	source               string
	pattern              string
	list                 bool
	pipelines            []int
	connections, rounds  int
	round                time.Duration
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
slow that a batch on every connection would outlast a round gets fewer of them.`,
		Example: `  tenon-bench --redis redis-server --valkey valkey-server
  tenon-bench --redis redis-server --pipeline 32 --run 'token_bucket|^hash/.*/direct'`,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workloads, err := o.choose()
			if err != nil {
				return err
			}
			if !o.list {
				return run(cmd.Context(), &o, workloads, cmd.OutOrStdout())
			}
			for _, w := range workloads {
				fmt.Fprintln(cmd.OutOrStdout(), w.Name)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.redis, "redis", "", "The `program` of Redis to compare with.")
	flags.StringVar(&o.valkey, "valkey", "", "The `program` of Valkey to compare with.")
	flags.StringVar(&o.tenon, "tenon", "", "The `program` of Tenon. Without it, one is built from --source.")
	flags.StringVar(&o.source, "source", ".", "The `folder` of Tenon's checkout, which has the examples too.")
	flags.StringVar(&o.pattern, "run", "", "Run only the workloads whose names match this `regexp`.")
	flags.StringVar(&o.profile, "profile", "", "Write a CPU profile of Tenon to this `file`.")
	flags.StringVar(&o.appendOnly, "appendonly", "no", "Whether every server logs its writes: yes or no.")
	flags.BoolVar(&o.list, "list", false, "Print the workloads' names, and run none.")
	flags.IntSliceVar(&o.pipelines, "pipeline", []int{1, 32}, "The numbers of calls that a connection sends at once.")
	flags.IntVar(&o.connections, "connections", 50, "The number of connections.")
	flags.IntVar(&o.rounds, "rounds", 4, "The rounds that each server gets for each row, after one to warm up.")
	flags.DurationVar(&o.round, "round", 150*time.Millisecond, "The length of a round.")
	return cmd
}

// choose checks the options, and returns the workloads that they ask for.
func (o *options) choose() ([]workload.Workload, error) {
	if slices.Min(append([]int{o.connections, o.rounds, int(o.round)}, o.pipelines...)) < 1 {
		return nil, errors.New("--pipeline, --connections, --rounds and --round must be positive")
	}
	pattern, err := regexp.Compile(o.pattern)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	chosen := slices.DeleteFunc(workload.All(), func(w workload.Workload) bool { return !pattern.MatchString(w.Name) })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no workload matches %q; --list shows their names", o.pattern)
	}
	return chosen, nil
}
