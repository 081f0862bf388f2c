package transport_test

import (
	"strconv"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
)

// Clients on different loops write through the log, wake one another and hear one another.
func TestSeveralLoopsServeOneEngine(t *testing.T) {
	const pairs, rounds = 4, 100
	server := start(t, map[string]string{"io-threads": "3", "dir": t.TempDir()})
	subscriber := server.Dial(t)
	subscriber.Do("SUBSCRIBE", "news")
	var clients sync.WaitGroup
	for pair := range pairs {
		queue, producer, consumer := "queue"+strconv.Itoa(pair), server.Client(t), server.Client(t)
		clients.Go(func() {
			for i := range rounds {
				if _, err := producer.TxPipelined(t.Context(), func(p redis.Pipeliner) error {
					p.RPush(t.Context(), queue, i)
					p.Incr(t.Context(), "count")
					p.Publish(t.Context(), "news", i)
					return nil
				}); err != nil {
					t.Error(err)
				}
			}
		})
		clients.Go(func() {
			for i := range rounds {
				if got, err := consumer.BLPop(t.Context(), 0, queue).Result(); err != nil || got[1] != strconv.Itoa(i) {
					t.Errorf("item %d of %s is %q, %v", i, queue, got, err)
				}
			}
		})
	}
	clients.Wait()
	for range pairs * rounds {
		subscriber.ExpectNext(`["message" "news" "…"]`)
	}
	server.Dial(t).Expect(strconv.Quote(strconv.Itoa(pairs*rounds)), "GET", "count")
	exercise(t, server, &redis.Options{Addr: server.Addr})
}
