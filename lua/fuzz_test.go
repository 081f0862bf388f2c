package lua_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

// bareHost is an engine with a clock and no commands.
type bareHost struct {
	functions.Host
	reply resp.Buffer
	now   func() time.Duration

	began, polled, longestGap time.Duration
}

func (h *bareHost) Begin(functions.Flags) error {
	h.began, h.reply.Bytes = h.now(), nil
	h.polled = h.began
	return nil
}

func (h *bareHost) Tick() {
	now := h.now()
	h.polled, h.longestGap = now, max(h.longestGap, now-h.polled)
}

func (h *bareHost) Exec([][]byte, resp.Writer) error {
	h.Tick()
	return resp.Error("ERR no commands")
}

func (h *bareHost) End(bool)                              { h.Tick() }
func (h *bareHost) MayCall([]byte, functions.Flags) error { return nil }
func (h *bareHost) Permits([][]byte) (bool, error)        { return true, nil }
func (h *bareHost) Time() time.Time                       { return time.Time{} }
func (h *bareHost) Replicate(bool)                        {}
func (h *bareHost) Held() int                             { return len(h.reply.Bytes) }
func (h *bareHost) Elapsed() time.Duration                { return h.polled - h.began }
func (h *bareHost) Yield()                                {}

// evaluator returns a function that runs a script on the host.
func (h *bareHost) evaluator(limits functions.Limits) func(script string, args ...string) error {
	scripts := functions.NewScripts([]functions.Runtime{lua.New()})
	runner := functions.NewRunner(h, new(functions.Libraries), slog.New(slog.DiscardHandler))
	return func(script string, args ...string) error {
		fn, err := scripts.Compile([]byte(script), false)
		if err != nil {
			return err
		}
		return runner.Run(&functions.Invocation{Function: fn, Args: toBytes(args), Limits: limits}, &h.reply)
	}
}

// fuzz gives a script two arguments. It may fail, but not through a fault of the
// runtime's, nor by raising "mismatch".
func fuzz(f *testing.F, script string, seeds ...string) {
	for i := 0; i < len(seeds); i += 2 {
		f.Add(seeds[i], seeds[i+1])
	}
	start := time.Now()
	host := &bareHost{now: func() time.Duration { return time.Since(start) }}
	eval := host.evaluator(functions.Limits{Time: 50 * time.Millisecond, Memory: memoryLimit})
	f.Fuzz(func(t *testing.T, a, b string) {
		err := eval("local a, b = ARGV[1], ARGV[2] "+script, a, b)
		if err != nil && (strings.HasPrefix(err.Error(), "ERR Script killed: internal") || strings.HasPrefix(err.Error(), "ERR mismatch")) {
			t.Fatal(err)
		}
	})
}

func FuzzSource(f *testing.F) {
	seeds := []string{"return ...", "x"}
	for _, w := range workloads(f) {
		seeds = append(seeds, w.code, "")
	}
	for _, script := range spinners {
		seeds = append(seeds, script[:min(len(script), 200)], "1")
	}
	fuzz(f, "local ok, result = pcall(assert(loadstring(a)), b) return result", seeds...)
}

func FuzzPattern(f *testing.F) {
	fuzz(f, "pcall(string.find, a, b) pcall(string.gsub, a, b, a) for _ in a:gmatch(b) do end",
		"k=(v)", "^(%w+)=%b()$", "a]b", "%f[%a][^]a-c%-]-()%1?")
}

func FuzzFormat(f *testing.F) {
	fuzz(f, "if loadstring('return ' .. ('%q'):format(a))() ~= a then error('mismatch', 0) end return a:format(b, b, tonumber(b))",
		"%-5s|%#.3g|%05d", "12.5", "%c%q%x", "0x1p4")
}

func FuzzJSON(f *testing.F) {
	fuzz(f, "if cjson.decode(cjson.encode(b)) ~= b then error('mismatch', 0) end return cjson.encode(cjson.decode(a))",
		`{"a":[1,-2.5e3,null,true],"b":"\ud83d\ude00\n"}`, "\x00\"/\xff")
}

func FuzzMessagePack(f *testing.F) {
	fuzz(f, "if cmsgpack.unpack(cmsgpack.pack(b)) ~= b then error('mismatch', 0) end return cmsgpack.pack(cmsgpack.unpack(a))",
		"\x82\xa1a\x92\x01\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a\xd0\x80\xc0", "text")
}

func FuzzStruct(f *testing.F) {
	fuzz(f, "pcall(struct.size, a) return struct.pack(a, struct.unpack(a, b))", ">!4bi3c2sd", "0123456789\x00abcdefghijkl", "Bc0", "\x02ab")
}
