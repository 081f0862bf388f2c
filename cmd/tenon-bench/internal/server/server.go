// Package server runs the servers under test, each as a process on one processor.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	loopback = "127.0.0.1"
	// patience bounds a server's start, and each command that sets it up.
	patience = 2 * time.Minute
	// AnyProcessor leaves the choice to the system.
	AnyProcessor = -1
)

// Program is how to run a server.
type Program struct {
	Name string
	// Command takes Redis's settings as flags.
	Command   []string
	Dir       string
	Port      int
	Processor int
}

// Server is a running Tenon, Redis or Valkey.
type Server struct {
	Program
	// Client is for setting up. It is not used for the load.
	Client *redis.Client

	process *os.Process
	began   time.Time
	exited  chan struct{}
}

func (p Program) logPath() string { return filepath.Join(p.Dir, p.Name+".log") }

// Start returns once the server answers PING, and so has loaded any snapshot. It
// listens on loopback, and takes no snapshots unasked.
func (p Program) Start(ctx context.Context) (*Server, error) {
	log, err := os.Create(p.logPath())
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Args = append(cmd.Args, "--bind", loopback, "--port", strconv.Itoa(p.Port), "--dir", p.Dir, "--save", "")
	cmd.Env = append(os.Environ(), "GODEBUG=gctrace=1,"+os.Getenv("GODEBUG")) // for CollectedSince
	cmd.Stdout, cmd.Stderr = log, log
	if err := OnProcessor(p.Processor, cmd.Start); err != nil { // a child inherits its thread's processor
		return nil, fmt.Errorf("starting %s: %w", p.Name, err)
	}

	addr := net.JoinHostPort(loopback, strconv.Itoa(p.Port))
	s := &Server{Program: p, process: cmd.Process, began: time.Now(), exited: make(chan struct{})}
	s.Client = redis.NewClient(&redis.Options{Addr: addr, MaxRetries: -1, ReadTimeout: patience})
	go func() {
		_ = cmd.Wait() // the log tells why
		close(s.exited)
	}()
	err = s.Await(ctx, func() bool { return listens(addr) && s.Client.Ping(ctx).Err() == nil })
	if err != nil {
		s.Stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("starting %s: %w\n%s", p.Name, err, output)
	}
	return s, nil
}

// FreePort returns the given port if nothing listens on it, or for zero any such port.
func FreePort(port int) (int, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// listens spares the client failed dials, which it would log and back off from.
func listens(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	return err == nil && conn.Close() == nil
}

// Await returns once done holds.
func (s *Server) Await(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !done() {
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}

// Info returns a field of INFO, or nothing if the server does not give it.
func (s *Server) Info(ctx context.Context, section, field string) string {
	return s.Client.InfoMap(ctx, section).Item(section, field)
}

// Stop ends the server.
func (s *Server) Stop() {
	_ = s.Client.Close()
	// These fail only if the server has already ended.
	_ = s.process.Signal(os.Interrupt)
	defer time.AfterFunc(5*time.Second, func() { _ = s.process.Kill() }).Stop()
	<-s.exited
}

// ProcessorTime returns the time that all of the server's threads have run, in the
// kernel too.
func (s *Server) ProcessorTime() (time.Duration, error) { return processorTime(s.process.Pid) }

var collectionStart = regexp.MustCompile(`(?m)^gc \d+ @([\d.]+s) `)

// CollectedSince reports whether a server in Go has finished a collection of garbage
// that began after the given time.
func (s *Server) CollectedSince(t time.Time) bool {
	log, _ := os.ReadFile(s.logPath())
	return slices.ContainsFunc(collectionStart.FindAllSubmatch(log, -1), func(match [][]byte) bool {
		age, _ := time.ParseDuration(string(match[1]))
		return s.began.Add(age).After(t)
	})
}

var memoryFields = regexp.MustCompile(`VmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+) kB`)

// Memory returns the bytes that are resident now, and the most that have been.
func (s *Server) Memory() (now, peak int, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Pid))
	fields := memoryFields.FindSubmatch(status)
	if fields == nil {
		return 0, 0, errors.Join(errors.New("the process reports no memory"), err)
	}
	peak, _ = strconv.Atoi(string(fields[1]))
	now, _ = strconv.Atoi(string(fields[2]))
	return now << 10, peak << 10, nil
}
