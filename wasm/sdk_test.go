package wasm_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
	"github.com/tenon-server/tenon/wasm"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

// shared serves most tests, so that each guest is compiled once.
var (
	shared = wasm.New()
	guests = map[string]string{}
)

func guest(t testing.TB, language string) string {
	t.Helper()
	if guests[language] == "" {
		code := wasmtest.Code(t, "wasm/testdata/"+language+"guest")
		// While this copy is open, the runtime keeps the native code.
		if _, err := shared.Compile(t.Context(), functions.Source{Code: []byte(code)}); err != nil {
			t.Fatal(err)
		}
		guests[language] = code
	}
	return guests[language]
}

// serve starts a server that has the guests of some languages.
func serve(t testing.TB, options enginetest.Options, languages ...string) (*enginetest.Server, *enginetest.Conn) {
	t.Helper()
	options.Runtimes = []functions.Runtime{shared, lua.New()}
	server := enginetest.Start(t, options)
	conn := server.Dial(t)
	for _, language := range languages {
		conn.Expect(`"`+language+`guest"`, "FUNCTION", "LOAD", guest(t, language))
	}
	return server, conn
}

func forEachSDK(t *testing.T, test func(t *testing.T, language string)) {
	for _, language := range []string{"go", "rust"} {
		t.Run(language, func(t *testing.T) { test(t, language) })
	}
}

func TestSDKs(t *testing.T) {
	text, err := os.ReadFile("testdata/sdk.txt")
	if err != nil {
		t.Fatal(err)
	}
	forEachSDK(t, func(t *testing.T, language string) {
		path := filepath.Join(t.TempDir(), "sdk.txt")
		spelled := strings.NewReplacer("X_", language+"_", "Xguest", language+"guest").Replace(string(text))
		if err := os.WriteFile(path, []byte(spelled), 0o600); err != nil {
			t.Fatal(err)
		}
		server, _ := serve(t, enginetest.Options{}, language)
		server.Play(t, path)
	})
}

func TestGoRuntime(t *testing.T) {
	server, conn := serve(t, enginetest.Options{}, "go")
	server.Play(t, "testdata/go.txt")
	for _, filler := range []int{0, 118, 119, 120, 500} { // around the most that need no copying
		want := fmt.Sprintf(`[["1" "-2" "0.5" "value" "k"] "last" :%d]`, 8+filler)
		conn.Expect(want, "FCALL", "go_arguments", "1", "list", strconv.Itoa(filler))
	}
	// Only whole blocks are allocated, each of which serves many commands.
	if n, err := strconv.Atoi(conn.Do("FCALL", "go_allocations", "1", "hash").Text); err != nil || n > 20 {
		t.Errorf("2,000 commands made %d allocations: %v", n, err)
	}
}

func TestRustSystemTimeSaysWhatToUse(t *testing.T) {
	_, conn := serve(t, enginetest.Options{}, "rust")
	conn.Expect("-ERR Function 'rust_system_time' panicked: …use Call::now", "FCALL", "rust_system_time", "0")
}

func TestNestedCalls(t *testing.T) {
	server, conn := serve(t, enginetest.Options{}, "go", "rust")
	server.Play(t, "testdata/nested.txt")

	chain := func(depth int) []string {
		return strings.Fields(strings.Repeat("FCALL rust_do 0 ", depth) + "PING")
	}
	conn.Expect("+PONG", chain(functions.MaxDepth)...)
	conn.Expect("-ERR Function calls are nested more than 16 deep", chain(functions.MaxDepth+1)...)
}

func TestLargeValues(t *testing.T) {
	large := strings.Repeat("\x00\xffdata\r\n", 4<<20)
	forEachSDK(t, func(t *testing.T, language string) {
		_, conn := serve(t, enginetest.Options{}, language)
		conn.Expect("+OK", "FCALL", language+"_do", "0", "SET", "large", large)
		if got := conn.Do("FCALL", language+"_do", "0", "GET", "large").Text; got != large {
			t.Errorf("32 MB came back as %d other bytes", len(got))
		}
		many := strings.Fields(strings.Repeat("missing ", 200_000))
		if got := conn.Do(append([]string{"FCALL", language + "_do", "0", "MGET"}, many...)...); len(got.Items) != len(many) {
			t.Errorf("got %.200s", got)
		}
	})
}

// lockedLog is a log that a test can read while the server writes it.
type lockedLog struct {
	sync.Mutex
	text bytes.Buffer
}

func (l *lockedLog) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(line)
}

