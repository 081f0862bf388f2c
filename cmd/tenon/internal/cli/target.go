package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/tenon-server/tenon/cmd/tenon/internal/client"
)

// target is the flags that name servers. Those that redis-cli has are spelled as there.
type target struct {
	client.Target
	askPassword bool
}

func addTargetFlags(cmd *cobra.Command) *target {
	t, flags := new(target), cmd.Flags()
	flags.SortFlags = false
	flags.Bool("help", false, "Show this") // or Cobra would take -h
	flags.StringArrayVarP(&t.Hosts, "host", "h", nil, "The server's `host`, or host:port (default 127.0.0.1)")
	flags.StringArrayVarP(&t.Ports, "port", "p", nil, "The server's `port` (default 6379)")
	flags.StringArrayVarP(&t.Sockets, "socket", "s", nil, "The `path` of the server's Unix socket")
	flags.StringArrayVarP(&t.URLs, "url", "u", nil, "The server's `URL`: redis[s]://[user:password@]host[:port][/database] (default $"+client.URLVariable+")")

	flags.StringVar(&t.Login.User, "user", "", "The `user` to sign in as")
	flags.StringVarP(&t.Login.Password, "pass", "a", "", "The user's `password`, which ps shows (default $"+client.PasswordVariable+")")
	flags.BoolVar(&t.askPassword, "askpass", false, "Read the password from the terminal, or from standard input")

	flags.BoolVar(&t.TLS.Enabled, "tls", false, "Use TLS. Each of the next six flags implies it")
	flags.StringVar(&t.TLS.CACert, "cacert", "", "A `file` of the authorities to trust (default $"+client.CACertVariable+", or the system's)")
	flags.StringVar(&t.TLS.CACertDir, "cacertdir", "", "A `folder` of such files")
	flags.StringVar(&t.TLS.Cert, "cert", "", "The client certificate's `file` (default $"+client.CertVariable+")")
	flags.StringVar(&t.TLS.Key, "key", "", "Its private key's `file` (default $"+client.KeyVariable+")")
	flags.StringVar(&t.TLS.ServerName, "sni", "", "The `name` in the server's certificate (default its host)")
	flags.BoolVar(&t.TLS.Insecure, "insecure", false, "Do not check the server's certificate")

	flags.StringArrayVar(&t.Sentinels, "sentinel", nil, "The Sentinels' `addresses`, as host[:port],... (default port 26379)")
	flags.StringArrayVar(&t.Primaries, "primary", nil, "Their `name` for the server")
	flags.StringVar(&t.SentinelLogin.User, "sentinel-user", "", "The `user` to sign in to them as")
	flags.StringVar(&t.SentinelLogin.Password, "sentinel-pass", "", "That user's `password` (default $"+client.SentinelPasswordVariable+")")

	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "password" || name == "sentinel-password" {
			name = strings.TrimSuffix(name, "word")
		}
		return pflag.NormalizedName(name)
	})
	return t
}

// allowTargetFlagsFirst lets the flags come before the command, as in an alias. To
// find the command, Cobra needs to know which of them take no value.
func allowTargetFlagsFirst(root *cobra.Command) {
	for _, name := range []string{"askpass", "tls", "insecure"} {
		root.Flags().Bool(name, false, "")
		root.Flags().Lookup(name).Hidden = true
	}
}

// servers returns the servers that the flags name, and asks for the password if they say to.
func (t *target) servers(cmd *cobra.Command) (servers []client.Server, err error) {
	if t.askPassword {
		if t.Login.Password, err = askPassword(cmd); err != nil {
			return nil, fmt.Errorf("--askpass: %w", err)
		}
	}
	return t.Servers()
}

func askPassword(cmd *cobra.Command) (string, error) {
	read, terminal := firstLine, int(os.Stdin.Fd())
	if state, err := term.GetState(terminal); err == nil {
		cmd.PrintErr("Password: ")
		defer cmd.PrintErrln()
		defer func() { _ = term.Restore(terminal, state) }() // Ctrl-C would leave echo off
		read = func() ([]byte, error) { return term.ReadPassword(terminal) }
	}
	var password []byte
	done := make(chan error, 1)
	go func() {
		var err error
		if password, err = read(); err == nil && len(password) == 0 {
			err = errors.New("no password was given")
		}
		done <- err
	}()
	select {
	case err := <-done:
		return strings.TrimPrefix(string(password), "\uFEFF"), err
	case <-cmd.Context().Done():
		return "", cmd.Context().Err()
	}
}

func firstLine() ([]byte, error) {
	lines := bufio.NewScanner(os.Stdin)
	lines.Scan()
	return lines.Bytes(), lines.Err()
}
