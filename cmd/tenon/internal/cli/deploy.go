package cli

import (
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
		Short: "Build a library and load it into a server",
		Long: `Build a library and load it into a server, in place of any with its name.

PATH is a .lua file, a .wasm file, or a folder with a Lua, Go or Rust project. It
defaults to the current folder. If anything fails, the old version keeps running.`,
		Example: `  tenon deploy visits
  tenon deploy --watch
  tenon deploy --host db.example.com --port 7000 visits.wasm`,
		Args: withUsage(cobra.MaximumNArgs(1)),
	}
	watch := cmd.Flags().BoolP("watch", "w", false, "Deploy again whenever the source is saved")
	target := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, err := findProject(args)
		if err != nil {
			return err
		}
		if !*watch {
			return deploy(cmd, source, *target)
		}
		return source.Watch(cmd.Context(), func() {
			err := deploy(cmd, source, *target)
			if cmd.Context().Err() != nil {
				return
			}
			if err != nil {
				printError(cmd, err)
				cmd.PrintErrln("Any version that the server has keeps running.")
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

func deploy(cmd *cobra.Command, source project.Project, target client.Target) error {
	ctx, began := cmd.Context(), time.Now()
	code, err := source.Build(ctx, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	server, err := client.Connect(ctx, target)
	if err != nil {
		return err
	}
	defer server.Close()
	library, functions, err := server.Load(ctx, code)
	if refusal, ok := errors.AsType[client.Refusal](err); ok {
		return source.Explain(refusal)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Deployed %s (%s) to %s in %s, with: %s\n", show.Text(library),
		show.Size(int64(len(code))), server.Addr, show.Duration(time.Since(began)), show.Text(strings.Join(functions, ", ")))
	return err
}
