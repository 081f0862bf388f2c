package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

func TestServeSaysWhenItIsReady(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("tenon.toml", "script-time-limit = 100\nmaxmemory = \"1gb\"\n")
	log := u.serve("--config tenon.toml --script-time-limit 200 --lua-time-limit 300 --appendonly no --save ''").stderr.String()
	if want := `…level=INFO msg="Tenon is ready to accept connections" addr=` + u.server.Addr + " version=…\n"; !enginetest.Matches(want, log) {
		t.Errorf("got %q, want %q", log, want)
	}
	conn := u.server.Dial(t)
	conn.Expect(`["script-time-limit" "200"]`, "CONFIG", "GET", "script-time-limit")
	conn.Expect(`["busy-reply-threshold" "300"]`, "CONFIG", "GET", "busy-reply-threshold")
	conn.Expect(`["maxmemory" "1073741824"]`, "CONFIG", "GET", "maxmemory")

	u.expectError("tenon serve --port "+u.port(), "…Error: cannot listen on port "+u.port()+"…")
}

func TestServeRefusesBadSettings(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("misspelled.toml", "maxmemroy = 1\n")
	u.write("malformed.toml", "port = \n")
	for flags, want := range map[string]string{
		"--script-time-limt 5":       "Error: unknown flag: --script-time-limt; did you mean --script-time-limit?",
		"--script-memory-limit lots": "Error: --script-memory-limit…",
		"--config misspelled.toml":   "Error: misspelled.toml: …maxmemroy…maxmemory…",
		"--config malformed.toml":    "Error: malformed.toml: …line 1…",
		"--config absent.toml":       "Error: …absent.toml: no such file…",
	} {
		u.expectError("tenon serve --port "+u.port()+" "+flags, want)
	}
}

func TestServeShutsDownCleanly(t *testing.T) {
	t.Parallel()
	for how, signal := range map[string]os.Signal{"SIGINT": os.Interrupt, "SIGTERM": syscall.SIGTERM, "SHUTDOWN": nil} {
		for _, runaway := range []string{"", "lua", "rust"} {
			t.Run(how+"/"+runaway, func(t *testing.T) {
				u := newUser(t)
				server := u.serve("")
				conn, shutdown := u.server.Dial(t), []string{"SHUTDOWN"}
				if runaway != "" {
					conn.Expect(`"runaway"`, "FUNCTION", "LOAD", wasmtest.Code(t, "examples/runaway/"+runaway))
					u.server.Dial(t).Send("FCALL", "write_then_spin", "1", "key")
					u.awaitRunningCall()
					shutdown = append(shutdown, "NOSAVE")
				}
				if signal != nil {
					server.signal(signal)
				} else {
					conn.Send(shutdown...)
				}
				server.await("Tenon has shut down")
				if status := server.wait(); status != 0 || strings.Contains(server.stderr.String(), "level=ERROR") {
					t.Errorf("status %d, after:\n%s", status, &server.stderr)
				}
			})
		}
	}
}

func (u *user) awaitRunningCall() {
	conn := u.server.Dial(u.T)
	enginetest.Eventually(u.T, "a call to run", func() bool { return !conn.Do("FUNCTION", "STATS").Items[1].Null })
}
