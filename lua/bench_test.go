package lua_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/resp"
)

// workload is one of the benchmark's scripts, whose first line gives its key count, keys and arguments.
type workload struct {
	name, code string
	args       []string
}

func workloads(t testing.TB) []workload {
	paths, _ := filepath.Glob("../cmd/tenon-bench/internal/workload/lua/*.lua")
	if len(paths) == 0 {
		t.Fatal("no workloads")
	}
	var all []workload
	for _, path := range paths {
		code, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		header, _, _ := strings.Cut(string(code), "\n")
		all = append(all, workload{strings.TrimSuffix(filepath.Base(path), ".lua"), string(code), strings.Fields(header)[1:]})
	}
	return all
}

// request returns a command that ends with the workload's arguments.
func (w workload) request(random *rand.Rand, command ...string) []string {
	for _, arg := range w.args {
		text := make([]byte, 200)
		for i := range text {
			text[i] = byte('a' + random.IntN(8))
		}
		command = append(command, strings.NewReplacer("<random>", fmt.Sprint(random.IntN(100_000)), "<text>", string(text)).Replace(arg))
	}
	return command
}

// forms loads the workload as a script, as a function, and as a function that
// changes its library's state, and returns the command that calls each.
func (w workload) forms(conn *enginetest.Conn) map[string][]string {
	for name, use := range map[string]string{"function": "local _ = state", "stateful": "state[1] = 1"} {
		conn.Expect(`"`+name+`"`, "FUNCTION", "LOAD", "REPLACE", fmt.Sprintf(
			"#!lua name=%s\nlocal state = {} redis.register_function('%[1]s', function(KEYS, ARGV) %s %s end)", name, use, w.code))
	}
	return map[string][]string{
		"script":   {"EVALSHA", conn.Do("SCRIPT", "LOAD", w.code).Text},
		"function": {"FCALL", "function"},
		"stateful": {"FCALL", "stateful"},
	}
}

func TestWorkloadsRun(t *testing.T) {
	conn := start(t).Dial(t)
	for _, w := range workloads(t) {
		for form, command := range w.forms(conn) {
			if reply := conn.Do(w.request(rand.New(rand.NewPCG(1, 1)), command...)...); reply.Type == '-' {
				t.Errorf("%s as a %s: %s", w.name, form, reply)
			}
		}
	}
}

// BenchmarkWorkloads times whole calls through a socket, 250 to a pipeline.
func BenchmarkWorkloads(b *testing.B) {
	const pipeline, end = 250, "+PONG\r\n"
	for _, w := range workloads(b) {
		for _, form := range []string{"script", "function", "stateful"} {
			b.Run(w.name+"/"+form, func(b *testing.B) {
				conn, random := start(b).Dial(b), rand.New(rand.NewPCG(1, 1))
				command := w.forms(conn)[form]
				var batch []byte
				for range pipeline {
					batch = resp.AppendCommand(batch, toBytes(w.request(random, command...))...)
				}
				requests, replies := string(batch)+"PING\r\n", make([]byte, 1<<20)
				b.ReportAllocs()
				b.ResetTimer()
				for done := 0; done < b.N; done += pipeline {
					conn.SendRaw(requests)
					for length := 0; !bytes.HasSuffix(replies[:length], []byte(end)); {
						n, err := conn.Read(replies[length:])
						if length += n; err != nil || replies[0] == '-' {
							b.Fatalf("%.100q: %v", replies, err)
						}
					}
				}
			})
		}
	}
}

func toBytes(args []string) (all [][]byte) {
	for _, arg := range args {
		all = append(all, []byte(arg))
	}
	return all
}
