package lua_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
)

const (
	memoryLimit = 8 << 20
	outOfMemory = "-ERR Script killed: it needed more memory than script-memory-limit…"
	outOfTime   = "-ERR Script killed: it ran longer than script-time-limit…"
)

// capMemory fails a test in which the heap grows by many times memoryLimit, and
// ends the process before a script that is not stopped can take the machine's.
func capMemory(t *testing.T) {
	const soft, hard = 8 * memoryLimit, 1 << 30
	heap := func() int64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	// With one processor, the collector cannot fall behind because the machine is busy.
	base, percent, processors := heap(), debug.SetGCPercent(50), runtime.GOMAXPROCS(1)
	var peak atomic.Int64
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			if peak.Store(max(peak.Load(), heap()-base)); peak.Load() > hard {
				panic(t.Name() + " passed the memory cap")
			}
		}
	}()
	t.Cleanup(func() {
		runtime.GOMAXPROCS(processors)
		if debug.SetGCPercent(percent); peak.Load() > soft {
			t.Errorf("the heap grew by %d MB", peak.Load()>>20)
		}
	})
}

// The starts of scripts that need something large.
const (
	megabyte = "local s = ('x'):rep(2^20) "
	// sharedTree has 2^60 leaves, in 60 tables.
	sharedTree = "local t = {'leaf'} for i = 1, 60 do t = {t, t} end "
)

var memoryHogs = map[string]string{
	"doubling":          "local s = 'x' while true do s = s .. s end",
	"rep":               "return ('x'):rep(2^31 - 1)",
	"table.concat":      megabyte + "local t = {} for i = 1, 5000 do t[i] = s end return table.concat(t)",
	"separator":         megabyte + "local t = {} for i = 1, 5000 do t[i] = i end return table.concat(t, s)",
	"gsub":              megabyte + "return s:gsub('.', s)",
	"gsub function":     megabyte + "return s:gsub('.', function() return s end)",
	"format":            megabyte + "local t = {} for i = 1, 5000 do t[i] = s end return ('%s'):rep(5000):format(unpack(t))",
	"captures":          megabyte + "return s:match(('('):rep(32) .. '.*' .. (')'):rep(32))",
	"array":             "local t = {} for i = 1, 1e12 do t[i] = i end",
	"hash":              "local t = {} for i = 1, 1e12 do t['k' .. i] = true end",
	"nested tables":     "local t while true do t = {t} end",
	"metatables":        "local t = {} while true do t = setmetatable({}, t) end",
	"closures":          "local f while true do local g = f f = function() return g end end",
	"iterators":         megabyte + "local t = {} for i = 1, 1e12 do t[i] = (s .. i):gmatch('.') end",
	"stack":             megabyte + "local function f(i) local held = s .. i return f(i + 1) .. held end f(1)",
	"varargs":           megabyte + "local function f(i, ...) return f(i + 1, s .. i, ...) end f(1)",
	"coroutines":        "local t = {} for i = 1, 1e12 do t[i] = coroutine.wrap(function() end) end",
	"coroutine stacks":  "local function f(n) if n == 0 then coroutine.yield() else f(n - 1) end end local t = {} for i = 1, 1e12 do t[i] = coroutine.wrap(f) t[i](3000) end",
	"loadstring":        "local t, code = {}, ('x.y = 1 '):rep(2000) for i = 1, 1e12 do t[i] = loadstring(code) end",
	"long source":       "return loadstring(('a = 1 '):rep(600000))",
	"load":              megabyte + "return load(function() return s end)",
	"cjson modules":     "local t = {} for i = 1, 1e12 do t[i] = cjson.new() end",
	"cjson.encode":      sharedTree + "return cjson.encode(t)",
	"cjson sparse":      "cjson.encode_sparse_array(false, 0) return cjson.encode({[2e9] = 1})",
	"cjson.decode":      "return #cjson.decode('[' .. ('{},'):rep(1e6) .. '1]')",
	"cmsgpack.pack":     "local t = {} for i = 1, 15 do t = {t, t, t, t, t, t} end return cmsgpack.pack(t)",
	"cmsgpack.unpack":   "return #cmsgpack.unpack('\\221\\0\\32\\0\\0' .. ('\\144'):rep(2^21))",
	"struct.pack":       megabyte + "local t = {} for i = 1, 5000 do t[i] = s end return struct.pack(('s'):rep(5000), unpack(t))",
	"reply":             sharedTree + "return t",
	"reply of strings":  megabyte + "local t = {} for i = 1, 5000 do t[i] = s end return t",
	"cyclic reply":      "local t = {} t[1], t[2] = t, t return t",
	"command's reply":   megabyte + "redis.call('SET', 'big', s) local t = {} for i = 1, 5000 do t[i] = 'big' end return #redis.call('MGET', unpack(t))",
	"unbounded command": "redis.call('HSET', 'hash', 'f', 'v') return #redis.call('HRANDFIELD', 'hash', -1e7)",
	"unwanted reply":    "redis.call('HSET', 'hash', 'f', 'v') redis.call('HRANDFIELD', 'hash', -1e7)",
	"lost coroutines":   megabyte + "local t = {} for i = 1, 1e12 do t[i] = coroutine.wrap(function() local held = s .. i local x coroutine.yield(function() return x end) end)() end",
	"writes":            megabyte + "for i = 1, 1e12 do redis.call('SET', i, s) end",
	"under pcall":       "while true do pcall(string.rep, 'x', 2^30) end",
}

