package commands_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
)

// Tenon and Valkey give the same replies and keyspace events, and end in the same state.
func TestAgainstValkey(t *testing.T) {
	servers := []*enginetest.Server{enginetest.Start(t, enginetest.Options{}), enginetest.StartPeer(t, enginetest.Valkey)}
	table := servers[0].Engine.Commands
	forEachSeed(t, func(t *testing.T, r *rand.Rand) {
		protocol := strconv.Itoa(2 + r.IntN(2))
		tenon, valkey := join(t, servers[0], protocol), join(t, servers[1], protocol)
		for i := range 4000 {
			args, comparison := generate.Command(r)
			if comparison == generate.Diverges {
				continue
			}
			command := table.Named(args[0])
			blocks := command != nil && command.Flags.Has(engine.Blocking)
			got, want := tenon.do(args, blocks), valkey.do(args, blocks)
			if got, want := normalize(got, comparison), normalize(want, comparison); got != want && !documented(args, got, want) {
				t.Fatalf("%.100q\n got: %.600s\nwant: %.600s", args, got, want)
			}
			if got, want := tenon.events(), valkey.events(); got != want {
				t.Fatalf("%.100q\n got the events: %.600s\nwant the events: %.600s", args, got, want)
			}
			if i%100 == 99 {
				got, want := tenon.Dump(generate.Databases, enginetest.Portable), valkey.Dump(generate.Databases, enginetest.Portable)
				if difference := enginetest.Difference(got, want); difference != "" {
					t.Fatal("the states differ:" + difference)
				}
			}
		}
	})
}

// client is a connection to one of the servers, with another that hears its events.
type client struct {
	*enginetest.Conn
	subscriber *enginetest.Conn
}

func join(t *testing.T, server *enginetest.Server, protocol string) client {
	c := client{server.Dial(t), server.Dial(t)}
	c.Do("HELLO", protocol)
	c.Expect("+OK", "FLUSHALL")
	c.Expect("+OK", "CONFIG", "SET", "notify-keyspace-events", "KA")
	c.subscriber.Do("PSUBSCRIBE", "*")
	return c
}

// do runs a command; inside a transaction, if it could block.
func (c client) do(args []string, blocks bool) enginetest.Reply {
	if !blocks {
		return c.Do(args...)
	}
	c.Do("MULTI")
	queued, result := c.Do(args...), c.Do("EXEC")
	if queued.Type == '-' {
		return queued
	}
	return result.Items[0]
}

// events returns the keyspace events since the last call, in a fixed order.
func (c client) events() string {
	all := enginetest.Reply{Type: '*'}
	for message := c.subscriber.Do("PING"); message.Items[0].Text != "pong"; message = c.subscriber.Receive() {
		if event := &message.Items[3]; event.Text == "expired" {
			event.Text = "del" // as Redis calls it, when an expiry is set in the past
		}
		all.Items = append(all.Items, message.Items[2:]...)
	}
	return all.Sorted(2).String()
}

func normalize(reply enginetest.Reply, comparison generate.Comparison) string {
	switch {
	case reply.Type == '-' || reply.Null:
	case comparison == generate.Unordered:
		reply = reply.Sorted(1)
	case comparison == generate.UnorderedPairs:
		reply = reply.Sorted(2)
	case comparison == generate.Shape:
		return fmt.Sprintf("%c with %d items", reply.Type, len(reply.Items))
	}
	return reply.String()
}

// documented reports whether a difference is one that docs/compatibility.md lists.
func documented(args []string, got, want string) bool {
	for _, known := range knownDifferences {
		if enginetest.Matches(known.command, args[0]) && enginetest.Matches(known.tenon, got) && enginetest.Matches(known.valkey, want) {
			return true
		}
	}
	return false
}

// knownDifferences is where Valkey has departed from Redis 7.2, which Tenon follows.
// The fields are patterns for enginetest.Matches.
var knownDifferences = []struct{ command, tenon, valkey string }{
	{"GEO…", "-ERR could not decode requested zset member", "-ERR member … does not exist"},
	{"GEO…", "-ERR exactly one of BYRADIUS and BYBOX …", "-ERR exactly one of BYRADIUS, BYBOX and BYPOLYGON …"},
	// Tenon spells a coordinate like any other double in RESP3, not with 17 decimals.
	{"GEO…", "…[,…", "…[,…"},
}
