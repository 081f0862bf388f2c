// Command tenon-bench runs the same work on Tenon, Redis and Valkey, and compares
// the processor time that each spends on a call.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/bench"
)

func main() {
	// However the run ends, the servers that it started must be stopped.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := bench.Command().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}
