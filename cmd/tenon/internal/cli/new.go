package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/scaffold"
	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
)

func newCommand() *cobra.Command {
	languages := strings.Join(scaffold.Languages, "|")
	cmd := &cobra.Command{
		Use:   "new --lang " + languages + " NAME",
		Short: "Start a project",
		Long: `Write a project with one function into the folder NAME. A Go or Rust project also
gets a test and a copy of the SDK. No file is ever overwritten.`,
		Example: `  tenon new --lang go visits
  tenon new --lang rust functions/rate-limit`,
		Args:                  withUsage(cobra.ExactArgs(1)),
		DisableFlagsInUseLine: true,
	}
	language := cmd.Flags().StringP("lang", "l", "", "The project's `language`: "+languages)
	_ = cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(scaffold.Languages, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *language == "" {
			return fmt.Errorf("no language was given\nChoose one with --lang %s", languages)
		}
		if err := scaffold.Create(args[0], strings.ToLower(*language)); err != nil {
			return err
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "Created %[1]s. Next, with 'tenon serve' running:\n"+
			"  tenon deploy %[1]s\n  tenon call hello 1 visits ada\n", show.Text(args[0]))
		return err
	}
	return cmd
}
