package main

import (
	"strings"
	"testing"

	"github.com/tenon-server/tenon/sdk/go/tenon"
	"github.com/tenon-server/tenon/sdk/go/tenontest"
)

// The runtime's tests run these, natively and against the compiled module.

func TestCalls(t *testing.T) {
	server := tenontest.Start(t)
	large := strings.Repeat("\x00\xff\r\n", 1<<20)
	for _, step := range []struct{ command, want string }{
		{"FCALL go_do 0 SET kept 1", "OK"},
		{"FCALL go_fail 0 SET undone 1", "FAILED on purpose"},
		{"FCALL go_fail_loosely 0 SET loose 1", "FAILED on purpose"},
		{"FCALL go_read 0 SET refused 1", "ERR Write commands are not allowed"},
		{"FCALL go_panic 1 panicked", "ERR Function 'go_panic' panicked: no luck with panicked"},
		{"FCALL go_try 1 tries FCALL go_fail 0 SET nested 1", "FAILED"},
		{"MGET kept undone loose refused panicked tries nested", "[1  1   2 ]"},
		{"FCALL go_shapes 0", "[[ true -9223372036854775808 1.5 -Inf 0.1] [a\r\n\x00\xff FINE OOPS nested 18446744073709551615 # hi] [[] [1]] map[a:1 b:2] [x]]"},
		{"FCALL go_exercise 1 counter", "291 129582 [406 406 407] 5000 40"},
		{"FCALL go_echo 0 " + large, large},
	} {
		words := strings.Split(step.command, " ")
		reply, err := server.Do(words[0], words[1:])
		got := reply.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, step.want) {
			t.Errorf("%.80q: got %.200q, want %.200q", step.command, got, step.want)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	server := tenontest.Start(t, "--script-time-limit", "200")
	_, err := server.FCall("go_sleep", []tenon.Key{"key"}, 60_000)
	if err == nil || !strings.Contains(err.Error(), "script-time-limit") || !server.Must("GET", "key").IsNil() {
		t.Errorf("got %v", err)
	}
	server.Must("CONFIG", "SET", "script-time-limit", 0)
	server.Must("FCALL", "go_count", 0)
}
