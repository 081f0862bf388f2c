// Package native runs a library's functions in another process, as ordinary
// native code, so that `go test` and `cargo test` can debug and cover them. The
// call stays open in the server meanwhile, so its commands, flags and rollback
// are the real ones.
//
// The "code" of such a library is where that process listens:
//
//	#!native name=visits
//	127.0.0.1:40123
//
// Loading it makes the server connect to that address, so this runtime is for
// throwaway servers, and accepts only loopback addresses. docs/abi.md defines
// the frames.
package native

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/internal/abi"
)

// Runtime is the functions.Runtime of libraries under test.
type Runtime struct{}

var _ functions.Runtime = (*Runtime)(nil)

// New returns a Runtime.
func New() *Runtime { return &Runtime{} }

// Name implements functions.Runtime.
func (*Runtime) Name() string { return "native" }

// Recognizes implements functions.Runtime.
func (*Runtime) Recognizes([]byte) bool { return false }

// Compile implements functions.Runtime.
func (*Runtime) Compile(_ context.Context, source functions.Source) (functions.Program, error) {
	address, err := netip.ParseAddrPort(strings.TrimSpace(string(source.Code)))
	if err != nil || !address.Addr().IsLoopback() {
		return nil, resp.Error("ERR A native library is a loopback address and a port, such as 127.0.0.1:40123")
	}
	spawn := func(call *functions.Call) (abi.Guest, functions.Manifest, error) { return connect(call, address) }
	return &abi.Library{Spawn: spawn}, nil
}

func connect(call *functions.Call, address netip.AddrPort) (abi.Guest, functions.Manifest, error) {
	const timeout = time.Second
	conn, err := net.DialTimeout("tcp", address.String(), timeout)
	if err != nil {
		return nil, functions.Manifest{}, resp.Errorf("ERR The process that runs the library does not answer: %v", err)
	}
	g := &guest{conn: conn}
	manifest, err := g.describe(call)
	if err != nil {
		g.Close()
		return nil, manifest, err
	}
	return g, manifest, nil
}
