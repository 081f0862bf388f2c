package scriptcmd_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

// answering returns a library whose one function returns n.
func answering(library, function string, n int) []byte {
	return fmt.Appendf(nil, "#!lua name=%s\nredis.register_function('%s', function() return %d end)", library, function, n)
}

func payloadOf(libraries ...[]byte) string { return string(rdb.DumpLibraries(libraries)) }

func TestFunctionRestore(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}}).Dial(t)
	empty, first := c.Do("FUNCTION", "DUMP").Text, payloadOf(answering("a", "f", 1), answering("b", "g", 2))
	c.Expect("+OK", "FUNCTION", "RESTORE", first)

	fresh := answering("fresh", "fresh", 0)
	for _, refused := range [][3]string{
		{"-ERR Library b already exists", payloadOf(fresh, answering("b", "h", 3)), "APPEND"},
		{"-ERR Function G already exists", payloadOf(fresh, answering("a", "G", 3)), "REPLACE"},
		{"-ERR Library 'fresh' already exists", payloadOf(fresh, fresh), "FLUSH"},
		{"-ERR Function fresh already exists", payloadOf(fresh, answering("c", "fresh", 3)), "FLUSH"},
		{"-ERR Error compiling function…", payloadOf(fresh, []byte("#!lua name=c\n(")), "FLUSH"},
		{"-ERR DUMP payload version or checksum are wrong", first[1:], "FLUSH"},
		{"-ERR Bad data format: …not a function", "\x00\xc0\xf9\x0b\x007\xf9lC*=\xab\"", "FLUSH"},
		{"-ERR Wrong restore policy given…", first, "MERGE"},
	} {
		c.Expect(refused[0], "FUNCTION", "RESTORE", refused[1], refused[2])
		if c.Do("FUNCTION", "DUMP").Text != first {
			t.Fatalf("%s, yet the libraries changed", refused[0])
		}
	}

	c.Do("MULTI")
	c.Do("FUNCTION", "RESTORE", payloadOf(answering("a", "g", 3), answering("b", "f", 4)), "REPLACE")
	c.Do("FUNCTION", "RESTORE", payloadOf(fresh))
	c.Do("FCALL", "f", "0")
	c.Do("FCALL", "g", "0")
	c.Do("FCALL", "fresh", "0")
	c.Expect("[+OK +OK :4 :3 :0]", "EXEC")

	c.Expect("+OK", "FUNCTION", "RESTORE", empty, "FLUSH")
	c.Expect("[]", "FUNCTION", "LIST")
}

func TestPortableLibraries(t *testing.T) {
	const header, register = "#!lua name=l\n", "\nredis.register_function('f', function() return server.SERVER_NAME, _G end)"
	loader := functions.NewLoader([]functions.Runtime{lua.New()}, slog.New(slog.DiscardHandler))
	for start, portable := range map[string]bool{
		header: true,
		header + "local v = redis.REDIS_VERSION_NUM + redis.LOG_DEBUG": true,
		header + "if false then server.log(0, 'x') end":                true,
		"\uFEFF" + header:                      false,
		header + "-- \x00":                     false,
		header + "local s = server":            false,
		header + "local g = _G":                false,
		header + "local n = redis.SERVER_NAME": false,
		header + "redis.log(0, 'loading')":     false,
		header + "redis.register_function{function_name = 'g', callback = function() end, flags = {'atomic'}}": false,
	} {
		library, err := loader.Load(t.Context(), []byte(start+register), functions.Limits{})
		if err != nil {
			t.Fatalf("%q: %v", start, err)
		}
		if library.Close(); library.Portable != portable {
			t.Errorf("%q: Portable is %v", start, library.Portable)
		}
	}
}
