package systemtest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

var failovers = flag.Int("failovers", 1, "how many times the failover test kills the primary")

// member is a server that can be killed, and started again.
type member struct {
	*enginetest.Server
	command []string
	process *exec.Cmd
}

func (m *member) start(t *testing.T) {
	m.process = exec.Command(m.command[0], m.command[1:]...)
	enginetest.StartProcess(t, m.process, m.Port)
}

func (m *member) info(t *testing.T, field string) string {
	c := m.Dial(t) // Sentinel closes the clients of a server whose role it changes
	defer c.Close()
	c.Send("INFO", "replication")
	reply, _ := c.TryReceive()
	_, rest, _ := strings.Cut(reply.Text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Stock Sentinels promote a replica, and bring the old primary back as one.
func TestFailover(t *testing.T) {
	binary := wasmtest.Binary(t)
	for program, withFile := range map[string]bool{"redis-sentinel": true, "valkey-sentinel": false} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testFailover(t, binary, enginetest.Need(t, program), withFile)
		})
	}
}

func testFailover(t *testing.T, binary, sentinel string, withFile bool) {
	members := make([]*member, 3)
	for i := range members {
		m := &member{Server: enginetest.At(enginetest.FreePort(t))}
		m.command = []string{binary, "serve", "--port", strconv.Itoa(m.Port), "--dir", t.TempDir()}
		if withFile {
			m.command = append(m.command, "--config", writeFile(t, "tenon.toml", "# Sentinel writes the role here.\n"))
		}
		m.start(t)
		if members[i] = m; i > 0 {
			m.Dial(t).Expect("+OK", "REPLICAOF", "127.0.0.1", strconv.Itoa(members[0].Port))
		}
	}
	primary := members[0]
	loadBanks(t, primary.Dial(t))
	awaitReplicas(t, members, primary)
	sentinels := startSentinels(t, sentinel, primary.Port)

	ledger := startLedger(t, sentinels, members)
	for range *failovers {
		ledger.awaitProgress(t)
		killedAt := time.Now()
		_ = primary.process.Process.Kill()
		_ = primary.process.Wait() // it reports the signal
		dead := primary
		enginetest.Eventually(t, "a replica to take over", func() bool {
			addr := sentinels[0].Client(t)
			defer addr.Close()
			named, _ := addr.Do(t.Context(), "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main").StringSlice()
			primary = members[slices.IndexFunc(members, func(m *member) bool { return strconv.Itoa(m.Port) == named[1] })]
			time.Sleep(50 * time.Millisecond)
			return primary != dead
		})
		t.Logf("a replica took over after %v", time.Since(killedAt).Round(100*time.Millisecond))
		dead.start(t)
		awaitReplicas(t, members, primary)
		awaitSentinels(t, sentinels, primary.Port)
	}
	ledger.awaitProgress(t)
	ledger.audit(t, primary)
}

func awaitReplicas(t *testing.T, members []*member, primary *member) {
	for _, m := range members {
		enginetest.Eventually(t, "a server to follow the primary", func() bool {
			time.Sleep(20 * time.Millisecond)
			return m == primary || m.info(t, "master_port") == strconv.Itoa(primary.Port) && m.info(t, "master_link_status") == "up"
		})
	}
}

func startSentinels(t *testing.T, program string, primaryPort int) (sentinels []*enginetest.Server) {
	for range 3 {
		port := enginetest.FreePort(t)
		file := writeFile(t, "sentinel.conf", fmt.Sprintf("bind 127.0.0.1\nport %d\nsentinel monitor main 127.0.0.1 %d 2\n"+
			"sentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 5000\n", port, primaryPort))
		sentinels = append(sentinels, enginetest.StartProcess(t, exec.Command(program, file), port))
	}
	awaitSentinels(t, sentinels, primaryPort)
	return sentinels
}

// awaitSentinels waits until each knows the others, the primary, and two sound replicas.
func awaitSentinels(t *testing.T, sentinels []*enginetest.Server, primaryPort int) {
	for _, sentinel := range sentinels {
		c := sentinel.Dial(t)
		enginetest.Eventually(t, "a Sentinel to know everyone", func() bool {
			time.Sleep(20 * time.Millisecond)
			return enginetest.Matches(fmt.Sprintf("…status=ok,address=127.0.0.1:%d,slaves=2,sentinels=3", primaryPort), c.Info("master0")) &&
				strings.Count(c.Do("SENTINEL", "REPLICAS", "main").String(), `"flags" "slave"`) == 2
		})
	}
}

// ledger is clients that move money with a WASM function, and note what WAIT confirms.
type ledger struct {
	stop      func()
	confirmed [3][]string // receipts, for each client
	count     atomic.Int64
}

func startLedger(t *testing.T, sentinels []*enginetest.Server, members []*member) *ledger {
	options := &redis.FailoverOptions{MasterName: "main", MaxRetries: -1, DialerRetries: 1}
	for _, sentinel := range sentinels {
		options.SentinelAddrs = append(options.SentinelAddrs, sentinel.Addr)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	l, failover := new(ledger), redis.NewFailoverClient(options)
	l.stop = sync.OnceFunc(func() {
		cancel()
		clients.Wait()
		_ = failover.Close()
	})
	t.Cleanup(l.stop)
	repeat := func(f func(n int)) {
		clients.Go(func() {
			for n := 0; ctx.Err() == nil; n++ {
				f(n)
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	for i := range l.confirmed {
		repeat(func(n int) {
			receipt, pipeline := fmt.Sprint(i, ":", n), failover.Pipeline()
			pipeline.FCall(ctx, "wasm_move", []string{"from", "to"}, 1, "")
			pipeline.FCall(ctx, "wasm_move", []string{"from", "receipt:" + receipt}, 0, "")
			replicas := pipeline.Do(ctx, "WAIT", 2, 100)
			if _, err := pipeline.Exec(ctx); err == nil && replicas.Val() == int64(2) {
				l.confirmed[i] = append(l.confirmed[i], receipt)
				l.count.Add(1)
			}
		})
	}
	for _, m := range members {
		reader := m.Client(t)
		repeat(func(int) {
			const sum = "return (redis.call('GET', 'from') or 0) + (redis.call('GET', 'to') or 0)"
			if total, err := reader.EvalRO(ctx, sum, nil).Int(); err == nil && total != 0 {
				t.Errorf("%s showed half a call: the accounts add up to %d", m.Addr, total)
			}
		})
	}
	return l
}

func (l *ledger) awaitProgress(t *testing.T) {
	goal := l.count.Load() + 100
	enginetest.Eventually(t, "writes to be confirmed", func() bool { return l.count.Load() >= goal })
}

func (l *ledger) audit(t *testing.T, primary *member) {
	l.stop()
	c := primary.Dial(t)
	for _, receipt := range slices.Concat(l.confirmed[:]...) {
		c.Expect(`"0"`, "GET", "receipt:"+receipt)
	}
	if moved := number(t, c.Do("GET", "to").Text); int64(moved) < l.count.Load() {
		t.Errorf("%d moves were confirmed, and %d are there", l.count.Load(), moved)
	}
	t.Logf("all %d confirmed writes are there", l.count.Load())
}
