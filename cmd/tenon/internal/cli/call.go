package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
)

var errCallInterrupted = errors.New("interrupted, but the call may still be running\n'tenon kill' stops it and undoes its writes")

type callOptions struct{ trace, dryRun, json bool }

func callCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "call FUNCTION [NUMKEYS [KEY...] [ARG...]]",
		Short: "Call a function, and see what it does",
		Long: `Call a function, as FCALL does, and print its reply.

NUMKEYS says how many of the words after it are keys. Put -- before any that
start with a dash.`,
		Example: `  tenon call hello 1 visits ada
  tenon call --trace hello 1 visits ada
  tenon call --dry-run -- adjust 1 balance -20`,
		Args: withUsage(checkCall),
	}
	var options callOptions
	cmd.Flags().BoolVarP(&options.trace, "trace", "t", false, "Show each command, nested call and log line")
	cmd.Flags().BoolVar(&options.dryRun, "dry-run", false, "Trace a throwaway copy of the library, then undo its writes")
	cmd.Flags().BoolVar(&options.json, "json", false, "Print JSON")
	target := connected(cmd, func(server *client.Client, words []string) error {
		if len(words) == 1 {
			words = append(words, "0")
		}
		run := options.call
		if options.trace || options.dryRun {
			run = options.traceCall
		}
		err := run(cmd, server, words)
		if err != nil && cmd.Context().Err() != nil {
			return errCallInterrupted
		}
		return err
	})
	cmd.Flags().StringVarP(&target.Database, "db", "n", "", "The `number` of the database to call it in (default the URL's, or 0)")
	cmd.ValidArgsFunction = completeFirst(target, (*client.Client).FunctionNames)
	return cmd
}

func checkCall(_ *cobra.Command, words []string) error {
	if len(words) == 0 {
		return errors.New("no function was named")
	}
	if len(words) == 1 {
		return nil
	}
	switch keys, err := strconv.ParseUint(words[1], 10, 31); {
	case err != nil:
		return fmt.Errorf("the number of keys must follow the function's name, and %q is not one", words[1])
	case int(keys) > len(words)-2:
		return fmt.Errorf("the number of keys is %d, which is more than the words after it", keys)
	}
	return nil
}

func (o callOptions) call(cmd *cobra.Command, server *client.Client, words []string) error {
	reply, err := server.Call(cmd.Context(), words)
	if refusal, ok := errors.AsType[client.Refusal](err); ok {
		return fmt.Errorf("%w\nCheck its keys and arguments, or add --dry-run to see each step that it takes", refusal)
	}
	if err != nil {
		return err
	}
	if o.json {
		return show.JSON(cmd.OutOrStdout(), show.Plain(reply))
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), show.Reply(reply))
	return err
}

func (o callOptions) traceCall(cmd *cobra.Command, server *client.Client, words []string) error {
	trace, err := server.Trace(cmd.Context(), words, o.dryRun)
	if err != nil {
		return err
	}
	if o.json {
		trace.Reply = show.Plain(trace.Reply)
		err = show.JSON(cmd.OutOrStdout(), trace)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), o.report(trace))
	}
	if trace.Error != "" {
		return errors.New(show.Text(trace.Error))
	}
	return err
}

func (o callOptions) report(trace client.Trace) string {
	var report string
	if len(trace.Steps) > 0 {
		table := show.Table{{"AT", "TOOK", "STEP"}}
		for _, step := range trace.Steps {
			took := ""
			if step.Took > 0 {
				took = show.Duration(step.Took)
			}
			table.Add(show.Duration(step.At), took, strings.Repeat("| ", int(step.Depth))+describeStep(step))
		}
		report = table.String() + "\n"
	}
	fate := "Any writes were kept."
	switch {
	case o.dryRun:
		fate = "It was a dry run: nothing has changed."
	case trace.RolledBack:
		fate = "Any writes were undone."
	}
	report += fmt.Sprintf("The call took %s. %s\n", show.Duration(trace.Took), fate)
	if trace.Error == "" {
		report += show.Reply(trace.Reply) + "\n"
	}
	return report
}

func describeStep(step client.Step) string {
	result := step.Reply
	if step.Error != "" {
		result = "(error) " + step.Error
	}
	if step.RolledBack {
		result += " (undone)"
	}
	switch step.Kind {
	case "command", "return":
		return step.Text + " -> " + result
	case "log":
		return "log " + step.Level + ": " + step.Text
	case "gap":
		return fmt.Sprintf("... %d steps are left out", step.Skipped)
	default:
		return step.Text
	}
}

func killCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "kill",
		Short:   "Stop the running call, and undo its writes",
		Example: "  tenon kill",
		Args:    withUsage(cobra.ExactArgs(0)),
	}
	connected(cmd, func(server *client.Client, _ []string) error {
		if err := server.Kill(cmd.Context()); err != nil {
			return err
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), "Stopped the running call.")
		return err
	})
	return cmd
}
