package systemtest

import (
	_ "embed"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
	"github.com/tenon-server/tenon/wasm"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

//go:embed testdata/bank.lua
var luaBank string

var built struct {
	sync.Once
	code string
}

// wasmBank returns testdata/bank as a module.
func wasmBank(t *testing.T) string {
	built.Do(func() { built.code = wasmtest.Code(t, "cmd/tenon/internal/systemtest/testdata/bank") })
	return built.code
}

// start runs a server in this process, with the given settings' names and values.
func start(t *testing.T, settings ...string) *enginetest.Server {
	options := enginetest.Options{Runtimes: []functions.Runtime{lua.New(), wasm.New()}, Settings: map[string]string{}}
	for pair := range slices.Chunk(settings, 2) {
		options.Settings[pair[0]] = pair[1]
	}
	return enginetest.Start(t, options)
}

func loadBanks(t *testing.T, c *enginetest.Conn) {
	c.Expect(`"lua_bank"`, "FUNCTION", "LOAD", luaBank)
	c.Expect(`"wasm_bank"`, "FUNCTION", "LOAD", wasmBank(t))
}

// route is a way for a client to have a command run: it comes before the command.
type route []string

func (r route) with(command ...string) []string { return slices.Concat(r, command) }

var (
	viaEval = route{"EVAL", "return redis.call(unpack(ARGV))", "0"}
	viaLua  = route{"FCALL", "lua_do", "0"}
	viaWASM = route{"FCALL", "wasm_do", "0"}
	// scripted is the routes through scripts and functions, nested ones included.
	scripted = []route{viaEval, viaLua, viaWASM, viaLua.with(viaWASM...), viaWASM.with(viaLua...)}
	routes   = append([]route{nil}, scripted...)
)

// transact runs commands between MULTI and EXEC, and returns EXEC's reply.
func transact(c *enginetest.Conn, commands ...[]string) enginetest.Reply {
	c.Send("MULTI")
	for _, command := range commands {
		c.Send(command...)
	}
	for range 1 + len(commands) {
		c.Receive()
	}
	return c.Do("EXEC")
}

func number(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func awaitInfo(t *testing.T, c *enginetest.Conn, field, want string) {
	t.Helper()
	enginetest.Eventually(t, field+" to be "+want, func() bool { return c.Info(field) == want })
}

// spawn runs f as a subtest on a goroutine of its own, where it may end with Fatal.
func spawn(t *testing.T, group *sync.WaitGroup, name string, f func(*testing.T)) {
	group.Go(func() { t.Run(name, f) })
}

func expectClosed(t *testing.T, c *enginetest.Conn) {
	t.Helper()
	if reply, err := c.TryReceive(); err == nil || os.IsTimeout(err) {
		t.Errorf("the connection is open, and sent %.100v", reply)
	}
}
