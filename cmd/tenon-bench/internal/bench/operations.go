package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/server"
)

// operations is one run of the second table.
type operations struct {
	*setup
	keys, manyKeys, idle int
	pipeline             int
	rest, duration       time.Duration
	awaitCollection      bool
	lab                  *lab
}

func operationsCommand(common *setup) *cobra.Command {
	o := operations{setup: common}
	cmd := &cobra.Command{
		Use:   "operations",
		Short: "Compare memory, latency, snapshots, a full sync and loading functions",
		Long: `Each trial starts each server afresh, and runs it alone. Strings have 32 bytes,
and hashes three short fields. The ratio is the better peer's figure over
Tenon's, so above 1 Tenon is ahead.

  memory    Resident memory after a rest, and its peak.
  idle      Resident memory and processor time with silent connections.
  sync      From REPLICAOF until a replica of the same program has the data.
  snapshot  SAVE; a restart, until the first PONG; and the slowest SET of one
            client that writes throughout a BGSAVE.
  function  The first FUNCTION LOAD of the rate limiter. The peers load its Lua.
  latency   Each connection overwrites a key and adds a key by turns, and sends
            again as soon as it is answered. Tenon's run goes on past --duration until
            it has included a whole collection of garbage, which may take over
            two minutes.

The servers are not pinned for sync, snapshot and function.`,
		Example: `  tenon-bench operations --redis redis-server --valkey valkey-server
  tenon-bench operations --redis redis-server --run snapshot --keys 10000000`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if min(o.keys, o.manyKeys, o.idle, o.connections, o.pipeline) < 1 || min(o.rest, o.duration) <= 0 {
				return errors.New("--keys, --many-keys, --idle, --connections, --pipeline, --rest and --duration must be positive")
			}
			trials, err := choose(o.setup, o.trials(), func(t trial) string { return t.name }, cmd.OutOrStdout())
			if err != nil || o.list {
				return err
			}
			return withLab(cmd.Context(), *o.setup, func(l *lab) error {
				o.lab = l
				return o.run(cmd.Context(), trials, cmd.OutOrStdout())
			})
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&o.keys, "keys", 1_000_000, "The number of keys for memory, sync and snapshot.")
	flags.IntVar(&o.manyKeys, "many-keys", 10_000_000, "The number of keys for latency.")
	flags.DurationVar(&o.duration, "duration", 20*time.Second, "How long latency is measured.")
	flags.BoolVar(&o.awaitCollection, "await-collection", true, "Go on measuring Tenon's latency until it has collected garbage.")
	flags.IntVar(&o.pipeline, "pipeline", 1, "The number of calls that a connection sends at once, for latency.")
	flags.IntVar(&o.idle, "idle", 10_000, "The number of connections for idle.")
	flags.DurationVar(&o.rest, "rest", 4*time.Second, "How long a server rests for memory and idle.")
	return cmd
}

// run prints a row for each figure. A trial that fails gets none, and the rest still run.
func (o *operations) run(ctx context.Context, trials []trial, out io.Writer) error {
	headings, width := []string{"Figure", "Ratio"}, 0
	for _, p := range o.lab.programs {
		headings = append(headings, p.Name)
	}
	for _, t := range trials {
		for _, figure := range t.figures {
			width = max(width, len(t.name+": "+figure))
		}
	}
	table := newTable(out, width, headings)
	var failures []error
	for _, t := range trials {
		rows, err := o.compare(ctx, t)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			table.print(t.name, "failed")
			failures = append(failures, fmt.Errorf("%s: %w", t.name, err))
		}
		for i, costs := range rows {
			cells := []string{t.name + ": " + t.figures[i], ""}
			if t.figures[i] != runLength {
				cells[1] = ratioOf(costs).String()
			}
			for _, cost := range costs {
				cells = append(cells, threeDigits(cost))
			}
			table.print(cells...)
		}
	}
	return errors.Join(failures...)
}

// compare returns, for each of the trial's figures, each server's.
func (o *operations) compare(ctx context.Context, t trial) ([][]float64, error) {
	rows := make([][]float64, len(t.figures))
	for _, p := range o.lab.programs {
		figures, err := o.try(ctx, t, p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		for i, figure := range figures {
			rows[i] = append(rows[i], figure)
		}
	}
	return rows, nil
}

func (o *operations) try(ctx context.Context, t trial, p server.Program) (figures []float64, err error) {
	defer o.lab.clear()
	serverProcessor, loadProcessor := o.lab.serverProcessor, o.lab.loadProcessor
	if t.unpinned {
		serverProcessor, loadProcessor = server.AnyProcessor, server.AnyProcessor
	}
	s, err := o.lab.startMeasured(ctx, p, serverProcessor, t.idle)
	if err != nil {
		return nil, err
	}
	err = server.OnProcessor(loadProcessor, func() (err error) {
		figures, err = t.run(ctx, s)
		return err
	})
	return figures, err
}