func (l *lockedLog) expect(t *testing.T, pattern string) {
	t.Helper()
	l.Lock()
	defer l.Unlock()
	if !enginetest.Matches("…"+pattern+"…", l.text.String()) {
		t.Errorf("the log lacks %q:\n%s", pattern, &l.text)
	}
}

func TestClockRandomnessAndLog(t *testing.T) {
	forEachSDK(t, func(t *testing.T, language string) {
		var log lockedLog
		seen := map[string]bool{}
		for range 2 { // a fake source would give each instance the same bytes
			_, conn := serve(t, enginetest.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, language)
			before := time.Now().UnixMilli()
			world := conn.Do("FCALL", language+"_world", "0").Strings()
			if now, _ := strconv.ParseInt(world[0], 10, 64); now < before || now > time.Now().UnixMilli()+1 || seen[world[1]] {
				t.Errorf("at %d, got %v after %v", before, world, seen)
			}
			if began, _ := strconv.ParseInt(world[2], 10, 64); began < before-1 || began > time.Now().UnixMilli()+1 {
				t.Errorf("at %d, the call's time is %d", before, began)
			}
			seen[world[1]] = true
			if language == "go" {
				conn.Expect(":7", "FCALL", "go_print", "0")
				log.expect(t, "function=go_print text=one\n…function=go_print text=two\n")
			}
		}
		log.expect(t, fmt.Sprintf(`level=WARN msg="function log" …function=%s_world text="ln(1) is 0"`, language))
	})
}

func TestMemoryLimit(t *testing.T) {
	forEachSDK(t, func(t *testing.T, language string) {
		_, conn := serve(t, enginetest.Options{Settings: map[string]string{"script-memory-limit": "64mb"}}, language)
		conn.Expect("-ERR Script killed: it needed more memory than script-memory-limit…", "FCALL", language+"_grow", "1", "key", "100")
		conn.Expect(":0", "EXISTS", "key")

		// A library that leaks is restarted between calls, before any of them fails.
		for range 20 {
			conn.Expect(":…", "FCALL", language+"_grow", "1", "key", "10")
		}

		// A reply that the guest has no room for is not even copied.
		conn.Expect(":73400321", "SETRANGE", "huge", "73400320", "x")
		conn.Expect("-ERR Script killed: it needed more memory…", "FCALL", language+"_do", "0", "GET", "huge")
	})
}

func TestKillReachesEveryKindOfWait(t *testing.T) {
	for name, call := range map[string]string{
		"go sleeps":     "FCALL go_sleep 1 key 3600000",
		"go grows":      "FCALL go_grow 1 key 100000",
		"rust grows":    "FCALL rust_grow 1 key 100000",
		"callee sleeps": "FCALL rust_try 1 key FCALL go_sleep 1 key 3600000",
	} {
		t.Run(name, func(t *testing.T) {
			settings := map[string]string{"busy-reply-threshold": "1", "script-memory-limit": "0"}
			language := strings.Split(strings.Fields(call)[1], "_")[0]
			languages := []string{"go", "rust"}[:1+strings.Count(language, "rust")]
			server, caller := serve(t, enginetest.Options{Settings: settings}, languages...)
			admin := server.Dial(t)
			caller.Send(strings.Fields(call)...)
			enginetest.Eventually(t, "BUSY", func() bool { return strings.HasPrefix(admin.Do("PING").Text, "BUSY") })
			admin.Expect("+OK", "FUNCTION", "KILL")
			caller.ExpectNext("-ERR Script killed by user…")
			caller.Expect(":0", "FCALL", language+"_do", "0", "EXISTS", "key")
		})
	}
}

// TestTestHelpers runs the guests' own tests, as their author would.
func TestTestHelpers(t *testing.T) {
	binary := wasmtest.Binary(t)
	forEachSDK(t, func(t *testing.T, language string) {
		dir := "wasm/testdata/" + language + "guest"
		for _, module := range []string{"", wasmtest.Library(t, dir)} {
			env := []string{"TENON_BIN=" + binary, "TENON_MODULE=" + module}
			if language == "go" {
				wasmtest.Run(t, dir, env, "go", "test", "-count=1")
			} else if output := wasmtest.Cargo(t, dir, env, "test"); !strings.Contains(output, "2 passed") {
				t.Error(output)
			}
		}
	})
	t.Run("off by default", func(t *testing.T) {
		conn := wasmtest.Serve(t, binary).Dial(t)
		conn.Expect("-ERR Engine 'native' not found", "FUNCTION", "LOAD", "#!native name=x\n"+conn.RemoteAddr().String())
	})
}

func TestRustDocExamples(t *testing.T) {
	wasmtest.Cargo(t, "sdk/rust", nil, "test")
}
