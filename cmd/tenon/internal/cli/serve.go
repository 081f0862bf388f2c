package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/pprof"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/heap"
	"github.com/tenon-server/tenon/engine/server"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/native"
)

func serveCommand(runtimes []functions.Runtime) *cobra.Command {
	var nativeFunctions bool
	var profile string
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
			if profile != "" {
				file, err := os.Create(profile)
				if err != nil {
					return err
				}
				defer file.Close()
				if err := pprof.StartCPUProfile(file); err != nil {
					return err
				}
				defer pprof.StopCPUProfile()
			}
			return serve(cmd.Context(), settings, runtimes, cmd.ErrOrStderr())
		},
	}
	addSettingFlags(cmd)
	cmd.Flags().StringVar(&profile, "cpuprofile", "", "Write a CPU profile of the whole run to this `file`, for go tool pprof.")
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
func serve(ctx context.Context, settings config.Config, runtimes []functions.Runtime, log io.Writer) (err error) {
	// As with Redis, neither logrotate's signal nor the end of the log's reader stops the server.
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
	if settings.LogFile != "" {
		file := &logFile{path: settings.LogFile} // it lasts as long as the process
		if err := file.open(); err != nil {
			return fmt.Errorf("logfile: %w", err)
		}
		log = file
	}
	level := new(slog.LevelVar)
	level.Set(settings.LogLevel)
	logger := slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: level}))
	defer func() {
		if err != nil && settings.LogFile != "" { // standard error gets it anyway
			logger.Error("Tenon has stopped", "cause", err)
		}
	}()
	s, err := server.Start(server.Options{Config: settings, Runtimes: runtimes, Logger: logger, LogLevel: level, Version: version()})
	if err != nil {
		return err
	}
	go heap.Pace(s.Engine.Done(), s.Engine.MemoryUse)
	go shutDownOnSignal(ctx, s, logger)

	select {
	case <-s.Engine.Done():
	case err = <-s.Loaded:
		if err == nil {
			logger.Info("Tenon is ready to accept connections", "addr", strings.Join(s.Addrs(), " "), "version", version())
			<-s.Engine.Done()
		}
	}
	if err = errors.Join(err, s.Close()); err == nil {
		logger.Info("Tenon has shut down")
	}
	return err
}

// shutDownOnSignal treats the end of ctx, and each later SIGINT or SIGTERM, as SHUTDOWN.
func shutDownOnSignal(ctx context.Context, s *server.Server, logger *slog.Logger) {
	<-ctx.Done()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	for err := s.Shutdown(); err != nil; err = s.Shutdown() {
		logger.Error("not shutting down, because that would lose data; SHUTDOWN NOSAVE does it anyway", "cause", err)
		<-signals
	}
}
