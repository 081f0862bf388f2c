package replication_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/persist"
)

func TestABrokenFullSyncLeavesTheOldData(t *testing.T) {
	primary, replica := start(t), start(t)
	primary.fill()
	replica.Do("SET", "old", "1")
	replica.Do("FUNCTION", "LOAD", library)
	w := startWire(t, primary)
	w.budget.Store(5 << 20)
	replica.follow(w.port)
	enginetest.Eventually(t, "the sync to be cut", func() bool { return w.cuts.Load() > 1 })
	replica.Expect(`["old"]`, "KEYS", "*")
	replica.Expect(`"1"`, "FCALL", "get", "1", "old")

	w.budget.Store(unlimited)
	replica.catchUp(primary)
	replica.Expect(":400", "DBSIZE")
	replica.Expect("[]", "FUNCTION", "LIST")
}

func TestACutInsideACallShowsNoneOfIt(t *testing.T) {
	primary, replica := start(t), start(t)
	w := startWire(t, primary)
	replica.follow(w.port)
	replica.catchUp(primary)
	w.budget.Store(100)
	primary.Do("EVAL", "redis.call('SELECT', 3) for i = 1, 10 do redis.call('INCR', 'counter') end", "0")
	replica.await("master_link_status", "down")
	replica.expectInfo("db3", "")

	w.budget.Store(unlimited)
	replica.catchUp(primary)
	replica.Do("SELECT", "3")
	replica.Expect(`"10"`, "GET", "counter")
	primary.expectInfo("sync_full", "1")
}

// impostor is a primary that sends a snapshot with no keys, and then stream.
func impostor(t *testing.T, stream string) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	const snapshot = "REDIS0011\xff\x00\x00\x00\x00\x00\x00\x00\x00"
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			switch lines.Text() {
			case "PING":
				fmt.Fprint(conn, "+PONG\r\n")
			case "listening-port", "eof", "version":
				fmt.Fprint(conn, "+OK\r\n")
			case "PSYNC":
				fmt.Fprintf(conn, "\n+FULLRESYNC %s 0\r\n\n$%d\r\n%s%s", strings.Repeat("a", 40), len(snapshot), snapshot, stream)
			}
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestAReplicaStopsAtWhatItCannotApply(t *testing.T) {
	for stream, cause := range map[string]string{
		"HEXPIRE hash 10 FIELDS 1 f\r\n":                   `the primary's "HEXPIRE" failed: ERR unknown command…`,
		"HSETEX hash PXAT 1 FIELDS 1 f v\r\n":              "…Tenon has no hash fields that expire",
		"MULTI\r\nSET half 1\r\nLSET none 0 x\r\nEXEC\r\n": `the primary's "LSET" failed: ERR no such key`,
		"MULTI\r\nSET half 1\r\nVADD vectors\r\nEXEC\r\n":  `the primary's "VADD" failed…`,
		"SELECT 99\r\n": "…DB index is out of range",
		"FUNCTION LOAD \"#!js name=lib\\nregister()\"\r\n": "…Engine 'js' not found",
		"CONFIG SET requirepass taken\r\n":                 `the primary's "CONFIG" failed…`,
		"*2\r\n$3\r\nGET\r\n+oops\r\n":                     "…Protocol error…",
	} {
		replica := start(t)
		replica.follow(impostor(t, "SET before 1\r\n"+stream+"SET after 1\r\n"))
		replica.await("slave_priority", "0")
		replica.expectInfo("master_link_error", cause)
		replica.expectInfo("master_link_status", "down")
		replica.expectInfo("master_repl_offset", strconv.Itoa(len("SET before 1\r\n")))
		replica.Expect(`["before"]`, "KEYS", "*")
	}
}

func TestAStoppedReplicaStartsAgainWithAFullSync(t *testing.T) {
	primary, replica := startPair(t)
	primary.Do("EVAL", "redis.set_repl(redis.REPL_AOF) redis.call('RPUSH', 'list', 'a')", "0")
	primary.Do("LSET", "list", "0", "b")
	replica.await("slave_priority", "0")
	replica.follow(primary.Port)
	replica.catchUp(primary)
	replica.Expect(`["b"]`, "LRANGE", "list", "0", "-1")

	narrow := start(t, settings{"databases": "1"})
	primary.Do("MOVE", "list", "1")
	narrow.follow(primary.Port)
	narrow.await("slave_priority", "0")
	narrow.expectInfo("master_link_error", "…database 1, while the setting 'databases' is 1")
}

