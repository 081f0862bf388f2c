package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
)

// connected gives cmd the flags that name a server, and has it run with a
// connection to that server.
func connected(cmd *cobra.Command, run func(server *client.Client, args []string) error) *target {
	target := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		servers, err := target.servers(cmd)
		if err != nil {
			return err
		}
		if len(servers) > 1 {
			return fmt.Errorf("%d servers are named, and '%s' takes one\nOnly deploy and delete take several", len(servers), cmd.CommandPath())
		}
		server, err := client.Connect(cmd.Context(), servers[0])
		if err != nil {
			return err
		}
		defer server.Close()
		return run(server, args)
	}
	return target
}

// change does something to a server, and returns a line that says what.
type change func(server *client.Client) (report string, err error)

func (c change) on(ctx context.Context, server client.Server) (string, error) {
	conn, err := client.Connect(ctx, server)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	return c(conn)
}

// onEach makes a change on all the servers at once, and prints their results in
// order. A failure on one does not stop the others.
func onEach(cmd *cobra.Command, servers []client.Server, c change) error {
	type result struct {
		report string
		err    error
	}
	results := make([]chan result, len(servers))
	for i, server := range servers {
		results[i] = make(chan result, 1)
		go func() {
			report, err := c.on(cmd.Context(), server)
			results[i] <- result{report, err}
		}()
	}
	var failed []string
	for i, server := range servers {
		switch result := <-results[i]; {
		case result.err == nil:
			fmt.Fprintln(cmd.OutOrStdout(), show.Text(result.report))
		case len(servers) == 1:
			return result.err
		default:
			failed = append(failed, server.String())
			why := strings.TrimPrefix(result.err.Error(), server.String()+": ")
			cmd.PrintErrln(show.Lines(fmt.Sprintf("Failed on %s: %s", server, strings.ReplaceAll(why, "\n", "\n  "))))
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("it failed on %d of %d servers: %s", len(failed), len(servers), strings.Join(failed, ", "))
	}
	return nil
}

// completeFirst completes a command's first argument with names from the server.
func completeFirst(target *target, names func(*client.Client, context.Context) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		servers, err := target.Servers() // which never asks for a password
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
		defer cancel()
		server, err := client.Connect(ctx, servers[0])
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
