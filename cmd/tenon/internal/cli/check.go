package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/persist"
)

func checkCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "check [FOLDER | FILE.rdb]",
		Short: "Inspect a stopped server's files, and repair its log",
		Long: `Check reads the log and the snapshot in a server's folder, or one RDB file, and says
what is damaged. It changes nothing unless --repair is given.

--repair ends the log at its first damage. The writes after that are lost to the
server, and the original files are kept beside the log, with ".damaged" added.`,
		Example: `  tenon check /var/lib/tenon
  tenon check --repair --config config.toml
  tenon check dump.rdb`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := readSettings(cmd.Flags())
			if err != nil {
				return err
			}
			if len(args) == 1 {
				if info, err := os.Stat(args[0]); err == nil && !info.IsDir() {
					return persist.CheckSnapshot(args[0], settings.Databases, cmd.OutOrStdout())
				}
				if err := settings.Set("dir", args[0]); err != nil {
					return err
				}
			}
			return persist.Check(&settings, repair, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "End the log at its first damage, keeping the originals.")
	addSettingFlags(cmd)
	for _, setting := range config.Settings() {
		cmd.Flags().Lookup(setting.Name).Hidden = !slices.Contains([]string{"dir", "dbfilename", "appenddirname", "databases"}, setting.Name)
	}
	return cmd
}