// disk can keep a new base of the log from being written, or fail every write.
type disk struct {
	gate sync.RWMutex
	full atomic.Bool
}

type diskFile struct {
	persist.File
	disk *disk
}

func (d *disk) open(path string, flag int) (persist.File, error) {
	if strings.Contains(path, ".rdb") {
		d.gate.RLock()
		defer d.gate.RUnlock()
	}
	file, err := persist.OpenFile(path, flag)
	return diskFile{file, d}, err
}

func (f diskFile) Write(data []byte) (int, error) {
	if f.disk.full.Load() {
		return 0, syscall.ENOSPC
	}
	return f.File.Write(data)
}

// afterCrash starts a server from a copy of a folder as it is now.
func afterCrash(t *testing.T, dir string) node {
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return start(t, settings{"dir": copied})
}

func TestAReplicasLogHasTheOldDataOrTheNew(t *testing.T) {
	primary, dir, d := start(t), t.TempDir(), new(disk)
	replica := join(t, enginetest.Start(t, enginetest.Options{Settings: settings{"dir": dir}, OpenFile: d.open}))
	replica.Do("SET", "old", "1")
	primary.Do("SET", "synced", "1")
	d.gate.Lock()
	replica.follow(primary.Port)
	replica.catchUp(primary)
	primary.Do("SET", "streamed", "1")
	primary.Expect(":1", "WAIT", "1", "0")
	replica.Expect(":2", "DBSIZE")
	afterCrash(t, dir).Expect(`["old"]`, "KEYS", "*")

	// Promoted now, it acknowledges no write that a crash would lose.
	observer := replica.Dial(t)
	replica.Do("REPLICAOF", "NO", "ONE")
	replica.Send("SET", "own", "1")
	enginetest.Eventually(t, "the reply to be held", func() bool {
		return enginetest.Matches("…omem=5 …cmd=set …", observer.Do("CLIENT", "LIST").Text)
	})
	d.gate.Unlock()
	replica.ExpectNext("+OK")
	observer.Expect(":3", "DBSIZE")
	replica.await("aof_rewrite_in_progress", "0")
	afterCrash(t, dir).Expect(`[nil "1" "1" "1"]`, "MGET", "old", "synced", "streamed", "own")
}

func TestShutdownWaitsForTheLogToHaveAFullSync(t *testing.T) {
	primary, dir, d := start(t), t.TempDir(), new(disk)
	replica := join(t, enginetest.Start(t, enginetest.Options{Settings: settings{"dir": dir}, OpenFile: d.open}))
	replica.Do("SET", "old", "1")
	primary.Do("SET", "synced", "1")
	d.gate.Lock()
	replica.follow(primary.Port)
	replica.catchUp(primary)
	replica.Send("SHUTDOWN", "NOSAVE")
	time.AfterFunc(50*time.Millisecond, d.gate.Unlock)
	<-replica.Engine.Done()
	afterCrash(t, dir).Expect(`["synced"]`, "KEYS", "*")
}

func TestAReplicaWaitsForAFullDisk(t *testing.T) {
	primary, dir, d := start(t), t.TempDir(), new(disk)
	replica := join(t, enginetest.Start(t, enginetest.Options{Settings: settings{"dir": dir}, OpenFile: d.open}))
	replica.follow(primary.Port)
	replica.catchUp(primary)
	replica.await("aof_rewrite_in_progress", "0")
	d.full.Store(true)
	enginetest.Eventually(t, "the link to go down", func() bool {
		primary.Do("INCR", "counter")
		return enginetest.Matches("waiting for the disk: …no space left…", replica.Info("master_link_error"))
	})
	d.full.Store(false)
	replica.catchUp(primary)
	primary.expectInfo("sync_full", "1")
	afterCrash(t, dir).expectEqual(primary, enginetest.Replayed)
}
