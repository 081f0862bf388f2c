package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
)

const logInterval = 100 * time.Millisecond

func logsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs [NAME...]",
		Short: "Follow what functions log",
		Long: `Show the latest lines that scripts and functions logged, and follow new ones.

Each NAME is a library or a function. With none, every line is shown.`,
		Example: `  tenon logs
  tenon logs visits --tail 100 --no-follow`,
	}
	f := follower{cmd: cmd}
	tail := cmd.Flags().UintP("tail", "n", 10, "Start with this `many` earlier lines")
	once := cmd.Flags().Bool("no-follow", false, "Stop after those")
	cmd.Flags().BoolVar(&f.json, "json", false, "Print a JSON object for each line")
	target := connected(cmd, func(server *client.Client, names []string) error {
		f.server, f.names = server, names
		lines, _, err := f.fetch()
		if err != nil {
			return err
		}
		if err := f.print(lines[uint(len(lines))-min(uint(len(lines)), *tail):]); err != nil || *once {
			return err
		}
		cmd.PrintErrf("Following %s. Ctrl-C stops.\n", server.Addr())
		return repeat(cmd.Context(), logInterval, f.catchUp)
	})
	cmd.ValidArgsFunction = completeFirst(target, (*client.Client).LibraryNames)
	return cmd
}

type follower struct {
	cmd    *cobra.Command
	server *client.Client
	names  []string
	json   bool
	cursor int64
	lost   bool // the last fetch failed
}

// fetch returns the wanted lines since the last fetch, and counts those of any
// name that were missed.
func (f *follower) fetch() (lines []client.Line, missed int64, err error) {
	logs, err := f.server.Logs(f.cmd.Context(), f.cursor)
	if err != nil {
		return nil, 0, err
	}
	f.cursor = logs.Cursor
	return slices.DeleteFunc(logs.Lines, func(line client.Line) bool { return !f.wants(line) }), logs.Missed, nil
}

func (f *follower) wants(line client.Line) bool {
	return len(f.names) == 0 || slices.ContainsFunc(f.names, func(name string) bool {
		return name == line.Library || strings.EqualFold(name, line.Function)
	})
}

// catchUp prints what is new. It outlasts a restart of the server.
func (f *follower) catchUp() error {
	lines, missed, err := f.fetch()
	switch {
	case err != nil && !f.lost && f.cmd.Context().Err() == nil:
		printError(f.cmd, fmt.Errorf("%w\nStill trying. Ctrl-C stops", err))
	case err == nil && f.lost:
		f.cmd.PrintErrf("Following %s again.\n", f.server.Addr())
	}
	f.lost = err != nil
	if missed > 0 {
		f.cmd.PrintErrf("Missed %d lines, which came faster than they were read.\n", missed)
	}
	return f.print(lines)
}

func (f *follower) print(lines []client.Line) (err error) {
	for _, line := range lines {
		if f.json {
			err = show.JSON(f.cmd.OutOrStdout(), line)
		} else {
			source := cmp.Or(strings.Trim(line.Library+"."+line.Function, "."), "(loading)")
			text := fmt.Sprintf("%s %-5s %s: %s", line.At.Format("15:04:05.000"), strings.ToUpper(line.Level), source, line.Text)
			_, err = fmt.Fprintln(f.cmd.OutOrStdout(), show.Text(text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
