package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/heap"
	"github.com/tenon-server/tenon/engine/transport"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/native"
)

func serveCommand(runtimes []functions.Runtime) *cobra.Command {
	var nativeFunctions bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Example: `  tenon serve
  tenon serve --port 7000 --script-time-limit 1000
  tenon serve --config config.toml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := readSettings(cmd.Flags())
			if err != nil {
				return err
			}
			if nativeFunctions {
				runtimes = append(runtimes, native.New())
			}
			return serve(cmd.Context(), settings, runtimes, cmd.ErrOrStderr())
		},
	}
	addSettingFlags(cmd)
	cmd.Flags().BoolVar(&nativeFunctions, "native-functions", false,
		"Let libraries run in other processes on this machine. The SDKs' tests set it for their throwaway servers.")
	return cmd
}

// addSettingFlags gives cmd --config, and a flag for every setting.
func addSettingFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.String("config", "", "A TOML `file` of settings. Flags override it.")
	for _, setting := range config.Settings() {
		flags.String(setting.Name, setting.Default, setting.Help)
		flags.Lookup(setting.Name).Hidden = setting.Inert()
	}
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if setting := config.Lookup(name); setting != nil {
			name = setting.Name
		}
		return pflag.NormalizedName(name)
	})
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if name, unknown := strings.CutPrefix(err.Error(), "unknown flag: --"); unknown {
			return fmt.Errorf("%w; did you mean --%s?", err, config.Nearest(name))
		}
		return err
	})
}

func readSettings(flags *pflag.FlagSet) (config.Config, error) {
	settings := config.Default()
	if path := flags.Lookup("config").Value.String(); path != "" {
		if err := settings.ReadFile(path); err != nil {
			return settings, err
		}
	}
	for _, setting := range config.Settings() {
		if flag := flags.Lookup(setting.Name); flag.Changed {
			if err := settings.Set(setting.Name, flag.Value.String()); err != nil {
				return settings, fmt.Errorf("--%w", err)
			}
		}
	}
	return settings, nil
}

// serve runs the server until ctx ends, or a client shuts it down.
func serve(ctx context.Context, settings config.Config, runtimes []functions.Runtime, log io.Writer) error {
	level := new(slog.LevelVar)
	logger := slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: level}))
	e := engine.New(engine.Options{
		Config: settings, Commands: commands.All(), Runtimes: runtimes,
		Logger: logger, LogLevel: level, Version: version(),
	})
	listener, err := transport.Listen(e, settings.Bind, settings.Port)
	if err != nil {
		e.Close()
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go heap.Pace(ctx, e.MemoryUse)

	logger.Info("Tenon is ready to accept connections",
		"addr", net.JoinHostPort(settings.Bind[0], strconv.Itoa(settings.Port)), "version", version())
	select {
	case <-ctx.Done():
	case <-e.Done():
	}
	e.Close()
	err = listener.Close()
	logger.Info("Tenon has shut down")
	return err
}
