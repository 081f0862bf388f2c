// Client loads the ratelimit library, in any of its languages, and calls it with
// go-redis:
//
//	go run ./examples/client examples/ratelimit/lua/ratelimit.lua
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

func main() {
	address := flag.String("addr", "127.0.0.1:6379", "the server's address")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: client [-addr HOST:PORT] LIBRARY.lua|LIBRARY.wasm")
	}
	if err := run(context.Background(), *address, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, address, path string) error {
	code, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// Compiling a large module can outlast the default read timeout.
	client := redis.NewClient(&redis.Options{Addr: address, ReadTimeout: -1})
	defer client.Close()

	library, err := client.FunctionLoadReplace(ctx, string(code)).Result()
	if err != nil {
		return err
	}
	fmt.Println("loaded", library)

	const rate, capacity, cost = 0.01, 3, 1
	for range 4 {
		reply, err := client.FCall(ctx, "token_bucket", []string{"bucket:ada"}, rate, capacity, cost).Int64Slice()
		if err != nil {
			return err
		}
		fmt.Printf("allowed: %t, tokens left: %d\n", reply[0] == 1, reply[1])
	}
	return nil
}
