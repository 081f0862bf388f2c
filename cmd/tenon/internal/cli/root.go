// Package cli is the tenon command line.
package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
	"github.com/tenon-server/tenon/functions"
)

// Run runs the command line, and returns its exit status. The server has the
// given runtimes.
func Run(args []string, runtimes []functions.Runtime) int {
	root := &cobra.Command{
		Use:           "tenon",
		Short:         "A Redis-protocol server with functions in Lua, Go and Rust",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(runtimes), deployCommand())
	root.SetArgs(args)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := root.ExecuteContext(ctx); err != nil {
		printError(root, err)
		return 1
	}
	return 0
}

// printError shows an error, whose later lines say what to do about it.
func printError(cmd *cobra.Command, err error) { cmd.PrintErrln("Error:", show.Lines(err.Error())) }

// version is what the Go toolchain recorded of the checkout.
func version() string {
	info, _ := debug.ReadBuildInfo()
	return info.Main.Version
}
