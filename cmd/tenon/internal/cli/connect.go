package cli

import (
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
