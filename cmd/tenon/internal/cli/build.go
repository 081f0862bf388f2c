package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/functions"
)

func buildCommand(runtimes []functions.Runtime) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build [PATH]",
		Short: "Build a library, and check that it loads",
		Long: `Build a library, and check that it loads. That needs no server.

PATH is as for deploy. A Go or Rust project's module is written into its folder,
under the library's name. A .lua or .wasm file is only checked.`,
		Example: `  tenon build visits
  tenon build -o dist/visits.wasm`,
		Args: withUsage(cobra.MaximumNArgs(1)),
	}
	output := cmd.Flags().StringP("output", "o", "", "The `file` to write")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, err := findProject(args)
		if err != nil {
			return err
		}
		code, err := source.Build(cmd.Context(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		library, names, err := loadHere(cmd.Context(), runtimes, code)
		if err != nil {
			return source.Explain(err)
		}
		if *output == "" && source.Compiled() {
			*output = filepath.Join(source.Path, library+".wasm")
		}
		verb, path := "Checked", source.Path
		if *output != "" {
			verb, path = "Built", *output
			if err := writeFile(path, code); err != nil {
				return err
			}
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s %s (%s), with: %s\n", verb, show.Text(path), show.Size(int64(len(code))), strings.Join(names, ", "))
		return err
	}
	return cmd
}

// loadHere loads code as a server with the default settings would, and returns
// the names of the library and its functions.
func loadHere(ctx context.Context, runtimes []functions.Runtime, code []byte) (name string, names []string, err error) {
	defaults := config.Default()
	limits := functions.Limits{Time: defaults.FunctionLoadTimeLimit, Memory: defaults.ScriptMemoryLimit}
	library, err := functions.NewLoader(runtimes, slog.New(slog.DiscardHandler)).Load(ctx, code, limits)
	if err != nil {
		return "", nil, err
	}
	defer library.Close()
	for _, function := range library.Functions {
		names = append(names, function.Name)
	}
	return library.Name, names, nil
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
