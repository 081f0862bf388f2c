package replication_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the random tests")
	rounds = flag.Int("rounds", 6, "how many rounds of writes each random test makes")
	peers  = flag.String("peers", enginetest.Redis+","+enginetest.Valkey, "the programs to follow, and to be followed by")
)

func nothing([]string, generate.Comparison) bool { return false }

// differs is for the commands whose results are not the same in every server. A distance
// may differ in its last digits, and only Redis 8.8 corrects a group that is said to have
// read more entries than were ever added.
func differs(args []string, _ generate.Comparison) bool {
	return slices.Contains(args, "STOREDIST") || slices.Contains(args, "ENTRIESREAD") || slices.Contains(args, "ENTRIESADDED")
}

// leftOpen adds those that a peer passes on as they are, though their results are not defined.
func leftOpen(args []string, comparison generate.Comparison) bool {
	return differs(args, comparison) || comparison == generate.Diverges && (args[0] == "SORT" || args[0] == "ZREMRANGEBYLEX")
}

// writeAtRandom sends commands of every kind: in transactions, and in scripts.
func writeAtRandom(n node, r *rand.Rand, commands int, avoid func([]string, generate.Comparison) bool) {
	const script = "return redis.pcall(unpack(ARGV))"
	for range commands / 4 {
		n.Send("MULTI") // so that none of them blocks
		size := 1 + r.IntN(7)
		for range size {
			args, comparison := generate.Command(r)
			for avoid(args, comparison) {
				args, comparison = generate.Command(r)
			}
			switch r.IntN(50) {
			case 0:
				args = []string{"SELECT", strconv.Itoa(r.IntN(generate.Databases))}
			case 1:
				name := fmt.Sprint("f", r.IntN(1000))
				args = []string{"FUNCTION", "LOAD", "REPLACE", "#!lua name=lib\nredis.register_function('" + name + "', function() end)"}
			case 2, 3, 4, 5:
				args = append([]string{"EVAL", script, "0"}, args...)
			}
			n.Send(args...)
		}
		n.Send("EXEC")
		for range size + 2 {
			n.Receive()
		}
	}
}

// Three servers follow a primary, one of them through another. Links are cut at random
// bytes, and the backlog is so small that some cuts need a full sync.
func TestReplicasEndEqualToThePrimary(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 0))
	small := settings{"repl-backlog-size": "100kb"}
	primary, direct, middle, chained := start(t, small), start(t, small), start(t, small, settings{"dir": t.TempDir()}), start(t, small)
	wires := []*wire{startWire(t, primary), startWire(t, primary), startWire(t, middle)}
	replicas := []node{direct, middle, chained}
	for i, replica := range replicas {
		replica.follow(wires[i].port)
	}
	for range *rounds {
		for range 8 {
			w := wires[r.IntN(len(wires))]
			w.budget.Store([]int64{r.Int64N(300), r.Int64N(50_000), unlimited}[r.IntN(3)])
			writeAtRandom(primary, r, 200, nothing)
			replicas[r.IntN(len(replicas))].Do("CLIENT", "KILL", "TYPE", []string{"master", "replica", "pubsub"}[r.IntN(3)])
		}
		for _, w := range wires {
			w.budget.Store(unlimited)
		}
		for _, replica := range replicas {
			replica.catchUp(primary)
			replica.expectEqual(primary, enginetest.Replayed)
		}
	}
	t.Logf("%s full syncs and %s partial ones", primary.Info("sync_full"), primary.Info("sync_partial_ok"))
}

func forEachPeer(t *testing.T, test func(t *testing.T, program string, r *rand.Rand)) {
	for i, program := range strings.Split(*peers, ",") {
		t.Run(fmt.Sprint(i, filepath.Base(program)), func(t *testing.T) {
			t.Parallel()
			test(t, program, rand.New(rand.NewPCG(*seed, uint64(i))))
		})
	}
}

func TestFollowingAPeer(t *testing.T) {
	forEachPeer(t, func(t *testing.T, program string, r *rand.Rand) {
		primary := startPeer(t, program, "--repl-backlog-size", "100mb")
		writeAtRandom(primary, r, 2000, leftOpen)
		dir := t.TempDir()
		own, tenon, w := startPeer(t, program), start(t, settings{"dir": dir}), startWire(t, primary)
		own.follow(primary.Port)
		own.catchUp(primary)
		tenon.follow(w.port)
		tenon.catchUp(primary)
		for range *rounds {
			w.budget.Store(r.Int64N(100_000))
			writeAtRandom(primary, r, 1000, leftOpen)
			w.budget.Store(unlimited)
			own.catchUp(primary)
			tenon.catchUp(primary)
			tenon.expectEqual(own, enginetest.Stored)
		}
		primary.expectInfo("sync_full", "2")

		tenon.Expect("+OK", "REPLICAOF", "NO", "ONE")
		tenon.await("aof_rewrite_in_progress", "0")
		afterCrash(t, dir).expectEqual(tenon, enginetest.Replayed)
	})
}

func TestAPeerFollowing(t *testing.T) {
	forEachPeer(t, func(t *testing.T, program string, r *rand.Rand) {
		tenon, peer := start(t), startPeer(t, program)
		writeAtRandom(tenon, r, 2000, differs)
		peer.follow(tenon.Port)
		for range *rounds {
			writeAtRandom(tenon, r, 500, differs)
			peer.catchUp(tenon)
			peer.expectEqual(tenon, enginetest.Stored)
		}
	})
}

func TestDataThatTenonCannotHoldStopsTheMove(t *testing.T) {
	forEachPeer(t, func(t *testing.T, program string, _ *rand.Rand) {
		primary, early, late := startPeer(t, program, "--repl-diskless-sync", "no"), start(t), start(t)
		early.follow(primary.Port)
		early.catchUp(primary)
		primary.Do("HSET", "hash", "field", "1")
		if primary.Do("HEXPIRE", "hash", "1000", "FIELDS", "1", "field").Type == '-' {
			t.Skip("this peer has no hash fields that expire")
		}
		late.follow(primary.Port)
		early.await("master_link_error", `the primary's "HPEXPIREAT" failed…`)
		late.await("master_link_error", `…key "hash"…expir…`)
	})
}
