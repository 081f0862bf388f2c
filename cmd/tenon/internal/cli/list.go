package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
	"github.com/tenon-server/tenon/cmd/tenon/internal/show"
)

const noLibraries = "No library is loaded. 'tenon new' starts one, and 'tenon deploy' loads it.\n"

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [LIBRARY]",
		Aliases: []string{"ls"},
		Short:   "List the libraries and their functions",
		Example: `  tenon list
  tenon list visits --json`,
		Args: withUsage(cobra.MaximumNArgs(1)),
	}
	asJSON := cmd.Flags().Bool("json", false, "Print JSON")
	target := connected(cmd, func(server *client.Client, args []string) error {
		libraries, err := server.Libraries(cmd.Context())
		if err != nil {
			return err
		}
		if len(args) > 0 {
			libraries = slices.DeleteFunc(libraries, func(library client.Library) bool { return library.Name != args[0] })
			if len(libraries) == 0 {
				return server.NoLibrary(args[0])
			}
		}
		if *asJSON {
			return show.JSON(cmd.OutOrStdout(), libraries)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), describeLibraries(libraries))
		return err
	})
	cmd.ValidArgsFunction = completeFirst(target, (*client.Client).LibraryNames)
	return cmd
}

func describeLibraries(all []client.Library) string {
	if len(all) == 0 {
		return noLibraries
	}
	libraries := show.Table{{"LIBRARY", "LANGUAGE", "SIZE", "SHA-256", "LOADED", "LOAD TIME"}}
	functions := show.Table{{"FUNCTION", "LIBRARY", "FLAGS", "DESCRIPTION"}}
	for _, library := range all {
		libraries.Add(library.Name, library.Language, show.Size(library.Size), fmt.Sprintf("%.12s", library.SHA256),
			library.LoadedAt.Format(time.DateTime), show.Duration(library.LoadTime))
		for _, function := range library.Functions {
			functions.Add(function.Name, library.Name, strings.Join(function.Flags, ","), function.Description)
		}
	}
	return libraries.String() + "\n" + functions.String()
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete LIBRARY",
		Short:   "Remove a library from one or more servers",
		Example: "  tenon delete visits\n  tenon delete --host db1,db2,db3 visits",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	target := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		servers, err := target.servers(cmd)
		if err != nil {
			return err
		}
		return onEach(cmd, servers, func(server *client.Client) (string, error) {
			return fmt.Sprintf("Deleted %s from %s", args[0], server.Addr()), server.Delete(cmd.Context(), args[0])
		})
	}
	cmd.ValidArgsFunction = completeFirst(target, (*client.Client).LibraryNames)
	return cmd
}
