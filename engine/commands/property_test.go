package commands_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the property tests")
	seeds     = flag.Uint64("seeds", 4, "how many seeds each property test runs")
)

func forEachSeed(t *testing.T, test func(*testing.T, *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run("seed="+strconv.FormatUint(seed, 10), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
		if testing.Short() {
			return
		}
	}
}

func TestEveryWriteHasAGenerator(t *testing.T) {
	table := enginetest.Start(t, enginetest.Options{}).Engine.Commands
	for command := range table.All() {
		// A script cannot run the commands on libraries, so they need no undo.
		if command.Flags.Has(engine.Write) && !command.Flags.Has(engine.NoScript) && !generate.Covers(command.FullName) {
			t.Errorf("%s writes, but the generator has no template for it", command.FullName)
		}
	}
}

func TestEveryCommandIsDescribed(t *testing.T) {
	for _, family := range commands.All() {
		for _, command := range family.Commands {
			for _, row := range append([]engine.Command{command}, command.Subcommands...) {
				if row.Summary == "" || row.Run == nil && row.Subcommands == nil {
					t.Errorf("%s %s lacks a summary or a handler", command.Name, row.Name)
				}
			}
		}
	}
}

// A call that is stopped leaves nothing that any client could see.
func TestRollback(t *testing.T) {
	forEachSeed(t, func(t *testing.T, r *rand.Rand) {
		log := new(recorder)
		server := startWithBatches(t, log)
		c := server.Dial(t)
		c.Expect("+OK", "CONFIG", "SET", "notify-keyspace-events", "KEAn")
		for range 15 {
			batch(c, r, "kept", 60)
			before := c.Dump(generate.Databases, enginetest.Identical)
			memory := c.Info("used_memory")
			witnesses := startWitnesses(t, server, c)
			records := len(log.commands())

			if reply := batch(c, r, "stopped", 80); reply.String() != "-ERR stopped" {
				t.Fatalf("the batch ended with %v", reply)
			}

			if got := c.Info("used_memory"); got != memory {
				t.Errorf("used_memory went from %s to %s", memory, got)
			}
			if got := log.commands()[records:]; len(got) > 0 {
				t.Errorf("records were propagated: %.200q", got)
			}
			witnesses.expectNothing(c)
			if difference := enginetest.Difference(c.Dump(generate.Databases, enginetest.Identical), before); difference != "" {
				t.Fatal("the keyspace changed:" + difference)
			}
		}
	})
}

// Lazy expiry is a write like any other.
func TestRollbackRestoresAnExpiredKey(t *testing.T) {
	c := startWithBatches(t, nil).Dial(t)
	c.Do("MULTI") // so that active expiry cannot come between
	c.Do("SET", "key", "value", "PXAT", "1")
	c.Do("FCALL", "stopped", "0", "GET key\r\n")
	c.Do("DBSIZE")
	c.Do("FCALL", "kept", "0", "GET key\r\n")
	c.Do("DBSIZE")
	c.Expect("[+OK -ERR stopped :1 +OK :0]", "EXEC")
	if got := c.Info("expired_keys"); got != "1" {
		t.Errorf("expired_keys is %s", got)
	}
}

// witnesses are clients that would each notice a different effect of a write.
type witnesses struct {
	t                            *testing.T
	watcher, subscriber, tracker *enginetest.Conn
	blocked                      *enginetest.Conn
	blockedID                    string
}

func startWitnesses(t *testing.T, server *enginetest.Server, c *enginetest.Conn) witnesses {
	w := witnesses{t: t, watcher: server.Dial(t), subscriber: server.Dial(t), tracker: server.Dial(t), blocked: server.Dial(t)}
	w.watcher.Expect("+OK", append([]string{"WATCH"}, generate.Keys()...)...)
	w.subscriber.Do("PSUBSCRIBE", "*")
	w.tracker.Do("HELLO", "3")
	w.tracker.Expect("+OK", "CLIENT", "TRACKING", "ON", "BCAST")
	if server.Engine.Commands.Named("blpop") != nil {
		missing := slices.DeleteFunc(slices.Clone(generate.Keys()), func(key string) bool { return c.Do("EXISTS", key).Text == "1" })
		w.blockedID = w.blocked.Do("CLIENT", "ID").Text
		w.blocked.Send(slices.Concat([]string{"BLPOP", "never"}, missing, []string{"0"})...)
		enginetest.Eventually(t, "BLPOP to block", func() bool { return c.Info("blocked_clients") == "1" })
	}
	return w
}

func (w witnesses) expectNothing(c *enginetest.Conn) {
	w.t.Helper()
	w.watcher.Do("MULTI")
	w.watcher.Expect("[]", "EXEC")
	w.subscriber.Expect(`["pong" ""]`, "PING")
	w.tracker.Expect("+PONG", "PING")
	if w.blockedID != "" {
		c.Expect(":1", "CLIENT", "UNBLOCK", w.blockedID)
		w.blocked.ExpectNext("*nil")
	}
	for _, conn := range []*enginetest.Conn{w.watcher, w.subscriber, w.tracker, w.blocked} {
		conn.Expect("+OK", "QUIT")
	}
}

// The committed records rebuild the same state on another server.
func TestReplay(t *testing.T) {
	forEachSeed(t, func(t *testing.T, r *rand.Rand) {
		log := new(recorder)
		live, copied := startWithBatches(t, log).Dial(t), startWithBatches(t, nil)
		replayer, reader := copied.Engine.NewReplayer(), copied.Dial(t)
		replayed := 1 // the copy has its own FUNCTION LOAD
		for range 40 {
			batch(live, r, "kept", 60)
			batch(live, r, "stopped", 10)
			for _, command := range log.commands()[replayed:] {
				replayed++
				if err := replayer.Apply([]byte(command)); err != nil {
					t.Fatalf("replaying %.300q: %v", command, err)
				}
			}
			got, want := reader.Dump(generate.Databases, enginetest.Replayed), live.Dump(generate.Databases, enginetest.Replayed)
			if difference := enginetest.Difference(got, want); difference != "" {
				t.Fatal("the replayed state differs:" + difference)
			}
		}
	})
}

// The log, and a snapshot that is taken while writes go on, each restore the state.
func TestRestart(t *testing.T) {
	forEachSeed(t, func(t *testing.T, r *rand.Rand) {
		dir, snapshots := t.TempDir(), t.TempDir()
		restart := func(settings map[string]string) (*enginetest.Server, *enginetest.Conn) {
			server := enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{batches{}}, Settings: settings})
			return server, server.Dial(t)
		}
		server, c := restart(map[string]string{"dir": dir})
		c.Do("FUNCTION", "LOAD", batchLibrary)
		addBallast(c)
		for range 4 {
			batch(c, r, "kept", 300)
			want := c.Dump(generate.Databases, enginetest.Identical)
			c.Expect("+Background saving started", "BGSAVE")
			for busy := true; busy; busy = c.Info("rdb_bgsave_in_progress") == "1" {
				batch(c, r, "stopped", 10)
				batch(c, r, "kept", 10)
			}
			if err := os.Rename(filepath.Join(dir, "dump.rdb"), filepath.Join(snapshots, "dump.rdb")); err != nil {
				t.Fatal(err)
			}
			copied, reader := restart(map[string]string{"dir": snapshots, "appendonly": "no"})
			if difference := enginetest.Difference(reader.Dump(generate.Databases, enginetest.Identical), want); difference != "" {
				t.Fatal("the snapshot differs:" + difference)
			}
			_ = copied.Close()

			c.Do("BGREWRITEAOF")
			batch(c, r, "kept", 100)
			for r.IntN(2) == 0 && c.Info("aof_rewrite_in_progress") == "1" {
				batch(c, r, "kept", 100)
			}
			want = c.Dump(generate.Databases, enginetest.Replayed)
			_ = server.Close()
			server, c = restart(map[string]string{"dir": dir})
			if difference := enginetest.Difference(c.Dump(generate.Databases, enginetest.Replayed), want); difference != "" {
				t.Fatal("the log's state differs:" + difference)
			}
		}
	})
}

