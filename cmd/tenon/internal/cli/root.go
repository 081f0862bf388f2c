// Package cli is the tenon command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
	"github.com/tenon-server/tenon/functions"
)

// Run runs the command line, and returns its exit status. The server has the
// given runtimes.
func Run(args []string, runtimes []functions.Runtime) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := rootCommand(runtimes)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && !errors.Is(err, errCallInterrupted) {
		err = errors.New("interrupted") // whatever failed, that was why
	}
	printError(root, err)
	return 1
}

func rootCommand(runtimes []functions.Runtime) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "tenon",
		Short: "A Redis-protocol server with functions in Lua, Go and Rust",
		Example: `  tenon serve
  tenon new --lang go visits
  tenon deploy visits
  tenon call --trace hello 1 visits ada`,
		Version:       fmt.Sprintf("%s (%s, %s/%s)", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(flagError)
	allowTargetFlagsFirst(root)
	root.AddCommand(serveCommand(runtimes), newCommand(), buildCommand(runtimes), deployCommand(), callCommand(),
		listCommand(), logsCommand(), topCommand(), killCommand(), deleteCommand(), checkCommand(), configCommand())
	return root
}

// urlLogin matches the user and password of a URL, which an error quotes if the
// URL was put where a name or a path belongs.
var urlLogin = regexp.MustCompile(`\b(rediss?|unix)://\S*@`)

// printError shows an error, whose later lines say what to do about it.
func printError(cmd *cobra.Command, err error) {
	cmd.PrintErrln("Error:", show.Lines(urlLogin.ReplaceAllString(err.Error(), "$1://...@")))
}

// flagError explains a bad flag, without quoting what may be a password. As in
// redis-cli, -h with no host asks for help.
func flagError(cmd *cobra.Command, err error) error {
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok && missing.GetSpecifiedName() == "h" {
		return pflag.ErrHelp
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Name == "askpass" {
		err = errors.New("--askpass takes no value")
	}
	if cmd.Name() == "call" {
		err = fmt.Errorf("%w\nPut -- before keys and arguments that start with a dash", err)
	}
	return usageError(cmd, err)
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\n'%s --help' has examples", err, cmd.UseLine(), cmd.CommandPath())
}

// withUsage adds the command's usage to a refusal of its arguments.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}
