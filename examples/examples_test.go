package examples

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

// TestExamples runs everything against the real server program.
func TestExamples(t *testing.T) {
	binary := wasmtest.Binary(t)

	// Each language of a topic gives the answers of the topic's transcript.
	for _, dir := range wasmtest.Examples(t) {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			topic, code := filepath.Dir(dir), wasmtest.Code(t, "examples/"+dir)
			if topic == "runaway" {
				testKill(t, wasmtest.Serve(t, binary), code)
				testKill(t, wasmtest.Serve(t, binary, "GOMAXPROCS=1"), code)
				return
			}
			server := wasmtest.Serve(t, binary)
			server.Dial(t).Expect(`"`+topic+`"`, "FUNCTION", "LOAD", code)
			server.Play(t, "testdata/"+topic+".txt")
		})
	}

	t.Run("client", func(t *testing.T) {
		const want = "loaded ratelimit\n" +
			"allowed: true, tokens left: 2\nallowed: true, tokens left: 1\n" +
			"allowed: true, tokens left: 0\nallowed: false, tokens left: 0\n"
		address := wasmtest.Serve(t, binary).Addr
		got := wasmtest.Run(t, "", nil, "go", "run", "./examples/client", "-addr", address, "examples/ratelimit/lua/ratelimit.lua")
		if got != want {
			t.Errorf("got:\n%s", got)
		}
	})

	t.Run("ring", func(t *testing.T) { testRing(t, binary) })
}

// testRing checks that calls are sharded by key: each bucket is on one server, and
// each server has some.
func testRing(t *testing.T, binary string) {
	var servers []*enginetest.Server
	var addresses []string
	for range 3 {
		server := wasmtest.Serve(t, binary)
		servers, addresses = append(servers, server), append(addresses, server.Addr)
	}
	wasmtest.Run(t, "", nil, binary, "deploy", "--host", strings.Join(addresses, ","), "examples/ratelimit/lua")
	got := wasmtest.Run(t, "", nil, "go", append([]string{"run", "./examples/ring"}, addresses...)...)
	if got != "30 users tried 4 times each, and 90 tries were allowed\n" {
		t.Errorf("got: %s", got)
	}
	var buckets []int64
	for _, server := range servers {
		buckets = append(buckets, server.Client(t).DBSize(t.Context()).Val())
	}
	if buckets[0]+buckets[1]+buckets[2] != 30 || slices.Contains(buckets, 0) {
		t.Errorf("the servers have %v buckets", buckets)
	}
}

// testKill follows a runaway call from its load to its rollback, with each KILL.
func testKill(t *testing.T, server *enginetest.Server, code string) {
	ctx, client := t.Context(), server.Client(t)
	must := func(cmd redis.Cmder) {
		t.Helper()
		if cmd.Err() != nil {
			t.Fatalf("%s: %v", cmd.FullName(), cmd.Err())
		}
	}
	must(client.FunctionLoad(ctx, code))
	must(client.ConfigSet(ctx, "busy-reply-threshold", "20"))
	must(client.Set(ctx, "key", "before", 0))

	for _, function := range []string{"write_then_spin", "spin"} {
		for _, kill := range []string{"FUNCTION", "SCRIPT"} {
			ended := make(chan error)
			go func() { ended <- client.FCall(ctx, function, []string{"key"}).Err() }()

			newcomer := server.Dial(t)
			enginetest.Eventually(t, "BUSY", func() bool { return strings.HasPrefix(newcomer.Do("GET", "key").Text, "BUSY") })
			if stats := client.FunctionStats(ctx).Val(); !isRunning(stats, function) {
				t.Errorf("FUNCTION STATS does not show %s: %+v", function, stats)
			}
			must(client.Do(ctx, kill, "KILL"))
			if err := <-ended; !redis.HasErrorPrefix(err, "Script killed by user") {
				t.Errorf("%s ended with %v", function, err)
			}
			if value, err := client.Get(ctx, "key").Result(); value != "before" {
				t.Errorf("after %s KILL, the key has %q, %v", kill, value, err)
			}
		}
	}
}

func isRunning(stats redis.FunctionStats, function string) bool {
	running, ok := stats.RunningScript()
	return ok && running.Name == function
}
