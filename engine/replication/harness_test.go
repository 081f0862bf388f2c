package replication_test

import (
	"io"
	"maps"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

// node is a server, and a connection to it.
type node struct {
	*enginetest.Server
	*enginetest.Conn
	t *testing.T
}

type settings = map[string]string

func start(t *testing.T, more ...settings) node {
	all := settings{}
	for _, some := range more {
		maps.Copy(all, some)
	}
	return join(t, enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}, Settings: all}))
}

func startPeer(t *testing.T, program string, args ...string) node {
	return join(t, enginetest.StartPeer(t, program, append([]string{"--repl-diskless-sync-delay", "0"}, args...)...))
}

func join(t *testing.T, server *enginetest.Server) node { return node{server, server.Dial(t), t} }

// startPair returns a primary, and a replica that has synced.
func startPair(t *testing.T) (primary, replica node) {
	primary, replica = start(t), start(t)
	replica.follow(primary.Port)
	replica.catchUp(primary)
	return primary, replica
}

func (n node) follow(port int) {
	n.t.Helper()
	n.Expect("+OK", "REPLICAOF", "127.0.0.1", strconv.Itoa(port))
}

// await waits until a field of INFO matches a pattern.
func (n node) await(field, pattern string) {
	n.t.Helper()
	enginetest.Eventually(n.t, field+" to be "+pattern, func() bool { return enginetest.Matches(pattern, n.Info(field)) })
}

// catchUp waits until n, and the link that leads to it, is as far as primary.
func (n node) catchUp(primary node) {
	n.t.Helper()
	enginetest.Eventually(n.t, "a replica to catch up", func() bool {
		if n.Info("slave_priority") == "0" {
			n.t.Fatal("the replica has stopped: " + n.Info("master_link_error"))
		}
		return n.Info("master_link_status") == "up" && n.Info("master_replid") == primary.Info("master_replid") &&
			n.Info("master_repl_offset") == primary.Info("master_repl_offset") &&
			enginetest.Matches("…state=online…", primary.Info("slave0"))
	})
}

func (n node) expectInfo(field, pattern string) {
	n.t.Helper()
	if got := n.Info(field); !enginetest.Matches(pattern, got) {
		n.t.Errorf("%s is %q, not %q", field, got, pattern)
	}
}

func (n node) expectEqual(other node, fidelity enginetest.Fidelity) {
	n.t.Helper()
	state := func(n node) []string {
		return append(n.Dump(generate.Databases, fidelity), n.Do("FUNCTION", "LIST", "WITHCODE").Sorted(1).String())
	}
	if difference := enginetest.Difference(state(n), state(other)); difference != "" {
		n.t.Fatal("the servers differ:" + difference)
	}
}

// fill gives a server more data than the sockets and a transfer's lead can hold.
func (n node) fill() {
	n.Expect("nil", "EVAL", "for i = 1, 400 do redis.call('SETRANGE', 'bulk' .. i, 100000, 'x') end", "0")
}

// wire stands between a replica and its primary.
type wire struct {
	port int
	// budget is how many more bytes may reach the replica. A connection that wants more is cut.
	budget atomic.Int64
	cuts   atomic.Int64
}

const unlimited = 1 << 60

func startWire(t *testing.T, primary node) *wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	w := &wire{port: listener.Addr().(*net.TCPAddr).Port}
	w.budget.Store(unlimited)
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go w.carry(near, primary.Addr)
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
	})
	return w
}

func (w *wire) carry(near net.Conn, addr string) {
	defer near.Close()
	far, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, near)
		far.Close()
	}()
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = far.Read(buffer)
		if left := w.budget.Add(-int64(n)); left < 0 {
			n, err = max(0, n+int(left)), io.EOF
			w.cuts.Add(1)
		}
		_, _ = near.Write(buffer[:n])
	}
}
