package scriptcmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

// startShop starts a server with the libraries in testdata/observe.
func startShop(t *testing.T) *enginetest.Server {
	server := enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}})
	for _, name := range []string{"shop", "audit"} {
		code, err := os.ReadFile("testdata/observe/" + name + ".lua")
		if err != nil {
			t.Fatal(err)
		}
		server.Dial(t).Expect(`"`+name+`"`, "FUNCTION", "LOAD", string(code))
	}
	return server
}

func TestObservingFunctions(t *testing.T) {
	for _, name := range []string{"trace", "dryrun", "metrics", "logs"} {
		t.Run(name, func(t *testing.T) { startShop(t).Play(t, filepath.Join("testdata/observe", name+".txt")) })
	}
}

func TestAKilledCallStillGetsItsReport(t *testing.T) {
	for _, subcommand := range []string{"TRACE", "DRYRUN"} {
		t.Run(subcommand, func(t *testing.T) {
			server := startShop(t)
			caller, other := server.Dial(t), server.Dial(t)
			caller.Send("FUNCTION", subcommand, "churn", "1", "n", "3")
			enginetest.Eventually(t, "the call to run", func() bool { return !other.Do("FUNCTION", "STATS").Items[1].Null })
			other.Expect(`[["name" "audit" …]`, "FUNCTION", "INFO")
			other.Expect(`[["name" "audit" …]`, "FUNCTION", "METRICS")
			other.Expect(`["cursor" …]`, "FUNCTION", "LOGS")
			other.Expect("+OK", "FUNCTION", "KILL")
			caller.ExpectNext(`["reply" nil "error" "ERR Script killed by user…" "rolled_back" :1 "duration_ns" :… "steps" […]]`)
			other.Expect("nil", "GET", "n")
		})
	}
}

func TestALongTraceKeepsItsEnds(t *testing.T) {
	server := startShop(t)
	caller, other := server.Dial(t), server.Dial(t)
	caller.Send("FUNCTION", "TRACE", "churn", "1", "n", "10000")
	enginetest.Eventually(t, "the call to spin", func() bool { return strings.Contains(other.Do("FUNCTION", "LOGS").String(), "spinning") })
	other.Expect("+OK", "FUNCTION", "KILL")
	steps := caller.Receive().Items[9].Items
	if len(steps) != 1001 {
		t.Fatalf("%d steps", len(steps))
	}
	for i, want := range map[int]string{
		0: `…"reply" "1" …`, 500: `["kind" "gap" … "skipped" :9001]`, 999: `…"reply" "10000" …`, 1000: `…"spinning"]`,
	} {
		if got := steps[i].String(); !enginetest.Matches(want, got) {
			t.Errorf("step %d is %s, want %s", i, got, want)
		}
	}
}

func TestCommandsWaitBehindADryRunThatStartsAgain(t *testing.T) {
	conn := startShop(t).Dial(t)
	conn.SendRaw("SET n 7\r\nFUNCTION DRYRUN relay 1 n tally\r\nINCRBY n 10\r\n")
	conn.ExpectNext("+OK")
	conn.ExpectNext(`["reply" :1 "error" nil … "reply" "[1, 8]" …]`)
	conn.ExpectNext(":17")
}

func TestALogCursorGoesOnWhereItLeftOff(t *testing.T) {
	conn := startShop(t).Dial(t)
	cursor := conn.Do("FUNCTION", "LOGS").Items[1].Text
	conn.Expect(`["cursor" :`+cursor+` "missed" :0 "lines" []]`, "FUNCTION", "LOGS", cursor)
	conn.Expect("nil", "EVAL", "for i = 1, 5000 do redis.log(redis.LOG_DEBUG, i) end", "0")
	conn.Expect(`["cursor" :… "missed" :904 "lines" [… "text" "905"] … "text" "5000"]]]`, "FUNCTION", "LOGS", cursor)
}
