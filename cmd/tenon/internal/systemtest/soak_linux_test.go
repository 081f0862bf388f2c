package systemtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

var soakFor = flag.Duration("soak", 2*time.Second, "how long the soak's clients work")

func TestRealProcess(t *testing.T) {
	binary := wasmtest.Binary(t)
	t.Run("soak", func(t *testing.T) { soak(t, binary) })
	t.Run("ten thousand connections", func(t *testing.T) { holdConnections(t, binary) })
	t.Run("maxclients fits the file limit", func(t *testing.T) { fitFileLimit(t, binary) })
}

// process is tenon serve, with a connection to it.
type process struct {
	*enginetest.Server
	admin *enginetest.Conn
	cmd   *exec.Cmd
}

func serve(t *testing.T, command ...string) *process {
	port := enginetest.FreePort(t)
	p := &process{cmd: exec.Command(command[0], append(command[1:], "--port", strconv.Itoa(port))...)}
	p.Server = enginetest.StartProcess(t, p.cmd, port)
	p.admin = p.Dial(t)
	awaitInfo(t, p.admin, "loading", "0")
	return p
}

// usage is what a server holds.
type usage struct{ heap, resident, unpurged, goroutines, descriptors int }

func (u usage) String() string {
	return fmt.Sprintf("live heap %.1f MB, resident %.1f MB (%.1f before MEMORY PURGE), %d goroutines, %d descriptors",
		float64(u.heap)/1e6, float64(u.resident)/1e6, float64(u.unpurged)/1e6, u.goroutines, u.descriptors)
}

// measure waits until the server has the given clients and no job, and returns its usage.
func (p *process) measure(t *testing.T, clients int) usage {
	awaitInfo(t, p.admin, "connected_clients", strconv.Itoa(clients))
	for _, job := range []string{"aof_rewrite_scheduled", "aof_rewrite_in_progress", "rdb_bgsave_in_progress"} {
		awaitInfo(t, p.admin, job, "0")
	}
	field := func(name string) int { return number(t, p.admin.Info(name)) }
	unpurged := field("used_memory_rss")
	for range 2 { // pools and finalizers let go in the second collection
		p.admin.Expect("+OK", "MEMORY", "PURGE")
	}
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.cmd.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	return usage{field("used_memory_live_heap"), field("used_memory_rss"), unpurged, field("goroutines"), len(descriptors)}
}

// soak runs every chore in rounds, and measures the server at rest after each. The
// first half of the rounds fills the caches and logs, which have bounds.
func soak(t *testing.T, binary string) {
	certificate, secure := enginetest.NewCertificate(t)
	dir, tlsPort := t.TempDir(), enginetest.FreePort(t)
	p := serve(t, binary, "serve", "--dir", dir, "--auto-aof-rewrite-min-size", "8mb", "--tls-port", strconv.Itoa(tlsPort),
		"--tls-cert-file", certificate, "--tls-key-file", certificate, "--tls-ca-cert-file", certificate)
	loadBanks(t, p.admin)

	rounds := min(max(2, int(*soakFor/time.Minute)), 20)
	var series []usage
	for round := range rounds {
		ends := time.Now().Add(*soakFor / time.Duration(rounds))
		var group sync.WaitGroup
		for i, chore := range chores {
			spawn(t, &group, chore.name, func(t *testing.T) {
				w := &worker{T: t, Rand: rand.New(rand.NewPCG(uint64(round), uint64(i))), server: p.Server, tls: enginetest.At(tlsPort), certificate: secure}
				for w.conn = w.dial(); time.Now().Before(ends) && !t.Failed(); time.Sleep(min(chore.rest, time.Until(ends))) {
					chore.step(w)
				}
			})
		}
		if group.Wait(); t.Failed() {
			return
		}
		series = append(series, p.measure(t, 1))
		t.Logf("round %d: %v; %s commands, %s connections, %s+%s s of CPU", round+1, series[round],
			p.admin.Info("total_commands_processed"), p.admin.Info("total_connections_received"), p.admin.Info("used_cpu_user"), p.admin.Info("used_cpu_sys"))
	}

	var most usage
	for _, u := range series[:rounds/2] {
		most = usage{max(most.heap, u.heap), max(most.resident, u.resident), 0, max(most.goroutines, u.goroutines), max(most.descriptors, u.descriptors)}
	}
	const stragglers = 4         // that are about to end
	const spareBuffers = 8 << 20 // the most that the engine keeps for input and output
	if last := series[rounds-1]; last.heap > most.heap+spareBuffers || last.resident > most.resident+16<<20 ||
		last.goroutines > most.goroutines+stragglers || last.descriptors > most.descriptors+stragglers {
		t.Errorf("the server grew\nfrom %v\n  to %v", most, last)
	}
	for _, field := range []string{"blocked_clients", "tracking_clients", "total_watched_keys", "total_blocking_keys", "pubsub_channels", "pubsub_patterns"} {
		awaitInfo(t, p.admin, field, "0")
	}

	p.admin.Expect("+OK", "SELECT", soakDB)
	balances := p.admin.Do(append([]string{"MGET"}, accounts...)...)
	if err := p.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = p.cmd.Wait() // it reports the signal
	restarted := serve(t, binary, "serve", "--dir", dir).admin
	restarted.Expect("+OK", "SELECT", soakDB)
	restarted.Expect(balances.String(), append([]string{"MGET"}, accounts...)...)
}

func holdConnections(t *testing.T, binary string) {
	const maxClients = 10_000 // the default
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil || limit.Cur < maxClients+100 {
		t.Skipf("the limit on open files is %d", limit.Cur)
	}
	p := serve(t, binary, "serve", "--dir", t.TempDir())
	before := p.measure(t, 1)
	conns := make([]*enginetest.Conn, maxClients-1)
	for i := range conns {
		conns[i] = p.Dial(t)
	}
	for _, c := range conns {
		c.Send(viaEval.with("INCR", "served")...)
	}
	for _, c := range conns {
		c.ExpectNext(":…")
	}
	p.admin.Expect(`"9999"`, "GET", "served")
	p.Dial(t).ExpectNext("-ERR max number of clients reached")
	held := p.measure(t, maxClients)
	for _, c := range conns {
		c.Close()
	}
	after := p.measure(t, 1)
	t.Logf("\nbefore: %v\n  held: %v\n after: %v", before, held, after)
	if held.heap-before.heap > maxClients*4<<10 || after.heap-before.heap > 8<<20 {
		t.Error("connections take too much memory")
	}
}

func fitFileLimit(t *testing.T, binary string) {
	p := serve(t, "sh", "-c", `ulimit -n 100 && exec "$@"`, "sh", binary, "serve", "--dir", t.TempDir())
	awaitInfo(t, p.admin, "connected_clients", "1")
	maxClients, admitted := number(t, p.admin.Info("maxclients")), 1
	for range 150 {
		c := p.Dial(t)
		if reply := c.Do("PING"); reply.Text == "PONG" {
			admitted++
		} else if c.Close(); !strings.Contains(reply.Text, "max number of clients") {
			t.Fatalf("got %v", reply)
		}
	}
	if admitted != maxClients || maxClients < 50 {
		t.Errorf("maxclients is %d, and %d were let in", maxClients, admitted)
	}
	p.admin.Expect("+OK", "SAVE")
	p.admin.Expect("-ERR …the limit on open files…", "CONFIG", "SET", "maxclients", "100")
}