// expectStops runs each script after a write, which the stop must undo.
func expectStops(t *testing.T, server *enginetest.Server, scripts map[string]string, want string) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			conn := server.Dial(t)
			conn.Expect("+OK", "FLUSHALL")
			capMemory(t)
			if reply := conn.Do("EVAL", "redis.call('SET', 'written', 1) "+script, "0").String(); !enginetest.Matches(want, reply) {
				t.Errorf("got %.200s", reply)
			}
			conn.Expect(":0", "DBSIZE")
		})
	}
}

func TestMemoryLimit(t *testing.T) {
	expectStops(t, start(t, "script-memory-limit", fmt.Sprint(memoryLimit)), memoryHogs, outOfMemory)
}

func TestOnlyLiveMemoryCounts(t *testing.T) {
	conn := start(t, "script-memory-limit", fmt.Sprint(memoryLimit)).Dial(t)
	conn.Expect(":16777216", "SETRANGE", "theirs", fmt.Sprint(2*memoryLimit-1), "x")
	capMemory(t)
	for _, script := range []string{
		megabyte + "for i = 1, 90 do local garbage = s .. i end",
		"for i = 1, 1e5 do local garbage = {i, {name = 'n' .. i}, function() return i end} end",
		megabyte + "local t = {} for i = 1, 5000 do t[i] = s end collectgarbage()",
		megabyte + "local t = {} for i = 1, 90 do t[i] = (s .. i):sub(-9) end",
		megabyte + "local t = {} for i = 1, 90 do local x, big = i, s .. i local f = function() return big end t[i] = function() return x end end",
		megabyte + "local t = {} for i = 1, 90 do t[i] = {1} end for i = 1, 90 do t[i][1] = s .. i t[i] = nil end",
		"local t = {} t[5e6], t[6e7] = 1, 1 collectgarbage()",
		"local t = {} for i = 1, 3e5 do t['k' .. i] = 1 t['k' .. i] = nil end",
		"for i = 1, 3000 do coroutine.wrap(function() coroutine.yield() end)() end",
		"for i = 1, 40 do redis.call('GETRANGE', 'theirs', 0, 2^20):len() end redis.call('DEL', 'theirs')",
	} {
		conn.Expect(`"done"`, "EVAL", script+" return 'done'", "0")
	}
}

func TestLibraryThatOutgrowsTheLimitStartsAgain(t *testing.T) {
	conn := start(t, "script-memory-limit", fmt.Sprint(memoryLimit)).Dial(t)
	capMemory(t)
	conn.Expect(`"cache"`, "FUNCTION", "LOAD", `#!lua name=cache
		local cache = {}
		redis.register_function('add', function() cache[#cache + 1] = ('x'):rep(50000) return #cache end)
		redis.register_function('hog', function() return ('x'):rep(1e9) end)`)
	conn.Expect(":1", "FCALL", "add", "0")
	conn.Expect(outOfMemory, "FCALL", "hog", "0")
	calls := 1
	for conn.Do("FCALL", "add", "0").Text == fmt.Sprint(calls+1) && calls < 1000 {
		calls++
	}
	if held := calls * 50000; held < memoryLimit*3/4 || held > memoryLimit*5/4 {
		t.Errorf("the library was stopped at %d bytes", held)
	}
	conn.Expect(":1", "FCALL", "add", "0")
	conn.Expect(outOfMemory, "FUNCTION", "LOAD", "#!lua name=hog\nlocal s = 'x' while true do s = s .. s end")
}