// addBallast makes a snapshot take many steps, among the keys that are compared.
func addBallast(c *enginetest.Conn) {
	for i := range 20 {
		c.Do("SETRANGE", "ballast"+strconv.Itoa(i), "50000", "x")
	}
}

// recorder keeps each committed record, after a SELECT of its database.
type recorder struct {
	mu   sync.Mutex
	kept []string
}

func (r *recorder) Commit(_ *engine.Session, records []engine.Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, record := range records {
		r.kept = append(r.kept, "SELECT "+strconv.Itoa(record.DB)+"\r\n"+string(record.Command))
	}
}

func (r *recorder) commands() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.kept
}

// batch runs n random commands in one call of the function named how.
func batch(c *enginetest.Conn, r *rand.Rand, how string, n int) enginetest.Reply {
	call := []string{"FCALL", how, "0"}
	for range n {
		args, _ := generate.Command(r)
		switch r.IntN(40) {
		case 0:
			args = []string{"SELECT", strconv.Itoa(r.IntN(generate.Databases))}
		case 1:
			args = []string{"PUBLISH", "channel", "message"}
		}
		var request resp.Buffer
		resp.Strings(&request, args)
		call = append(call, string(request.Bytes))
	}
	return c.Do(call...)
}

func startWithBatches(t *testing.T, log *recorder) *enginetest.Server {
	options := enginetest.Options{Runtimes: []functions.Runtime{batches{}}}
	if log != nil {
		options.Stream = log
	}
	server := enginetest.Start(t, options)
	server.Dial(t).Expect(`"batches"`, "FUNCTION", "LOAD", batchLibrary)
	return server
}

const batchLibrary = "#!batch name=batches\n"

// batches is a runtime whose two functions run their arguments as commands. After
// that, "kept" returns and "stopped" traps.
type batches struct{ stop bool }

func (batches) Name() string           { return "batch" }
func (batches) Recognizes([]byte) bool { return false }
func (batches) Memory() int            { return 0 }
func (batches) Close()                 {}

func (b batches) Compile(context.Context, functions.Source) (functions.Program, error) { return b, nil }

func (batches) Start(*functions.Call) (functions.Manifest, error) {
	return functions.Manifest{Functions: []functions.Declaration{
		{Name: "kept", Body: batches{}}, {Name: "stopped", Body: batches{stop: true}},
	}}, nil
}

func (b batches) Run(call *functions.Call) error {
	for _, request := range call.Args {
		args, _, err := new(resp.Parser).Next(request, nil, resp.Limits{Args: len(request), BulkLen: len(request)})
		if err != nil {
			return err
		}
		_ = call.Command(args, &resp.Buffer{Limit: 1 << 20}) // many of them fail, on purpose
	}
	if b.stop {
		return call.Stop(resp.Error("ERR stopped"))
	}
	call.Reply.Status("OK")
	return nil
}
