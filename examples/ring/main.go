// Ring spreads calls of the ratelimit library over several servers, by key, with
// go-redis's Ring. Each server needs the library:
//
//	tenon deploy --port 7001,7002,7003 examples/ratelimit/lua
//	go run ./examples/ring 127.0.0.1:7001 127.0.0.1:7002 127.0.0.1:7003
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: ring HOST:PORT...")
	}
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, addresses []string) error {
	// Keys are hashed to these names, so a shard can change its address and keep its keys.
	shards := map[string]string{}
	for i, address := range addresses {
		shards[fmt.Sprint("shard", i+1)] = address
	}
	ring := redis.NewRing(&redis.RingOptions{
		Addrs: shards,
		// By default, the keys of a shard that is down or busy go to the others, which
		// do not have their data. That suits a cache. Here, such a call must fail.
		HeartbeatFn: func(context.Context, *redis.Client) bool { return true },
		MaxRetries:  -1, // a call whose reply was lost may have taken its tokens
	})
	defer ring.Close()

	const users, tries = 30, 4
	const rate, capacity, cost = 0.001, 3, 1
	var allowed int64
	for range tries {
		for user := range users {
			// The first key picks the shard, and a call with none goes to any. A function
			// sees only its own shard: give keys that belong together one {tag}.
			key := fmt.Sprintf("bucket:{user%d}", user)
			reply, err := ring.FCall(ctx, "token_bucket", []string{key}, rate, capacity, cost).Int64Slice()
			if err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			allowed += reply[0]
		}
	}
	fmt.Printf("%d users tried %d times each, and %d tries were allowed\n", users, tries, allowed)
	return nil
}
