package commands_test

import (
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
	"github.com/tenon-server/tenon/engine/resp"
)

var edgeArguments = strings.Fields(`0 1 2 -1 -2 3.5 inf -inf nan 2147483648 -2147483649 4294967296 4611686018427387904
	9223372036854775807 -9223372036854775807 -9223372036854775808 18446744073709551615 1e308 ( [ (1 [a - + * $ > ~ = # 0-0 1-* u8 i64 u63`)

type unwoken struct{}

func (unwoken) Wake() {}

// No arguments, however wrong, crash or hang any command. They are those of a
// generated command, perhaps under another's name, with some replaced by edge values.
func FuzzArguments(f *testing.F) {
	e := enginetest.Start(f, enginetest.Options{Settings: map[string]string{
		"proto-max-bulk-len": "1mb", "client-output-buffer-limit": "normal 1mb 0 0",
	}, Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))}).Engine // for a panic's stack
	var names [][]string
	for command := range e.Commands.All() {
		// These would rightly keep the later commands from running, and the last two would dial out.
		if !slices.Contains([]string{"shutdown", "client|pause", "config|set", "acl|setuser", "replicaof", "slaveof"}, command.FullName) {
			names = append(names, strings.Split(command.FullName, "|"))
		}
	}
	for seed := range uint64(10) {
		f.Add(seed, "word")
	}
	f.Fuzz(func(t *testing.T, seed uint64, word string) {
		r, edges := rand.New(rand.NewPCG(seed, 0)), slices.Concat(edgeArguments, []string{word})
		send := func(args ...string) []byte {
			session, _, _ := e.Open(unwoken{}, engine.Peer{})
			defer session.Close()
			var request resp.Buffer
			resp.Strings(&request, args)
			reply, _ := session.Exchange(request.Bytes, nil, 0)
			return reply
		}
		send("FLUSHALL")
		for range 1000 {
			args, _ := generate.Command(r)
			for range r.IntN(3) * min(len(args)-1, 1) {
				args[1+r.IntN(len(args)-1)] = edges[r.IntN(len(edges))]
			}
			if r.IntN(4) == 0 {
				args = slices.Concat(names[r.IntN(len(names))], args[1:])
			}
			send(args...)
		}
		if reply := send("PING"); string(reply) != "+PONG\r\n" {
			t.Fatalf("PING got %q", reply)
		}
	})
}
