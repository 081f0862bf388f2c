package replication_test

import (
	"bufio"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// tap returns a connection that gets the primary's stream, as old tools take it.
func tap(t *testing.T, primary node) *enginetest.Conn {
	c := primary.Dial(t)
	c.Send("SYNC")
	header := make([]byte, 1)
	for header[len(header)-1] != '\n' || len(header) < 4 {
		header = append(header[:len(header):len(header)], 0)
		if _, err := io.ReadFull(c, header[len(header)-1:]); err != nil {
			t.Fatal(err)
		}
	}
	size, err := strconv.ParseInt(strings.Trim(string(header), "\x00$\r\n"), 10, 64)
	if err == nil {
		_, err = io.CopyN(io.Discard, c, size)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheStreamHasWholeCallsAndNoStoppedOne(t *testing.T) {
	primary := start(t, settings{"script-time-limit": "50", "repl-ping-replica-period": "1000"})
	stream := tap(t, primary)
	primary.Expect("-…", "EVAL", "redis.call('SET', 'stopped', 1) redis.call('PUBLISH', 'stopped', 1) while true do end", "0")
	primary.Do("CONFIG", "SET", "script-time-limit", "0")
	primary.Do("EVAL", `redis.call('SET', 'a', 1) redis.call('SELECT', 2) redis.call('SET', 'b', 2)
		redis.set_repl(redis.REPL_AOF) redis.call('SET', 'local', 3)`, "0")
	primary.Do("EVAL", "redis.call('GET', 'a') redis.call('INCR', 'a')", "0")
	for _, want := range []string{
		`["MULTI"]`, `["SELECT" "0"]`, `["SET" "a" "1"]`, `["SELECT" "2"]`, `["SET" "b" "2"]`, `["EXEC"]`, `["SELECT" "0"]`, `["INCR" "a"]`,
	} {
		stream.ExpectNext(want)
	}

	// Nothing that a replica sends has a reply, or any effect.
	stream.Send("SET", "a", "9")
	stream.Send("SUBSCRIBE", "news")
	stream.Send("REPLCONF", "ACK", "7")
	primary.await("slave0", "…offset=7,…")
	primary.Expect(":0", "PUBLISH", "news", "hi")
	stream.ExpectNext(`["PUBLISH" "news" "hi"]`)
	primary.Expect(`"2"`, "GET", "a")
}

func TestATargetThatHasExpiredIsDeletedBeforeItIsStored(t *testing.T) {
	primary, replica := startPair(t)
	primary.Do("ZADD", "source", "2", "a", "1", "b")
	for _, store := range [][]string{
		{"SORT", "source", "BY", "weight:*", "ALPHA", "STORE", "target"}, {"ZRANGESTORE", "target", "source", "-", "+", "BYLEX"},
	} {
		primary.Do("SET", "target", "old", "PX", "1")
		time.Sleep(3 * time.Millisecond)
		primary.Expect(":2", store...)
		replica.catchUp(primary)
		replica.expectEqual(primary, enginetest.Replayed)
	}
}

func TestWaitCountsTheReplicasThatHaveTheWrites(t *testing.T) {
	primary, _ := startPair(t)
	tap(t, primary) // it never acknowledges
	primary.Do("SET", "key", "1")
	primary.Expect(":1", "WAIT", "1", "0")
	primary.Expect(":1", "WAIT", "2", "30")
	primary.Do("MULTI")
	primary.Do("WAIT", "2", "0")
	primary.Expect("[:1]", "EXEC")
	primary.Expect("[:0 :0]", "WAITAOF", "0", "1", "30") // the replica has no log

	logging := start(t, settings{"dir": t.TempDir(), "appendfsync": "always"})
	logging.follow(primary.Port)
	logging.catchUp(primary)
	primary.Do("SET", "key", "2")
	primary.Expect("[:0 :1]", "WAITAOF", "0", "1", "0")
}

func TestWritesCanNeedReplicas(t *testing.T) {
	const refused = "-NOREPLICAS Not enough good replicas to write.…"
	primary, replica := start(t), start(t)
	primary.Do("FUNCTION", "LOAD", library)
	primary.Do("CONFIG", "SET", "min-replicas-to-write", "1")
	primary.Expect(refused, "SET", "key", "1")
	primary.Expect(refused, "FCALL", "put", "1", "key", "1")
	primary.Expect(refused, "EVAL", "return redis.call('SET', 'key', 1)", "0")
	primary.Expect("nil", "FCALL", "get", "1", "key")
	replica.follow(primary.Port)
	primary.await("min_slaves_good_slaves", "1")
	primary.Expect("+OK", "FCALL", "put", "1", "key", "1")
	replica.Do("REPLICAOF", "NO", "ONE")
	primary.await("min_slaves_good_slaves", "0")
	primary.Expect(refused, "SET", "key", "1")
}

func TestAStalledReplicaHoldsUpNothing(t *testing.T) {
	primary := start(t, settings{"dir": t.TempDir(), "appendonly": "no", "repl-backlog-size": "64kb"})
	primary.fill()
	stalled := primary.Dial(t)
	stalled.Do("REPLCONF", "capa", "eof")
	stalled.Send("PSYNC", "?", "-1")
	primary.await("slave0", "…state=send_bulk…")

	primary.Do("CONFIG", "SET", "save", "1 1")
	primary.await("rdb_saves", "1")
	primary.Expect("+OK", "SAVE")
	replica := start(t)
	replica.follow(primary.Port)
	replica.await("master_link_status", "up")

	// What is kept for it is bounded.
	primary.Do("CONFIG", "SET", "client-output-buffer-limit", "replica 1mb 0 0")
	for i := range 20 {
		primary.Do("SET", "key", strings.Repeat(strconv.Itoa(i%10), 100_000))
		primary.Expect(":1", "WAIT", "1", "0")
	}
	primary.expectInfo("connected_slaves", "1")
	primary.expectInfo("client_output_buffer_limit_disconnections", "1")
	replica.expectEqual(primary, enginetest.Replayed)
}

func TestSilentPeersAreGivenUp(t *testing.T) {
	t.Parallel()
	primary := start(t, settings{"repl-timeout": "1", "repl-backlog-ttl": "1", "repl-ping-replica-period": "1000"})
	silent := primary.Dial(t)
	silent.Send("PSYNC", "?", "-1")
	primary.await("repl_backlog_active", "1")
	primary.await("connected_slaves", "0")
	primary.await("repl_backlog_active", "0")

	// Writes that went unrecorded must not be skipped by a partial resync.
	line, _ := bufio.NewReader(silent).ReadString('\n')
	words := strings.Fields(line)
	primary.Dial(t).Expect("+FULLRESYNC …", "PSYNC", words[1], "1")

	primary.Do("CONFIG", "SET", "repl-timeout", "60")
	replica := start(t, settings{"repl-timeout": "1"})
	replica.follow(primary.Port)
	enginetest.Eventually(t, "the replica to connect again", func() bool { return primary.Info("sync_partial_ok") != "0" })
}

func TestShutdownLetsReplicasHaveTheLastWrites(t *testing.T) {
	primary, replica := startPair(t)
	replica.Do("CONFIG", "SET", "script-time-limit", "300")
	replica.Dial(t).Send("EVAL_RO", "while true do end", "0")
	primary.Expect("nil", "EVAL", "for i = 1, 50 do redis.call('SET', i, string.rep('x', 10000)) end", "0")
	_ = primary.Close()
	replica.Expect(":50", "DBSIZE")
}

func TestRedisCLITakesABackup(t *testing.T) {
	cli, primary := enginetest.Need(t, "redis-cli"), start(t)
	primary.Do("FUNCTION", "LOAD", library)
	primary.fill()
	for option, keys := range map[string]string{"--rdb": ":400", "--functions-rdb": ":0"} {
		dir := t.TempDir()
		if output, err := exec.Command(cli, "-p", strconv.Itoa(primary.Port), option, filepath.Join(dir, "dump.rdb")).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		restored := start(t, settings{"dir": dir, "appendonly": "no"})
		restored.Expect(keys, "DBSIZE")
		restored.Expect(":1", "FCALL", "one", "0")
	}
	primary.expectInfo("repl_backlog_active", "0")
}
