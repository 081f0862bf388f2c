package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
	"github.com/tenon-server/tenon/cmd/tenon/internal/project"
	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
)

func deployCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deploy [PATH]",
		Short: "Build a library and load it into one or more servers",
		Long: `Build a library and load it into a server, in place of any with its name.

PATH is a .lua file, a .wasm file, or a folder with a Lua, Go or Rust project. It
defaults to the current folder. If anything fails, the old version keeps running.

For several servers, repeat --host, --port, --socket, --url or --primary. Hosts,
ports and primaries can also be separated by commas.`,
		Example: `  tenon deploy visits
  tenon deploy --watch
  tenon deploy --host db1:7000,db2:7000 --tls --user ada --askpass visits.wasm
  tenon deploy --sentinel s1,s2,s3 --primary mymaster visits`,
		Args: withUsage(cobra.MaximumNArgs(1)),
	}
	watch := cmd.Flags().BoolP("watch", "w", false, "Deploy again whenever the source is saved")
	target := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, err := findProject(args)
		if err != nil {
			return err
		}
		servers, err := target.servers(cmd)
		if err != nil {
			return err
		}
		ctx := cmd.Context()
		deploy := func(code []byte, buildErr error) error {
			if buildErr != nil {
				return buildErr
			}
			return onEach(cmd, servers, load(ctx, source, code))
		}
		if !*watch {
			return deploy(source.Build(ctx, cmd.ErrOrStderr()))
		}
		return source.Watch(ctx, cmd.ErrOrStderr(), func(code []byte, err error) {
			if err = deploy(code, err); ctx.Err() != nil {
				return
			}
			if err != nil {
				printError(cmd, err)
				cmd.PrintErrln("Where that failed, any earlier version keeps running.")
			}
			cmd.PrintErrf("Watching %s. Ctrl-C stops.\n", source.Path)
		})
	}
	return cmd
}

func findProject(args []string) (project.Project, error) {
	if len(args) == 0 {
		return project.Find(".")
	}
	return project.Find(args[0])
}

func load(ctx context.Context, source project.Project, code []byte) change {
	return func(server *client.Client) (string, error) {
		began := time.Now()
		library, functions, err := server.Load(ctx, code)
		if refusal, ok := errors.AsType[client.Refusal](err); ok {
			return "", source.Explain(refusal)
		}
		report := fmt.Sprintf("Deployed %s (%s) to %s in %s", library, show.Size(int64(len(code))), server.Addr(), show.Duration(time.Since(began)))
		if len(functions) > 0 { // the user may not be allowed to list them
			report += ", with: " + strings.Join(functions, ", ")
		}
		return report, err
	}
}
