package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
)

type unwoken struct{}

func (unwoken) Wake() {}

// BenchmarkExchange times the engine without its sockets: pipelines of 32 commands
// on random keys among 100,000.
func BenchmarkExchange(b *testing.B) {
	const pipeline, keys = 32, 100_000
	for _, command := range []string{"PING", "GET %s", "SET %s 0123456789abcdef", "INCR n%s", "HSET h%s tokens 99.5 at 1712345678901"} {
		b.Run(strings.Fields(command)[0], func(b *testing.B) {
			session, _, _ := start(b).Engine.Open(unwoken{}, engine.Peer{})
			batches := make([][]byte, 4*keys/pipeline)
			for i := range batches {
				var batch resp.Buffer
				for j := range pipeline {
					session.Exchange(fmt.Appendf(nil, "SET key:%012d 0123456789abcdef\r\n", (i*pipeline+j)%keys), nil, 0)
					key := fmt.Sprintf("key:%012d", rand.IntN(keys))
					resp.Strings(&batch, strings.Fields(strings.ReplaceAll(command, "%s", key)))
				}
				batches[i] = batch.Bytes
			}
			var out []byte
			b.ResetTimer()
			for i := range b.N/pipeline + 1 {
				out, _ = session.Exchange(batches[i%len(batches)], out, 0)
			}
		})
	}
}
