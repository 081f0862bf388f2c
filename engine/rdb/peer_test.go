package rdb_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

var (
	peers   = flag.String("peers", enginetest.Redis+","+enginetest.Valkey, "the programs to test against, from Redis 7.2 on")
	sampler = flag.String("sample", "", "write a file in testdata with this program, such as "+enginetest.Redis)
	seeds   = flag.Uint64("seeds", 2, "how many seeds each property test runs")
)

func forEachPeer(t *testing.T, test func(t *testing.T, program string)) {
	for program := range strings.SplitSeq(*peers, ",") {
		t.Run(program, func(t *testing.T) { test(t, program) })
	}
}

// startPeer runs a peer that checks all that it is given, from a file if there is one.
func startPeer(t *testing.T, program string, file []byte, args ...string) *enginetest.Conn {
	dir := t.TempDir()
	if file != nil {
		if err := os.WriteFile(filepath.Join(dir, "dump.rdb"), file, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c := enginetest.StartPeer(t, program, append(args, "--dir", dir, "--sanitize-dump-payload", "yes")...).Dial(t)
	enginetest.Eventually(t, "the peer to load", func() bool { return c.Info("loading") == "0" })
	return c
}

func savedBy(t *testing.T, peer *enginetest.Conn) []byte {
	peer.Expect("+OK", "SAVE")
	return readFile(t, filepath.Join(peer.Do("CONFIG", "GET", "dir").Items[1].Text, "dump.rdb"))
}

func readFile(t testing.TB, path string) []byte {
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFilesInTestdata(t *testing.T) {
	if *sampler != "" {
		peer := startPeer(t, *sampler, nil)
		fill(t, peer)
		name := cmp.Or(peer.Info("server_name"), "redis") + "-" + cmp.Or(peer.Info("valkey_version"), peer.Info("redis_version"))
		if err := os.WriteFile("testdata/"+name+".rdb", savedBy(t, peer), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	tenon := enginetest.Start(t, enginetest.Options{}).Dial(t)
	fill(t, tenon)
	for name, version := range map[string]int{"redis-6.2.6": 9, "redis-7.2.11": 11, "redis-8.8.0": 14, "valkey-9.1.0": 80} {
		t.Run(name, func(t *testing.T) {
			s, contents := load(t, readFile(t, "testdata/"+name+".rdb"))
			hidden, libraries := times, sampleLibrary
			if version == 9 {
				hidden, libraries = slices.Concat(times, since7), ""
			}
			want := describe(tenon, hidden...)
			expectSame(t, describe(serve(t, s), hidden...), want)
			if contents.Version != version || contents.Keys != len(want) || contents.Aux["redis-bits"] != "64" ||
				string(bytes.Join(contents.Libraries, nil)) != libraries {
				t.Errorf("the contents are %+v", contents)
			}
		})
	}
}

func TestFilesGoBothWays(t *testing.T) {
	settings := map[string]string{
		"defaults": "",
		"plain":    "--rdbcompression no --rdbchecksum no --maxmemory-policy allkeys-lru --stream-node-max-entries 3",
		"packed": "--maxmemory-policy allkeys-lfu --list-max-listpack-size 2 --list-compress-depth 1 --set-max-intset-entries 999 " +
			"--set-max-listpack-value 99999 --hash-max-listpack-value 99999 --zset-max-listpack-value 99999 " +
			"--zset-max-listpack-entries 999 --stream-node-max-entries 0 --stream-node-max-bytes 0",
	}
	forEachPeer(t, func(t *testing.T, program string) {
		for name, args := range settings {
			t.Run(name, func(t *testing.T) {
				peer := startPeer(t, program, nil, strings.Fields(args)...)
				fill(t, peer)
				want := describe(peer)
				s, contents := load(t, savedBy(t, peer))
				expectSame(t, describe(serve(t, s)), want)

				back := startPeer(t, program, save(s, func(e *rdb.Encoder) {
					e.Library(contents.Libraries[0], true)
					e.Library([]byte("\x00asm"), false)
					e.SizeHint(s.DB(0).Len(), s.DB(0).Expiring())
				}))
				expectSame(t, describe(back), want)
				back.Expect(`"hello"`, "FCALL", "greet", "0")
			})
		}
	})
}

// Whatever state commands can bring about goes to a peer and comes back.
func TestRandomDataGoesBothWays(t *testing.T) {
	forEachPeer(t, func(t *testing.T, program string) {
		server := enginetest.Start(t, enginetest.Options{})
		tenon, peer, back := server.Dial(t), startPeer(t, program, nil), enginetest.Start(t, enginetest.Options{}).Dial(t)
		for seed := range *seeds {
			r := rand.New(rand.NewPCG(seed, 0))
			for range 10 {
				for range 300 {
					args, _ := generate.Command(r)
					if command := server.Engine.Commands.Named(args[0]); command != nil && !command.Flags.Has(engine.Blocking) {
						tenon.Do(args...)
					} else {
						tenon.Do("MULTI")
						tenon.Do(args...)
						tenon.Do("EXEC")
					}
				}
				want := describe(tenon)
				transfer(tenon, peer)
				expectSame(t, describe(peer), want)
				transfer(peer, back)
				if expectSame(t, describe(back), want); t.Failed() {
					t.Fatalf("the seed is %d", seed)
				}
			}
		}
	})
}

// Some sizes of a listpack's items are where its encoding changes.
func TestLargeStreamEntries(t *testing.T) {
	forEachPeer(t, func(t *testing.T, program string) {
		tenon, peer := enginetest.Start(t, enginetest.Options{}).Dial(t), startPeer(t, program, nil)
		wide := []string{"XADD", "stream", "*"}
		for i := range 40000 {
			wide = append(wide, "f"+strconv.Itoa(i), strconv.Itoa(i))
		}
		tenon.Do(wide...)
		for _, size := range []int{16377, 16379, 2097145, 2097147} {
			tenon.Do("XADD", "stream", "*", "f", strings.Repeat("x", size))
		}
		want := describe(tenon)
		transfer(tenon, peer)
		expectSame(t, describe(peer), want)

		peer.Do("XADD", "stream", "*", "f", strings.Repeat("x", 16378), "g", strings.Repeat("x", 2097146))
		transfer(peer, tenon)
		expectSame(t, describe(tenon), describe(peer))
	})
}

func TestNewerFeaturesAreRefusedByName(t *testing.T) {
	const pending = "XADD k 1-1 a b; XGROUP CREATE k g 0; XREADGROUP GROUP g c STREAMS k >; "
	features := map[string]string{ // the commands, and what the error says
		"HSET k f v; HEXPIRE k 1000 FIELDS 1 f":                                       "fields that expire",
		"HSET k f " + strings.Repeat("v", 99) + "; HEXPIRE k 1000 FIELDS 1 f":         "fields that expire",
		"HSET k f v; HEXPIRE k 1000 FIELDS 1 f; HPERSIST k FIELDS 1 f":                "",
		"VADD k VALUES 2 1 2 v":                                                       "module type vectorset",
		"ARSET k 0 v":                                                                 "an array",
		pending + "XNACK k g FAIL IDS 1 1-1":                                          "XNACK",
		pending + "XNACK k g FAIL IDS 1 1-1; XCLAIM k g c 0 1-1":                      "",
		"XADD k IDMP p 1 * a b":                                                       "idempotent",
		"XADD k 1-1 a b; XCFGSET k IDMP-MAXSIZE 5":                                    "idempotent",
		"XADD k IDMP p 1 * a b; XCFGSET k IDMP-MAXSIZE 5; XCFGSET k IDMP-MAXSIZE 100": "",
	}
	forEachPeer(t, func(t *testing.T, program string) {
		peer, tenon := startPeer(t, program, nil), enginetest.Start(t, enginetest.Options{}).Dial(t)
		peer.Do("SELECT", "1")
		for commands, cause := range features {
			peer.Do("FLUSHALL")
			if slices.ContainsFunc(strings.Split(commands, ";"), func(command string) bool {
				return peer.Do(strings.Fields(command)...).Type == '-'
			}) {
				continue // this peer lacks the feature
			}
			_, err := rdb.Load(bytes.NewReader(savedBy(t, peer)), -1, newStore())
			reply := "+OK"
			if cause != "" {
				reply = "-ERR Bad data format: …" + cause + "…"
			}
			tenon.Expect(reply, "RESTORE", "k", "0", peer.Do("DUMP", "k").Text, "REPLACE")
			if cause == "" && err != nil || cause != "" && (!errors.Is(err, rdb.ErrUnsupported) ||
				!enginetest.Matches(`offset …, key "k" in database 1: …`+cause+"…", err.Error())) {
				t.Errorf("%s: got %v", commands, err)
			}
		}
	})
}

func TestLibrariesGoBothWays(t *testing.T) {
	forEachPeer(t, func(t *testing.T, program string) {
		peer := startPeer(t, program, nil)
		tenon := enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}}).Dial(t)
		tenon.Do("FUNCTION", "LOAD", sampleLibrary)
		peer.Expect("+OK", "FUNCTION", "RESTORE", tenon.Do("FUNCTION", "DUMP").Text)
		peer.Expect(`"hello"`, "FCALL", "greet", "0")

		peer.Do("FUNCTION", "LOAD", "#!lua name=long\nredis.register_function('long', function() return #'"+strings.Repeat("x", 999)+"' end)")
		tenon.Expect("+OK", "FUNCTION", "RESTORE", peer.Do("FUNCTION", "DUMP").Text, "FLUSH")
		tenon.Expect(":999", "FCALL", "long", "0")
		tenon.Expect(`"hello"`, "FCALL", "greet", "0")
	})
}
