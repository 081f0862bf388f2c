package load_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
	"github.com/tenon-server/tenon/engine/enginetest"
)

func TestEveryCallIsCountedAndEveryCycleFinished(t *testing.T) {
	server := enginetest.Start(t, enginetest.Options{})
	job := load.Job{Connections: 5, Pipeline: 7, Duration: 50 * time.Millisecond, Cycle: []load.Call{
		{Command: "INCR first", Want: ":"}, {Command: "ECHO <text>", Want: "$200\r\n"}, {Command: "INCR last", Want: ":"},
	}}
	var result load.Result
	if err := load.Run(t.Context(), load.Target{Port: server.Port}, job, &result); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"first", "last"} {
		if cycles, _ := server.Client(t).Get(t.Context(), key).Int(); cycles == 0 || 3*cycles != result.Calls {
			t.Errorf("%s is %d after %d calls", key, cycles, result.Calls)
		}
	}
	if median, p99 := result.Latency(0.5), result.Latency(0.99); median <= 0 || p99 < median || p99 > result.Elapsed {
		t.Errorf("the median is %v and p99 is %v, in a run of %v", median, p99, result.Elapsed)
	}
}

func TestFillingInOrderWithBatchesThatOutgrowTheSocket(t *testing.T) {
	server := enginetest.Start(t, enginetest.Options{})
	job := load.Job{Connections: 1, Pipeline: 40_000, Cycles: 20_000, InOrder: true, Cycle: []load.Call{
		{Command: "HSET h <element> <text> f<random> <text>", Want: ":2"}, {Command: "HMGET h <element> none", Want: "*2\r\n$200"},
	}}
	if err := load.Run(t.Context(), load.Target{Port: server.Port}, job, new(load.Result)); err != nil {
		t.Fatal(err)
	}
	server.Dial(t).Expect(":40000", "HLEN", "h")
}

func TestAPoolKeepsItsConnectionsAndSerialsNeverRepeat(t *testing.T) {
	server := enginetest.Start(t, enginetest.Options{})
	pool := load.Pool{Target: load.Target{Port: server.Port}}
	defer pool.Close()
	job := load.Job{Connections: 3, Pipeline: 2, Cycles: 10, Cycle: []load.Call{{Command: "SADD s <serial>", Want: ":1"}}}
	for range 2 {
		if err := pool.Run(t.Context(), job, new(load.Result)); err != nil {
			t.Fatal(err)
		}
	}
	if got := server.Dial(t).Info("total_connections_received"); got != "4" {
		t.Errorf("the server had %s connections, want the pool's three and this one", got)
	}
}

func TestABadReplyEndsTheRun(t *testing.T) {
	server := enginetest.Start(t, enginetest.Options{})
	for want, cycle := range map[string][]load.Call{
		"ERR unknown command": {{Command: "NOPE"}},
		`got "$-1\r\n"`:       {{Command: "GET missing", Want: "$5"}},
		"not an integer":      {{Command: "MULTI"}, {Command: "INCRBY n x"}, {Command: "EXEC", Want: "*1"}},
		"closed":              {{Command: "QUIT"}, {Command: "PING"}},
	} {
		err := load.Run(t.Context(), load.Target{Port: server.Port}, load.Job{Cycle: cycle, Connections: 1, Pipeline: 3, Cycles: 1}, new(load.Result))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", cycle, err, want)
		}
	}
}
