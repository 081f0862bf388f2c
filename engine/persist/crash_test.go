package persist_test

import (
	"flag"
	"fmt"
	"log"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/server"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

var kills = flag.Int("kills", 8, "how many times the crash test kills the server")

// The test binary is a server when this names its folder.
const serveIn = "TENON_TEST_SERVE_IN"

func TestMain(m *testing.M) {
	dir := os.Getenv(serveIn)
	if dir == "" {
		os.Exit(m.Run())
	}
	settings := config.Default()
	settings.Dir, settings.AutoRewriteMinSize, settings.AutoRewritePercentage = dir, 0, 1
	for i, name := range []string{"port", "appendfsync"} {
		if err := settings.Set(name, os.Args[1+i]); err != nil {
			log.Fatal(err)
		}
	}
	s, err := server.Start(server.Options{Config: settings, Runtimes: []functions.Runtime{lua.New()}, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		err = <-s.Loaded
	}
	if err != nil {
		log.Fatal(err)
	}
	select {}
}

// transfer makes several writes that must survive together, and returns their count so far.
const transfer = `local n = redis.call('INCR', KEYS[1])
redis.call('HSET', KEYS[1] .. ':history', n % 5000, n)
redis.call('SET', KEYS[1] .. ':copy', n)
return n`

// The server is killed at random moments, while it compacts all the time.
func TestKillLosesNothingAcknowledged(t *testing.T) {
	const writers = 4
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	var acknowledged [writers]int64
	compacting := 0
	for round := range *kills {
		port := enginetest.FreePort(t)
		cmd := exec.Command(os.Args[0], strconv.Itoa(port), []string{"everysec", "always"}[round%2])
		cmd.Env, cmd.Stderr = append(os.Environ(), serveIn+"="+dir), os.Stderr
		running := enginetest.StartProcess(t, cmd, port)
		c := running.Dial(t)
		awaitInfo(t, c, "loading", "0")

		var group sync.WaitGroup
		for w := range writers {
			key, client := fmt.Sprint("writer", w), running.Client(t)
			n, _ := client.Get(t.Context(), key).Int64()
			if n != acknowledged[w] && n != acknowledged[w]+1 {
				t.Fatalf("round %d: %d calls were acknowledged, and %d survived", round, acknowledged[w], n)
			}
			if acknowledged[w] = n; n > 0 {
				c.Expect(fmt.Sprintf(`"%d"`, n), "GET", key+":copy")
				c.Expect(fmt.Sprintf(`"%d"`, n), "HGET", key+":history", fmt.Sprint(n%5000))
				c.Expect(fmt.Sprint(":", min(n, 5000)), "HLEN", key+":history")
			}
			group.Go(func() {
				defer client.Close()
				for {
					n, err := client.Eval(t.Context(), transfer, []string{key}).Int64()
					if err != nil {
						return
					}
					acknowledged[w] = n
				}
			})
		}
		time.Sleep(time.Duration(r.IntN(200)) * time.Millisecond)
		if round%3 > 0 {
			c.Do("BGREWRITEAOF")
			time.Sleep(time.Duration(r.IntN(8000)) * time.Microsecond)
		}
		if err := cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Wait() // it reports the signal
		group.Wait()
		c.Close()
		if files, _ := os.ReadDir(dir + "/tenon-log"); len(files) > 2 {
			compacting++
		}
	}
	t.Logf("%d of %d kills came in the middle of a compaction; calls acknowledged: %v", compacting, *kills, acknowledged)
}
