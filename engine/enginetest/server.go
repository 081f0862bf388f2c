// Package enginetest runs servers for tests, Tenon and its peers, and talks to
// them over real sockets.
package enginetest

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/persist"
	"github.com/tenon-server/tenon/engine/server"
	"github.com/tenon-server/tenon/functions"
)

const loopback = "127.0.0.1"

// patience is how long a test waits for anything. It is a bound on a failing test,
// never a measure of speed.
const patience = 60 * time.Second

// Server is a running server, which ends with its test.
type Server struct {
	Addr string
	Port int
	// The rest is nil for a server in another process.
	Engine *engine.Engine
	// Close stops the server early, with no snapshot.
	Close func() error
}

// Options is what Start can vary.
type Options struct {
	Runtimes []functions.Runtime
	// Settings are by name, as CONFIG SET takes them. Persistence is off unless they
	// include dir.
	Settings map[string]string
	// Stream, if not nil, receives the committed writes. The server can then have no replica.
	Stream engine.Stream
	// Logger, if nil, discards the log.
	Logger *slog.Logger
	// OpenFile, if not nil, stands in for the disk.
	OpenFile persist.OpenFunc
}

// Start runs Tenon in this process, on a free loopback port.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s, err := TryStart(t, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// TryStart is Start for a server that may refuse to.
func TryStart(t testing.TB, options Options) (*Server, error) {
	t.Helper()
	settings := config.Default()
	if options.Settings["dir"] == "" {
		settings.Dir, settings.AppendOnly, settings.SaveRules = t.TempDir(), false, nil
	}
	for name, value := range options.Settings {
		if err := settings.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	settings.Port = FreePort(t)
	running, err := server.Start(server.Options{
		Config: settings, Runtimes: options.Runtimes, OpenFile: options.OpenFile, Version: "test",
		Logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
	})
	if errors.Is(err, syscall.EADDRINUSE) && strings.Contains(err.Error(), "port "+strconv.Itoa(settings.Port)) { // another process has taken the port since
		return TryStart(t, options)
	}
	if err != nil {
		return nil, err
	}
	s := At(settings.Port)
	s.Engine, s.Close = running.Engine, sync.OnceValue(running.Close)
	t.Cleanup(func() { _ = s.Close() })
	if err = <-running.Loaded; options.Stream != nil {
		s.Engine.Step(func() { s.Engine.SetStream(options.Stream) })
	}
	return s, err
}

// At returns the server that listens on a loopback port.
func At(port int) *Server {
	return &Server{Addr: net.JoinHostPort(loopback, strconv.Itoa(port)), Port: port}
}

// The peers, by the names of their programs on PATH.
const (
	Redis  = "redis-server"
	Valkey = "valkey-server"
)

// StartPeer runs Redis or Valkey with no persistence. See Need for a missing one.
func StartPeer(t testing.TB, program string, args ...string) *Server {
	t.Helper()
	port := FreePort(t)
	cmd := exec.Command(Need(t, program), append([]string{
		"--bind", loopback, "--port", strconv.Itoa(port), "--dir", t.TempDir(), "--save", "", "--appendonly", "no",
	}, args...)...)
	return StartProcess(t, cmd, port)
}

// StartProcess runs a server, and waits until it listens on port.
func StartProcess(t testing.TB, cmd *exec.Cmd, port int) *Server {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	s := At(port)
	Eventually(t, cmd.Path+" to listen", func() bool {
		conn, err := net.Dial("tcp", s.Addr)
		return err == nil && conn.Close() == nil
	})
	return s
}

// Client returns a go-redis client that does not retry.
func (s *Server) Client(t testing.TB) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Addr, MaxRetries: -1, ReadTimeout: patience})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	// It is only bound. A listener could live on in a process that another test is starting,
	// and pass for the server that is to come.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(socket)
	syscall.CloseOnExec(socket)
	err = errors.Join(syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1),
		syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, nameErr := syscall.Getsockname(socket)
	if err := errors.Join(err, nameErr); err != nil {
		t.Fatal(err)
	}
	return bound.(*syscall.SockaddrInet4).Port
}

// Need returns the path of a program. Without it the test is Missing it.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on PATH")
	}
	return path
}

// Missing skips a test that lacks a tool, or fails it if CI is set.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}
