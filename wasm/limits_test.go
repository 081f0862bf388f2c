package wasm_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/internal/asm"
)

// growing is a library whose function, named as it is, grows by a megabyte for each
// byte of its argument, and returns its size in megabytes. It traps with no argument.
func growing(name string, more ...asm.Function) string {
	const emptyInput, pagesPerMegabyte = 15, 16
	description := strings.Replace(manifest(name), bulk("f"), bulk(name), 1)
	return string(module(description, ":", fmt.Sprintf(`
		local.get 1 i32.const %[1]d i32.lt_u if unreachable end
		local.get 1 i32.const %[1]d i32.sub i32.const %[2]d i32.mul memory.grow drop
		i32.const %[3]d memory.size i32.const %[2]d i32.div_u i32.store 1 %[4]s`,
		emptyInput, pagesPerMegabyte, dataAt, message(dataAt, 9)), more...).Assemble())
}

func megabytes(n int) string { return strings.Repeat("m", n) }

// slowStart makes each start of an instance sleep.
func slowStart(milliseconds int) []asm.Function {
	const subscription, timeoutOffset, event = scratchAt, 24, scratchAt + 100
	return []asm.Function{
		{From: "wasi_snapshot_preview1", Name: "poll_oneoff", Type: "iiii:i"},
		{Name: "_initialize", Type: ":", Code: fmt.Sprintf(`i32.const %[1]d i64.const %[2]d i64.store %[3]d
			i32.const %[1]d i32.const %[4]d i32.const 1 i32.const %[4]d call $poll_oneoff drop`,
			subscription, milliseconds*1e6, timeoutOffset, event)},
	}
}

func infoIs(t *testing.T, conn *enginetest.Conn, field, want string) {
	t.Helper()
	enginetest.Eventually(t, field+" to be "+want, func() bool { return conn.Info(field) == want })
}

func TestSizeLimit(t *testing.T) {
	code := growing("a")
	_, conn := serve(t, enginetest.Options{Settings: map[string]string{"function-size-limit": strconv.Itoa(len(code))}})
	conn.Expect(`"a"`, "FUNCTION", "LOAD", code)
	payload := conn.Do("FUNCTION", "DUMP").Text

	const refusal = "-ERR The library has … bytes, and function-size-limit is …"
	conn.Expect("+OK", "CONFIG", "SET", "function-size-limit", strconv.Itoa(len(code)-1))
	conn.Expect(refusal, "FUNCTION", "LOAD", "REPLACE", code)
	conn.Expect(refusal, "FUNCTION", "RESTORE", payload, "FLUSH")
	conn.Expect(refusal, "FUNCTION", "LOAD", "#!lua name=b\n"+strings.Repeat(" ", len(code)))
	conn.Expect(":1", "FCALL", "a", "0", megabytes(1))
}

func TestLoadsTakeTurns(t *testing.T) {
	slow := func(i int) string { return growing(fmt.Sprintf("slow%02d", i), slowStart(3_600_000)...) }
	server, admin := serve(t, enginetest.Options{Settings: map[string]string{
		"function-load-concurrency": "2", "function-load-time-limit": "3600000", "function-size-limit": strconv.Itoa(len(slow(0))),
	}})
	const running, waiting = 2, 32
	for i := range running + waiting {
		server.Dial(t).Send("FUNCTION", "LOAD", slow(i))
		infoIs(t, admin, "function_loads_running", strconv.Itoa(min(i+1, running)))
		if i == running {
			admin.Expect(`"quick"`, "FUNCTION", "LOAD", "#!lua name=quick\nredis.register_function('quick', function() end)")
		}
	}
	infoIs(t, admin, "function_loads_waiting", strconv.Itoa(waiting))
	admin.Expect("-ERR 32 libraries are waiting to load…", "FUNCTION", "LOAD", slow(99))
}

func TestMemoryOfAllLibraries(t *testing.T) {
	_, conn := serve(t, enginetest.Options{Settings: map[string]string{"function-memory-limit": "11mb"}})
	for _, name := range []string{"a", "b", "c"} {
		conn.Expect(`"`+name+`"`, "FUNCTION", "LOAD", growing(name))
	}
	conn.Expect(":6", "FCALL", "a", "0", megabytes(6))
	conn.Expect(":4", "FCALL", "b", "0", megabytes(4))
	infoIs(t, conn, "used_memory_functions_grown", strconv.Itoa(10<<20))

	// The largest makes way, though it is idle.
	conn.Expect(":2", "FCALL", "c", "0", megabytes(2))
	infoIs(t, conn, "function_memory_restarts", "1")
	conn.Expect(":0", "FCALL", "a", "0", "")
	conn.Expect(":4", "FCALL", "b", "0", "")

	// The limit fails no call, and holds again once that has ended.
	conn.Expect(":14", "FCALL", "c", "0", megabytes(12))
	conn.Expect(`:0`, "EVAL", "return redis.fcall('c', {}, {''})", "0")
	conn.Expect(":4", "FCALL", "b", "0", "")

	conn.Expect("+OK", "CONFIG", "SET", "function-memory-limit", "100kb")
	infoIs(t, conn, "used_memory_functions_grown", "0")
	conn.Expect("-ERR The load needs … bytes of memory, other libraries hold …, and function-memory-limit is 102400…",
		"FUNCTION", "LOAD", growing("d"))
	conn.Expect(`"a"`, "FUNCTION", "LOAD", "REPLACE", growing("a"))
	conn.Expect("+OK", "FUNCTION", "FLUSH")
	conn.Expect(`"d"`, "FUNCTION", "LOAD", growing("d"))
}

func TestARestartHoldsUpOnlyItsCallers(t *testing.T) {
	server, caller := serve(t, enginetest.Options{})
	other := server.Dial(t)
	caller.Expect(`"a"`, "FUNCTION", "LOAD", growing("a", slowStart(300)...))
	caller.Expect("-ERR Function 'a' trapped…", "FCALL", "a", "0")
	caller.Send("FCALL", "a", "0", megabytes(1))
	caller.Send("GET", "order")
	enginetest.Eventually(t, "the call to arrive", func() bool { return strings.Contains(other.Do("CLIENT", "LIST").Text, "cmd=fcall") })
	other.Expect("+OK", "SET", "order", "other first")
	caller.ExpectNext(":1")
	caller.ExpectNext(`"other first"`)

	// A nested call waits where it is, and deleting the library ends the restart.
	caller.Expect("-ERR Function 'a' trapped…", "FCALL", "a", "0")
	caller.Expect(":2", "EVAL", "return redis.fcall('a', {}, {'mm'})", "0")
	caller.Expect("-ERR Function 'a' trapped…", "FCALL", "a", "0")
	caller.Send("FCALL", "a", "0", "")
	other.Expect("+OK", "FUNCTION", "DELETE", "a")
	caller.ExpectNext("-ERR Function not found")
}
