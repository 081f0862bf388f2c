package cli

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
	"github.com/tenon-server/tenon/engine/config/redisconf"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Convert a redis.conf",
		Args:  withUsage(cobra.NoArgs),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(importCommand())
	return cmd
}

func importCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn a redis.conf or valkey.conf into Tenon's TOML",
		Long: `Import prints the TOML that means to Tenon what FILE meant to Redis. What it cannot
honour is named on standard error, and in comments at the top of the TOML.

Run it in the folder that Redis was started from, if FILE includes others by relative paths.`,
		Example: `  tenon config import /etc/redis/redis.conf --output config.toml
  tenon serve --config config.toml`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := redisconf.Import(args[0])
			if err != nil {
				return err
			}
			if output == "" {
				_, err = io.WriteString(cmd.OutOrStdout(), result.TOML)
			} else {
				err = createPrivate(output, result.TOML)
			}
			if err != nil {
				return err
			}
			for _, note := range result.Notes {
				cmd.PrintErrln("Note:", show.Text(note))
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "Write to this new `file`, which only its owner can read.")
	return cmd
}

// createPrivate writes a file that may hold passwords, and must not exist yet.
func createPrivate(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
