package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
)

// addTargetFlags gives cmd the flags that name a server, and returns their values.
func addTargetFlags(cmd *cobra.Command) *client.Target {
	target, flags := new(client.Target), cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&target.Host, "host", "", "The server's `host` (default 127.0.0.1)")
	flags.Uint16VarP(&target.Port, "port", "p", 0, "The server's `port` (default 6379)")
	flags.StringVarP(&target.URL, "url", "u", "", "The server's `URL`: redis://[user:password@]host[:port][/database] (default $"+client.URLVariable+")")
	flags.StringVar(&target.User, "user", "", "The `user` to sign in as")
	flags.StringVar(&target.Password, "password", "", "The user's `password` (default $"+client.PasswordVariable+")")
	cmd.MarkFlagsMutuallyExclusive("url", "host")
	cmd.MarkFlagsMutuallyExclusive("url", "port")
	return target
}

// connected gives cmd the flags that name a server, and has it run with a
// connection to that server.
func connected(cmd *cobra.Command, run func(server *client.Client, args []string) error) *client.Target {
	target := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := client.Connect(cmd.Context(), *target)
		if err != nil {
			return err
		}
		defer server.Close()
		return run(server, args)
	}
	return target
}

// completeFirst completes a command's first argument with names from the server.
func completeFirst(target *client.Target, names func(*client.Client, context.Context) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
		defer cancel()
		server, err := client.Connect(ctx, *target)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer server.Close()
		return names(server, ctx), cobra.ShellCompDirectiveNoFileComp
	}
}

// repeat calls step at every interval, until it fails or ctx ends. The end of ctx
// is how a user stops it, so that is no error.
func repeat(ctx context.Context, interval time.Duration, step func() error) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			if err := step(); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
}