// A library that has only read its tables runs in the arena, which later calls reuse.
func TestLibraryKeepsWhatItStores(t *testing.T) {
	conn := start(t).Dial(t)
	for _, c := range []struct{ state, store, read string }{
		{"local s = {}", "s.x = v", "s.x"},
		{"local s = {inner = {0}}", "s.inner[1] = v", "s.inner[1]"},
		{"local s = {}", "s[v] = true", "next(s)"},
		{"local s = {}", "rawset(s, 1, v)", "s[1]"},
		{"local s = {}", "table.insert(s, v)", "s[1]"},
		{"local s = {}", "setmetatable(s, {__index = {x = v}})", "s.x"},
		{"local s = {}", "setmetatable({}, {__newindex = s}).x = v", "s.x"},
		{"local s = {}", "if not keys[1] then return redis.fcall('store', {1}, args) end s.x = v", "s.x"},
		{"local s", "s = v", "s"},
		{"local s", "(function() s = v end)()", "s"},
		{"local function box() local x return function(v) x = v or x return x end end local s = box()", "s(v)", "s()"},
	} {
		conn.Expect(`"kept"`, "FUNCTION", "LOAD", "REPLACE", "#!lua name=kept\n"+c.state+`
			redis.register_function('store', function(keys, args) local v = args[1] .. '!'; `+c.store+` end)
			redis.register_function('read', function() return (`+c.read+`) end)`)
		conn.Do("FCALL", "read", "0")
		conn.Do("FCALL", "store", "0", "stored")
		conn.Do("EVAL", "return {ARGV[1] .. 'over', {ARGV[1] .. 'written'}}", "0", "something else")
		if got := conn.Do("FCALL", "read", "0", "other", "arguments").Text; got != "stored!" {
			t.Errorf("%s: read %q", c.store, got)
		}
	}
}

var spinners = map[string]string{
	"while":           "while true do end",
	"repeat":          "repeat until false",
	"for":             "for i = 1, 2, 0 do end for i = 1, 1/0 do end",
	"iterator":        "for _ in rawequal, 1, 2 do end",
	"long loop":       "local n = 0 while true do " + strings.Repeat("n = n + 1 ", 500) + "end",
	"tail calls":      "local function f() return f() end f()",
	"call tree":       "local function f(n) return n == 0 or f(n - 1) and f(n - 1) end f(100)",
	"loaded chunk":    "local f = loadstring('local f = ... return f(f)') f(f)",
	"metamethods":     "local t = setmetatable({}, {__index = function(t, n) return n == 0 or t[n - 1] and t[n - 1] end}) return t[100]",
	"pcall":           "while true do pcall(function() while true do end end) end",
	"returned pcall":  "return pcall(function() while true do end end)",
	"error handler":   "xpcall(error, function() while true do end end)",
	"coroutine":       "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
	"yields":          "for _ in coroutine.wrap(function() while true do coroutine.yield(1) end end) do end",
	"backtracking":    "return ('a'):rep(200):find(('a*'):rep(20) .. 'b')",
	"quadratic match": megabyte + "return s:find('.-y')",
	"balanced":        "return ('('):rep(2^20):find('%b()')",
	"plain find":      megabyte + "while true do s:find('y', 1, true) end",
	"sort":            "local t = {} for i = 1, 1e5 do t[i] = -i end while true do table.sort(t) end",
	"sort order":      "table.sort({3, 2, 1}, function() while true do end end)",
	"shifting":        "local t = {} for i = 1, 1e5 do t[i] = i end while true do table.insert(t, 1, table.remove(t, 1)) end",
	"far insert":      "table.insert({1}, -2e9, 1)",
	"empty slots":     "local t = {} for i = 1, 1e5 do t[i] = i end for i = 1, 1e5 do t[i] = nil end while true do next(t) end",
	"comparison":      "local a, b = ('x'):rep(2^22), ('x'):rep(2^22) while a <= b do end",
	"order":           "local a, b = ('x'):rep(2^22), ('x'):rep(2^22) while not (a < b) do end",
	"equality":        "local a, b = ('x'):rep(2^22), ('x'):rep(2^22) while a == b do end",
	"long literals":   "local a, b = '" + strings.Repeat("x", 1<<20) + "', '" + strings.Repeat("x", 1<<20) + "' while a == b do end",
	"pairs":           "local t = {a = 1} while true do for _ in pairs(t) do end end",
	"long function":   "local n = 0 local function f() " + strings.Repeat("n = n + 1 ", 5000) + "end while true do f() end",
	"long numeral":    "local s = ('1'):rep(2^21) while tonumber(s) and tonumber(s, 2) and cjson.decode(s) do end",
	"long keys":       megabyte + "local t = {[s] = 1} while rawget(t, s) do end",
	"tonumber":        "local s = ('1'):rep(2^20) while tonumber(s) do end",
	"sha1hex":         megabyte + "while true do redis.sha1hex(s) end",
	"collectgarbage":  "local t = {} for i = 1, 1e5 do t[i] = {} end while true do collectgarbage() end",
	"cjson.encode":    sharedTree + "return cjson.encode(t)",
	"cjson.decode":    "local s = (' '):rep(2^20) .. 1 while true do cjson.decode(s) end",
	"cmsgpack.pack":   "local t = {} for i = 1, 15 do t = {t, t, t, t, t, t} end return cmsgpack.pack(t)",
	"struct.size":     "local s = (' '):rep(2^20) while true do struct.size(s) end",
	"loadstring":      "local s = ('a = 1 '):rep(1e5) while true do loadstring(s) end",
	"commands":        "while true do redis.pcall('INCR', 'n') end",
	"reply":           sharedTree + "return t",
}

