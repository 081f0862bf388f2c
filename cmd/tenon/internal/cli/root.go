// Package cli is the tenon command line.
package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/functions"
)

// Run runs the command line, and returns its exit status. The server has the
// given runtimes.
func Run(args []string, runtimes []functions.Runtime) int {
	root := &cobra.Command{
		Use:          "tenon",
		Short:        "A Redis-protocol server with functions in Lua, Go and Rust",
		Version:      version(),
		SilenceUsage: true,
	}
	root.AddCommand(serveCommand(runtimes))
	root.SetArgs(args)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if root.ExecuteContext(ctx) != nil {
		return 1
	}
	return 0
}

// version is what the Go toolchain recorded of the checkout.
func version() string {
	info, _ := debug.ReadBuildInfo()
	return info.Main.Version
}
