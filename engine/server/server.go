// Package server puts the parts together: the engine, its commands, persistence, replication and sockets.
package server

import (
	"errors"
	"log/slog"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/metrics"
	"github.com/tenon-server/tenon/engine/persist"
	"github.com/tenon-server/tenon/engine/replication"
	"github.com/tenon-server/tenon/engine/transport"
	"github.com/tenon-server/tenon/functions"
)

// Options is what a Server is built from.
type Options struct {
	Config   config.Config
	Runtimes []functions.Runtime
	Logger   *slog.Logger
	// LogLevel, if not nil, is kept equal to the loglevel setting.
	LogLevel *slog.LevelVar
	Version  string
	// OpenFile, if not nil, stands in for the disk.
	OpenFile persist.OpenFunc
}

// Server is a running Tenon.
type Server struct {
	Engine *engine.Engine
	// Loaded gets the outcome of loading the data. After an error the server must be closed.
	Loaded <-chan error

	persistence *persist.Manager
	replication *replication.Manager
	listener    *transport.Listener
	metrics     *metrics.Server
}

// shortLoad is how long a load may take before clients are let in to be told of it.
const shortLoad = time.Second

// Start starts a server, which listens once it returns. The caller must Close it.
func Start(options Options) (*Server, error) {
	if options.OpenFile == nil {
		options.OpenFile = persist.OpenFile
	}
	fitToFileLimit(&options.Config, options.Logger)
	s := &Server{persistence: persist.New(&options.Config, options.OpenFile)}
	s.replication = replication.New(s.persistence)
	s.Engine = engine.New(engine.Options{
		Config:     options.Config,
		Commands:   append(commands.All(), s.persistence.Family(), s.replication.Family()),
		Extensions: []engine.Extension{s.replication, s.persistence},
		Runtimes:   options.Runtimes,
		Logger:     options.Logger,
		LogLevel:   options.LogLevel,
		Version:    options.Version,
	})
	var err error
	if s.Engine.Locked(func() { err = loadUsers(s.Engine) }); err != nil {
		s.Engine.Close()
		return nil, err
	}

	s.replication.Start(s.Engine)
	s.Loaded = s.persistence.Start(s.Engine)
	select {
	case err = <-s.Loaded:
		loaded := make(chan error, 1)
		loaded <- err
		s.Loaded = loaded
	case <-time.After(shortLoad):
	}
	if err == nil {
		s.listener, err = transport.Listen(s.Engine, &options.Config)
	}
	if err == nil && options.Config.MetricsAddr != "" {
		s.metrics, err = metrics.Serve(s.Engine, options.Config.MetricsAddr)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func fitToFileLimit(c *config.Config, logger *slog.Logger) {
	if most := config.MostClients(); c.MaxClients > most {
		c.MaxClients = most
		logger.Warn("lowered maxclients to fit the limit on open files", "maxclients", most)
	}
}

// Addrs returns the addresses that the server listens on.
func (s *Server) Addrs() []string { return s.listener.Addrs }

// Shutdown does what SHUTDOWN does. After an error the server is still serving,
// because stopping would lose data.
func (s *Server) Shutdown() error { return s.persistence.Shutdown(persist.ByRules) }

// Close stops the server with no snapshot, as SHUTDOWN NOSAVE does, and frees all that it holds.
func (s *Server) Close() error {
	s.Engine.Close()
	s.replication.Close()
	err := s.persistence.Close()
	s.Engine.Locked(s.Engine.Libraries.Flush) // only now can no snapshot begin
	if s.listener != nil {
		err = errors.Join(err, s.listener.Close())
	}
	if s.metrics != nil {
		err = errors.Join(err, s.metrics.Close())
	}
	return err
}