func TestTimeLimit(t *testing.T) {
	expectStops(t, start(t, "script-time-limit", "30"), spinners, outOfTime)
}

func TestKill(t *testing.T) {
	server := start(t, "busy-reply-threshold", "1")
	victim, killer := server.Dial(t), server.Dial(t)
	victim.Send("EVAL", "redis.call('SET', 'written', 1) "+spinners["coroutine"], "0")
	enginetest.Eventually(t, "the script is busy", func() bool { return killer.Do("PING").Type == '-' })
	killer.Expect("+OK", "SCRIPT", "KILL")
	victim.ExpectNext("-ERR Script killed by user…")
	victim.Expect(":0", "EVAL", "return redis.call('DBSIZE')", "0")
}

func TestDepthGivesErrors(t *testing.T) {
	const deepTable = "local t = {} for i = 1, 1e4 do t = {t} end "
	conn := start(t).Dial(t)
	for _, c := range []struct{ script, want string }{
		{"local function f() return 1 + f() end f()", "stack overflow"},
		{"local function f(...) return 1 + f(1, ...) end f()", "stack overflow"},
		{"local t = {} for i = 1, 7000 do t[i] = i end local function f(...) return f(...) + 1 end f(unpack(t))", "stack overflow"},
		{"local function f() for _ in f do end end f()", "stack overflow"},
		{"local t = setmetatable({}, {__call = function(t) t() end}) t()", "stack overflow"},
		{"coroutine.wrap(function() local function f() return 1 + f() end f() end)()", "stack overflow"},
		{"local function f() coroutine.wrap(f)() end f()", "C stack overflow"},
		{"local function f() assert(coroutine.resume(coroutine.create(f))) end f()", "C stack overflow"},
		{"local function f() return (('a'):gsub('a', f)) end f()", "C stack overflow"},
		{"return setmetatable({}, {__index = function(t, k) return t[k] end}).x", "C stack overflow"},
		{"local t = {} setmetatable(t, {__index = t}) return t.x", "loop in gettable"},
		{"return ('a'):rep(1e5):match(('a?'):rep(1e5))", "pattern too complex"},
		{"return " + strings.Repeat("(", 1e5), "too many syntax levels"},
		{"return " + strings.Repeat("{", 1e5), "too many syntax levels"},
		{strings.Repeat("do ", 1e5), "too many syntax levels"},
		{"local a return a" + strings.Repeat(".b", 1e5), "too many syntax levels"},
		{"local a return a" + strings.Repeat(" or a", 1e5), "too many syntax levels"},
		{"local a if a" + strings.Repeat(" and a", 1e5) + " then end", "too many syntax levels"},
		{"return 1" + strings.Repeat(", 1", 300), "too complex"},
		{"assert(loadstring((' '):rep(2^24 + 1)))", "chunk has more than 16777216 bytes"},
		{"cjson.decode_max_depth(2e9) cjson.decode(('['):rep(1e6))", "too many nested data structures"},
		{deepTable + "cjson.encode_max_depth(2e9) cjson.encode(t)", "excessive nesting"},
		{"cmsgpack.unpack(('\\145'):rep(1e6))", "stack overflow"},
		{deepTable + "return t", "reached lua stack limit"},
	} {
		if reply := conn.Do("EVAL", c.script, "0").String(); !strings.Contains(reply, c.want) {
			t.Errorf("%.100s\n got %.200s\nwant %s", c.script, reply, c.want)
		}
	}
	conn.Expect(":1", "EVAL", "local t = {n = 1} t.t = t function t:m() return t end return t"+strings.Repeat(".t:m()", 1000)+".n", "0")
	conn.Expect(":15000", "EVAL", "local function f(n) return n == 0 and 0 or 1 + f(n - 1) end return f(15000)", "0")
}
