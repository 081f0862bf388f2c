package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
)

const clearScreen = "\x1b[H\x1b[2J"

func topCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top",
		Short: "Watch the calls, latency and memory of functions",
		Long: `Show the calls and latency of each function since it was loaded, the busiest
first, and the memory and restarts of each library.

On a terminal it keeps refreshing. Elsewhere it prints once.`,
		Example: `  tenon top
  tenon top --json`,
		Args: withUsage(cobra.ExactArgs(0)),
	}
	interval := cmd.Flags().Duration("interval", time.Second, "The `time` between refreshes")
	once := cmd.Flags().Bool("once", false, "Print once, even on a terminal")
	asJSON := cmd.Flags().Bool("json", false, "Print JSON, once")
	connected(cmd, func(server *client.Client, _ []string) error {
		if *interval <= 0 {
			return usageError(cmd, errors.New("--interval must be positive, such as 2s"))
		}
		ctx, out, terminal := cmd.Context(), cmd.OutOrStdout(), int(os.Stdout.Fd())
		current, err := takeSample(ctx, server)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return show.JSON(out, current.libraries)
		case *once || !term.IsTerminal(terminal):
			_, err = io.WriteString(out, current.describe(sample{}))
			return err
		}
		var previous sample
		draw := func() error {
			_, height, _ := term.GetSize(terminal) // 0 if it is not known
			_, err := io.WriteString(out, clearScreen+fit(current.describe(previous), height))
			return err
		}
		if err := draw(); err != nil {
			return err
		}
		return repeat(ctx, *interval, func() error {
			previous = current
			if current, err = takeSample(ctx, server); err != nil {
				return err
			}
			return draw()
		})
	})
	return cmd
}

// fit drops the lines that would scroll the first ones off a screen.
func fit(text string, height int) string {
	lines := slices.Collect(strings.Lines(text))
	if height <= 1 || len(lines) < height {
		return text
	}
	return strings.Join(lines[:height-1], "")
}

// sample is the server's metrics at one time.
type sample struct {
	at         time.Time
	libraries  []client.LibraryMetrics
	running    string
	runningFor time.Duration
}

func takeSample(ctx context.Context, server *client.Client) (s sample, err error) {
	if s.libraries, err = server.Metrics(ctx); err != nil {
		return s, err
	}
	s.at = time.Now()
	s.running, s.runningFor, err = server.Running(ctx)
	return s, err
}

type functionRow struct {
	client.FunctionMetrics
	library string
}

// functions returns the functions of every library, by the time that they took.
func (s sample) functions() (rows []functionRow) {
	for _, library := range s.libraries {
		for _, function := range library.Functions {
			rows = append(rows, functionRow{function, library.Name})
		}
	}
	slices.SortStableFunc(rows, func(a, b functionRow) int { return cmp.Compare(b.Total, a.Total) })
	return rows
}

// describe draws the sample, with rates for the functions that previous has too.
func (s sample) describe(previous sample) string {
	var running string
	if s.running != "" {
		running = fmt.Sprintf("%s has been running for %s. 'tenon kill' stops it.\n\n", show.Text(s.running), show.Duration(s.runningFor))
	}
	if len(s.libraries) == 0 {
		return running + noLibraries
	}
	callsBefore := map[string]int64{}
	for _, f := range previous.functions() {
		callsBefore[f.Name] = f.Calls
	}
	functions := show.Table{{"FUNCTION", "LIBRARY", "CALLS", "CALLS/S", "ERRORS", "KILLS", "ROLLBACKS", "P50", "P99", "MAX", "TOTAL"}}
	for _, f := range s.functions() {
		rate := "-"
		if before, known := callsBefore[f.Name]; known && before <= f.Calls { // a deploy starts the count again
			rate = fmt.Sprintf("%.0f", float64(f.Calls-before)/s.at.Sub(previous.at).Seconds())
		}
		functions.Add(f.Name, f.library, f.Calls, rate, f.Errors, f.Kills, f.Rollbacks,
			show.Duration(f.P50), show.Duration(f.P99), show.Duration(f.Max), show.Duration(f.Total))
	}
	libraries := show.Table{{"LIBRARY", "MEMORY", "RESTARTS"}}
	for _, library := range s.libraries {
		libraries.Add(library.Name, show.Size(library.Memory), library.Restarts)
	}
	return running + functions.String() + "\n" + libraries.String()
}
