package wasm_test

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/wasm/internal/meter"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

// benchmarkCall sends a command in pipelines, and reports the process's CPU time
// for each. The client's share is small, because it does not parse the replies.
func benchmarkCall(b *testing.B, conn *enginetest.Conn, want string, command ...string) {
	conn.Expect(want, command...)
	var request resp.Buffer
	resp.Strings(&request, command)
	pipeline := 32
	if len(request.Bytes)+len(conn.Do(command...).String()) > 4096 {
		pipeline = 1
	}
	const marker = "+PONG\r\n"
	batch, replies := strings.Repeat(string(request.Bytes), pipeline)+"PING\r\n", bufio.NewReaderSize(conn, 1<<20)
	if err := conn.SetDeadline(time.Time{}); err != nil {
		b.Fatal(err)
	}

	began, calls := cpuTime(b), 0
	for b.Loop() {
		if calls++; calls%pipeline != 0 {
			continue
		}
		if _, err := io.WriteString(conn, batch); err != nil {
			b.Fatal(err)
		}
		for line := []byte(nil); string(line) != marker; {
			var err error
			if line, err = replies.ReadSlice('\n'); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(cpuTime(b)-began)/float64(calls), "cpu-ns/op")
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkSDK(b *testing.B) {
	megabyte, keys := strings.Repeat("x", 1<<20), strings.Repeat(" small", 1000)
	for _, language := range []string{"go", "rust"} {
		for _, c := range []struct{ name, want, command string }{
			{"nothing", ":…", "X_count 0"},
			{"echo_small", `"hello"`, "X_echo 0 hello"},
			{"echo_1MB", `"x…"`, "X_echo 0 " + megabyte},
			{"get_small", `"hello"`, "X_do 0 GET small"},
			{"get_1MB", `"x…"`, "X_do 0 GET large"},
			{"mget_1000", `["hello" …]`, "X_do 0 MGET" + keys},
			{"nested", `"hello"`, "X_do 0 FCALL X_echo 0 hello"},
			{"panic", "-ERR …panicked…", "X_panic 1 key"},
		} {
			b.Run(language+"/"+c.name, func(b *testing.B) {
				_, conn := serve(b, enginetest.Options{}, language)
				conn.Expect("+OK", "MSET", "small", "hello", "large", megabyte)
				benchmarkCall(b, conn, c.want, strings.Fields("FCALL "+strings.ReplaceAll(c.command, "X_", language+"_"))...)
			})
		}
	}
}

func BenchmarkExamples(b *testing.B) {
	texts := strings.Repeat("the_quick_brown_fox_jumps", 8) + " " + strings.Repeat("pack_my_box_with_jam", 10)
	calls := map[string]struct{ want, command string }{
		"ratelimit": {"[:1 :…]", "token_bucket 1 bucket 1000000 100 1"},
		"fuzzy":     {":…", "edit_distance 0 " + texts},
		"cart":      {":…", "json_update 1 cart sku-42"},
	}
	for _, dir := range wasmtest.Examples(b) {
		topic, _, _ := strings.Cut(dir, "/")
		if call, ok := calls[topic]; ok {
			b.Run(dir, func(b *testing.B) {
				_, conn := serve(b, enginetest.Options{})
				conn.Expect(`"`+topic+`"`, "FUNCTION", "LOAD", wasmtest.Code(b, "examples/"+dir))
				benchmarkCall(b, conn, call.want, strings.Fields("FCALL "+call.command)...)
			})
		}
	}
}

// BenchmarkMeter times the step that every load takes before compiling.
func BenchmarkMeter(b *testing.B) {
	module := []byte(wasmtest.Code(b, "examples/ratelimit/go"))
	b.SetBytes(int64(len(module)))
	for b.Loop() {
		if _, err := meter.Instrument(module); err != nil {
			b.Fatal(err)
		}
	}
}
