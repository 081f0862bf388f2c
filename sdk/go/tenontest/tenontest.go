// Package tenontest runs a library's functions under go test, against a real
// throwaway server.
//
//	func TestHello(t *testing.T) {
//		server := tenontest.Start(t)
//		reply, err := server.FCall("hello", []tenon.Key{"visits"}, "ada")
//		if err != nil || reply.String() != "Hello, ada! Visit 1." {
//			t.Fatalf("got %v, %v", reply, err)
//		}
//	}
//
// The functions run as native code in the test's own process, so breakpoints and
// coverage work. The server holds each call open meanwhile, so commands, flags
// and rollback are the real ones. Two environment variables apply:
//
//	TENON_BIN     the server to start, in place of tenon from PATH
//	TENON_MODULE  a compiled module to load, in place of the native functions
package tenontest

import (
	"cmp"
	"net"
	"os"
	"testing"

	"github.com/tenon-server/tenon/sdk/go/internal/link"
	"github.com/tenon-server/tenon/sdk/go/tenon"
)

// Server is a throwaway server that has the library under test. It is safe for
// concurrent use.
type Server struct {
	t       testing.TB
	address string
}

// Start starts an empty server, loads the functions that the test's package has
// registered, and stops the server when the test ends. Settings are further flags
// for tenon serve. A test that fails shows the server's log.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := &Server{t: t, address: startProcess(t, settings)}
	if module := os.Getenv("TENON_MODULE"); module != "" {
		s.Load(module)
	} else {
		s.load("#!native name=" + cmp.Or(link.Library(), "test") + "\n" + serveFunctions(t))
	}
	return s
}

// serveFunctions returns the address at which the server can reach this process.
func serveFunctions(t testing.TB) string {
	t.Helper()
	listener := listen(t)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				link.Serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("tenontest: %v", err)
	}
	return listener
}

// Addr returns the server's address, for a Redis client.
func (s *Server) Addr() string { return s.address }

// Load loads a library from a .lua or .wasm file, such as one that the functions
// under test call.
func (s *Server) Load(path string) {
	s.t.Helper()
	code, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatalf("tenontest: %v", err)
	}
	s.load(string(code))
}

func (s *Server) load(code string) {
	s.t.Helper()
	if _, err := s.Do("FUNCTION", "LOAD", "REPLACE", code); err != nil {
		s.t.Fatalf("tenontest: loading a library: %v", err)
	}
}

// FCall calls a function, as a client does.
func (s *Server) FCall(function string, keys []tenon.Key, args ...any) (tenon.Value, error) {
	return s.Do("FCALL", function, len(keys), keys, args)
}

// Do runs a command on a connection of its own. Its arguments and results are
// those of [tenon.Call.Do].
func (s *Server) Do(command string, args ...any) (tenon.Value, error) {
	words, err := link.Args([]any{command, args})
	if err != nil {
		return tenon.Value{}, err
	}
	reply, err := roundTrip(s.address, words)
	if err = cmp.Or(err, reply.Err()); err != nil {
		return tenon.Value{}, err
	}
	return reply, nil
}

// Must is Do for a command that must succeed, such as one that sets a test up or
// reads what it left. An error ends the test.
func (s *Server) Must(command string, args ...any) tenon.Value {
	s.t.Helper()
	reply, err := s.Do(command, args...)
	if err != nil {
		s.t.Fatalf("%s: %v", command, err)
	}
	return reply
}
