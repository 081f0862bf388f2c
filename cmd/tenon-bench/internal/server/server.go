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
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	loopback = "127.0.0.1"
	// patience bounds a server's start, and each command that sets it up.
	patience = time.Minute
)

// Server is a running Tenon, Redis or Valkey.
type Server struct {
	Name string
	Port int
	// Client is for setting up. It is not used for the load.
	Client *redis.Client

	process *os.Process
	exited  chan struct{}
}

// Start runs command, which takes Redis's settings as flags, on the given processor.
// The server listens on loopback, takes no snapshots, and keeps its files in dir.
func Start(ctx context.Context, name string, command []string, dir string, processor int) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Args = append(cmd.Args, "--bind", loopback, "--port", strconv.Itoa(port), "--dir", dir, "--save", "")
	cmd.Stdout, cmd.Stderr = log, log
	if err := OnProcessor(processor, cmd.Start); err != nil { // a child inherits its thread's processor
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}

	addr := net.JoinHostPort(loopback, strconv.Itoa(port))
	s := &Server{Name: name, Port: port, process: cmd.Process, exited: make(chan struct{})}
	s.Client = redis.NewClient(&redis.Options{Addr: addr, MaxRetries: -1, ReadTimeout: patience})
	go func() {
		_ = cmd.Wait() // the log tells why
		close(s.exited)
	}()
	if err := s.await(ctx, addr); err != nil {
		s.Stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("starting %s: %w\n%s", name, err, output)
	}
	return s, nil
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (s *Server) await(ctx context.Context, addr string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if conn, err := net.Dial("tcp", addr); err == nil {
			return conn.Close()
		}
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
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
