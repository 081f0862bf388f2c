package systemtest

import (
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/resp"
)

func TestDefaultsAllowLargeJobs(t *testing.T) {
	if testing.Short() {
		t.Skip("moves hundreds of megabytes")
	}
	server := start(t)
	t.Run("a pipeline of 100 MB, written before any reply is read", func(t *testing.T) {
		c, value := server.Dial(t), "$1000\r\n"+strings.Repeat("v", 1000)+"\r\n"
		for range 100 {
			c.SendRaw(strings.Repeat("*2\r\n$4\r\nECHO\r\n"+value, 1000))
		}
		want := strings.Repeat(value, 1000)
		got := make([]byte, len(want))
		for i := range 100 {
			if _, err := io.ReadFull(c, got); err != nil || string(got) != want {
				t.Fatalf("megabyte %d is wrong: %v", i, err)
			}
		}
	})
	t.Run("a million arguments", func(t *testing.T) {
		c, args := server.Dial(t), make([]string, 1_000_000)
		for i := range args {
			args[i] = strconv.Itoa(i)
		}
		loadBanks(t, c)
		c.Expect(":1000000", route{"SADD", "set"}.with(args...)...)
		c.Expect(`"999999"`, route{"EVAL", "return ARGV[#ARGV]", "0"}.with(args...)...)
		c.Expect(":1000000", route(viaWASM.with("RPUSH", "list")).with(args...)...)
	})
}

func TestLimitsOnEveryRoute(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles a module, and scans megabytes")
	}
	server := start(t, "proto-max-bulk-len", "4mb")
	c := server.Dial(t)
	loadBanks(t, c)
	const most = 4 << 20
	c.Expect("+OK", "SET", strings.Repeat("a", most), "v")
	for _, route := range routes {
		c.Expect(":4194304", route.with("SETRANGE", "s", strconv.Itoa(most-1), "v")...)
		c.Expect("-ERR string exceeds maximum allowed size…", route.with("APPEND", "s", "v")...)
		c.Expect("-ERR bit offset …", route.with("SETBIT", "s", strconv.Itoa(8*most), "1")...)

		// Trying these at every offset of the long key would take hours.
		c.Expect("[]", route.with("KEYS", "*"+strings.Repeat("a", 100_000)+"b")...)
		c.Expect(`["0" []]`, route.with("SCAN", "0", "MATCH", "*["+strings.Repeat("b", 100_000)+"]*")...)
		c.Expect("-ERR The pattern has more than 1024 characters between two stars…", route.with("KEYS", "*"+strings.Repeat("?", 1025)+"*")...)
	}
	c.Expect("-ERR The pattern is longer than …", "PSUBSCRIBE", "fine", strings.Repeat("?", 200_000))
	c.Expect(":0", "PUBLISH", "fine", "m")
	c.SendRaw("*2\r\n$4\r\nECHO\r\n$" + strconv.Itoa(most+1) + "\r\n")
	c.ExpectNext("-ERR Protocol error: invalid bulk length")
	expectClosed(t, c)
}

func TestQueryBufferLimitCountsAllThatWaits(t *testing.T) {
	server := start(t, "client-query-buffer-limit", "1mb")
	for _, test := range []struct {
		first   string
		command []string
		fit     int
	}{
		{"MULTI", []string{"ECHO", strings.Repeat("x", 100_000)}, 9},
		{"MULTI", route{"DEL"}.with(make([]string, 4000)...), 9},
		{"BLPOP list 0", []string{"ECHO", strings.Repeat("x", 100_000)}, 9},
	} {
		admin, c := server.Dial(t), server.Dial(t)
		var request resp.Buffer
		resp.Strings(&request, test.command)
		admin.Expect("+OK", "CONFIG", "RESETSTAT")
		c.SendRaw(test.first + "\r\n" + strings.Repeat(string(request.Bytes), test.fit))
		enginetest.Eventually(t, "the input to arrive", func() bool {
			return number(t, admin.Info("total_net_input_bytes")) > test.fit*len(request.Bytes)
		})
		awaitInfo(t, admin, "client_query_buffer_limit_disconnections", "0")
		for range 20 {
			_, _ = c.Write(request.Bytes) // it may be cut short
			time.Sleep(time.Millisecond)
		}
		awaitInfo(t, admin, "client_query_buffer_limit_disconnections", "1")
	}
}

func TestOutputBufferLimit(t *testing.T) {
	server := start(t, "client-output-buffer-limit", "normal 1mb 0 0")
	admin := server.Dial(t)
	admin.Expect(":900000", "SETRANGE", "k", "899999", "v")
	for _, route := range []route{nil, viaEval} {
		c := server.Dial(t)
		for range 3 {
			c.Expect(`["…v"]`, route.with("MGET", "k")...)
		}
		c.Send(route.with("MGET", "k", "k")...)
		expectClosed(t, c)
	}
	server.Dial(t).SendRaw(strings.Repeat("GET k\r\n", 100))
	awaitInfo(t, admin, "client_output_buffer_limit_disconnections", "3")

	monitor := server.Dial(t)
	monitor.Expect("+OK", "MONITOR")
	enginetest.Eventually(t, "a stalled monitor to be dropped", func() bool {
		admin.Expect("+OK", "SET", "k", strings.Repeat("v", 500_000))
		return admin.Info("client_output_buffer_limit_disconnections") == "4"
	})
}

func TestTimeoutClosesOnlyTheSilent(t *testing.T) {
	server := start(t)
	admin, idle, stalled := server.Dial(t), server.Dial(t), server.Dial(t)
	blocked, subscriber, uploader, downloader := server.Dial(t), server.Dial(t), server.Dial(t), server.Dial(t)
	const size, steps = 30 << 20, 30
	admin.Do("SETRANGE", "big", strconv.Itoa(size), "v")
	stalled.Send("GET", "big")
	downloader.Send("GET", "big")
	awaitInfo(t, admin, "keyspace_hits", "2")
	blocked.Send("BLPOP", "list", "0")
	subscriber.Do("SUBSCRIBE", "c")
	uploader.SendRaw("*2\r\n$4\r\nECHO\r\n$" + strconv.Itoa(steps) + "\r\n")
	admin.Expect("+OK", "CONFIG", "SET", "timeout", "2") // only now: a slow machine may have taken as long
	for range steps {
		time.Sleep(100 * time.Millisecond)
		admin.Expect("+PONG", "PING")
		uploader.SendRaw("x")
		if _, err := io.CopyN(io.Discard, downloader, size/steps); err != nil {
			t.Fatal(err)
		}
	}
	uploader.SendRaw("\r\n")
	uploader.ExpectNext(`"xxx…"`)
	downloader.Send("PING")
	admin.Expect(":1", "PUBLISH", "c", "m")
	admin.Expect(":1", "RPUSH", "list", "v")
	blocked.ExpectNext(`["list" "v"]`)
	expectClosed(t, idle)
	awaitInfo(t, admin, "connected_clients", "5")
}

func TestMaxClientsMakesRoomAgain(t *testing.T) {
	server := start(t, "maxclients", "1")
	admin := server.Dial(t)
	admin.Expect("+PONG", "PING")
	server.Dial(t).Expect("-ERR max number of clients reached", "PING")
	admin.Expect("+OK", "CONFIG", "SET", "maxclients", "2")
	for range 2 {
		server.Dial(t).Expect("+OK", "QUIT")
		awaitInfo(t, admin, "connected_clients", "1")
	}
	awaitInfo(t, admin, "rejected_connections", "1")
}
