package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/wasm/wasmtest"
)

func TestHelpVersionAndCompletion(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.expect("tenon --version", "tenon version … ("+runtime.Version()+", "+runtime.GOOS+"/"+runtime.GOARCH+")")
	for command := range strings.FieldsSeq("serve new build deploy call list logs top kill delete") {
		u.expect("tenon "+command+" --help", "…Examples:\n  tenon "+command+"…")
	}
	u.expect("tenon call -h && tenon list -h", "…Examples:\n  tenon call…Examples:\n  tenon list…")
	u.expect("tenon completion bash", "…__start_tenon…")
	u.expect("tenon __complete new --lang ''", "lua\ngo\nrust\n:4")
	u.expect("tenon __complete call ''", ":4")
	u.serve("")
	u.expect("tenon new --lang lua visits && tenon deploy visits", "…")
	u.expect("tenon __complete call ''", "hello\n:4")
	u.expect("tenon __complete delete ''", "visits\n:4")
}

func TestCallAndListings(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("")
	u.expect("tenon list && tenon list --json", "No library is loaded…\n[]")
	u.expect("tenon new --lang lua visits && cd visits && tenon build", "…Checked visits.lua…with: hello")
	u.expect("cd visits && tenon deploy --host 127.0.0.1 --port "+u.port(), "Deployed visits…")
	code := u.read("visits/visits.lua")
	u.expect("tenon list --json", fmt.Sprintf(`[{"name":"visits","engine":"LUA","language":"lua","size":%d,"sha256":"%x",`+
		`…"functions":[{"name":"hello","description":"Counts a visit and greets the visitor.","flags":["atomic"]}]}]`, len(code), sha256.Sum256([]byte(code))))

	u.expect("tenon call --json -- hello 1 visits -5", `"Hello, -5! Visit 1."`)
	u.expect("tenon call hello 1 visits ada --trace --json",
		`{"reply":"Hello, ada! Visit 2.","rolled_back":false,…"steps":[{"kind":"command","depth":0,…"text":"INCR visits","reply":"2",…`)
	u.expect("tenon call --url $TENON_URL/3 hello 1 visits ada", `"Hello, ada! Visit 1."`)
	u.expect("tenon call --url $TENON_URL/99 -n 3 --dry-run hello 1 visits ada", `…"Hello, ada! Visit 2."`)
	u.expectError("tenon call --url $TENON_URL/99 hello 1 visits ada", "Error: selecting database 99: …")
	u.expectError("tenon call --trace hello", "Error: ERR Function 'hello' takes…")
	u.expect("tenon top", "FUNCTION …\nhello     visits   4      -        1       0      1 …µs…\n\nLIBRARY  MEMORY…RESTARTS\nvisits …")
}

func TestNoEscapeReachesTheTerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("")
	u.write("noisy.lua", `#!lua name=noisy
local text = '\27]0;x\7 \194\155 \155 \r'
redis.register_function{function_name = 'noisy', description = text, callback = function(_, args)
  redis.log(redis.LOG_NOTICE, text)
  redis.call('ECHO', text)
  if args[1] then return {err = text} end
  return {text, {ok = text}, {err = text}, {map = {[text] = 1}}}
end}`)
	u.expect("tenon deploy noisy.lua", "…")
	for _, command := range []string{"call noisy", "call noisy 0 x", "call -t noisy", "call -t noisy 0 x", "list", "logs --no-follow"} {
		for _, format := range []string{"", " --json"} {
			p := u.start("tenon " + command + format + " 2>&1")
			p.wait()
			got := p.stdout.String()
			if !strings.Contains(got, "]0;x") || strings.ContainsAny(got, "\x1b\a\r") || strings.IndexByte(got, 0x9b) >= 0 {
				t.Errorf("%s%s printed %q", command, format, got)
			}
		}
	}
}

func TestLogsFollowAcrossARestart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server := u.serve("")
	u.expect("tenon new --lang lua visits && tenon deploy visits && tenon call hello 1 visits ada", "…")
	logs := u.start("exec tenon logs visits")
	logs.await("Following")
	u.server.Dial(t).Expect("nil", "EVAL", "redis.log(redis.LOG_WARNING, 'unwanted')", "0")
	u.expect("tenon call hello 1 visits grace", "…")
	logs.await("INFO  visits.hello: ada is visitor 1\n…INFO  visits.hello: grace is visitor 2\n")

	server.signal(os.Interrupt)
	logs.await("Still trying")
	server.wait()
	u.serve("")
	u.expect("tenon deploy visits && tenon call hello 1 guests alan", "…")
	logs.await("alan is visitor 1\n")
	logs.signal(os.Interrupt)
	if status := logs.wait(); status != 0 || strings.Count(logs.stdout.String(), "\n") != 3 {
		t.Errorf("status %d, after:\n%s", status, &logs.stdout)
	}
}

func TestARunawayCallCanBeSeenAndKilled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--busy-reply-threshold 1")
	u.write("runaway.lua", wasmtest.Code(t, "examples/runaway/lua"))
	u.expect("tenon deploy runaway.lua", "…")
	u.expectError("tenon kill", "Error: no call is running on …")

	call := u.start("exec tenon call write_then_spin 1 key")
	u.awaitRunningCall()
	call.signal(os.Interrupt)
	call.await("Error: interrupted, but the call may still be running\n'tenon kill' stops it")
	u.expectError("tenon deploy runaway.lua", "Error: … is busy with a long call\n…'tenon kill' stops it…")
	u.expect("tenon top", "write_then_spin has been running for …")
	u.expect("tenon kill --url $TENON_URL/3", "Stopped the running call.")
	u.server.Dial(t).Expect("nil", "GET", "key")
}
