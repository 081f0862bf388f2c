package engine_test

import (
	"io"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func expectClosed(t *testing.T, c *enginetest.Conn) {
	t.Helper()
	if reply, err := c.TryReceive(); err == nil {
		t.Errorf("the connection is open, and sent %.100v", reply)
	}
}

func TestPipelinesAndInlineCommands(t *testing.T) {
	c := start(t).Dial(t)
	for _, part := range []string{"PING\r\n\r\nSET k \"a b\"\n*2\r\n$3\r", "\nGET\r\n$1\r\nk\r", "\nQUIT\r\nPING\r\n"} {
		c.SendRaw(part)
	}
	for _, want := range []string{"+PONG", "+OK", `"a b"`, "+OK"} {
		c.ExpectNext(want)
	}
	expectClosed(t, c)
}

func TestMalformedRequestClosesOnlyItsConnection(t *testing.T) {
	server := start(t)
	good, bad := server.Dial(t), server.Dial(t)
	bad.SendRaw("PING\r\n*1\r\n$-9223372036854775808\r\n")
	bad.ExpectNext("+PONG")
	bad.ExpectNext("-ERR Protocol error: invalid bulk length")
	expectClosed(t, bad)
	good.Expect("+PONG", "PING")
}

func TestLongPipelineWrittenBeforeAnyReplyIsRead(t *testing.T) {
	const commands = 20_000
	c, value := start(t).Dial(t), strings.Repeat("v", 1000)
	c.SendRaw(strings.Repeat("ECHO "+value+"\r\n", commands) + "QUIT\r\n")
	replies, err := io.ReadAll(c)
	if want := strings.Repeat("$1000\r\n"+value+"\r\n", commands) + "+OK\r\n"; err != nil || string(replies) != want {
		t.Errorf("got %d of %d bytes, and %v", len(replies), len(want), err)
	}
}

func TestClientThatStopsSendingStillGetsItsReplies(t *testing.T) {
	server := start(t, "dir", t.TempDir(), "appendfsync", "always", "script-time-limit", "20")
	for range 10 {
		c := server.Dial(t)
		c.SendRaw("SET k v\r\nEVAL 'while true do end' 0\r\nSAVE\r\nBLPOP list 0\r\nPING\r\n")
		if err := c.Conn.(*net.TCPConn).CloseWrite(); err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{"+OK", "-ERR Script killed…", "+OK"} {
			c.ExpectNext(want)
		}
		expectClosed(t, c)
	}
	awaitInfo(t, server.Dial(t), "connected_clients", "1")
}

func TestLargeRequests(t *testing.T) {
	c, value := start(t).Dial(t), strings.Repeat("0123456789", 2<<20)
	c.Expect("+OK", "SET", "big", value)
	if c.Do("GET", "big").Text != value {
		t.Error("the value changed")
	}
	args := []string{"EXISTS"}
	for range 300_000 {
		args = append(args, "big")
	}
	c.Expect(":300000", args...)
}

func TestQueryBufferLimit(t *testing.T) {
	server := start(t, "client-query-buffer-limit", "1mb")
	c := server.Dial(t)
	_, _ = c.Write([]byte("*1\r\n$9000000\r\n" + strings.Repeat("x", 2<<20))) // it may be cut short
	expectClosed(t, c)
	if got := server.Dial(t).Info("client_query_buffer_limit_disconnections"); got != "1" {
		t.Errorf("%s clients were dropped", got)
	}
}

func TestEndlessReplyIsCutOff(t *testing.T) {
	server := start(t, "client-output-buffer-limit", "normal 1mb 0 0")
	c := server.Dial(t)
	c.Do("HSET", "h", "f", "v")
	c.Expect("-ERR value is out of range…", "HRANDFIELD", "h", "-9223372036854775807")
	c.Send("HRANDFIELD", "h", "-16000000")
	expectClosed(t, c)
	server.Dial(t).Expect("+PONG", "PING")
}

func TestSubscriberThatStopsReadingIsDropped(t *testing.T) {
	for _, limit := range []string{"pubsub 1mb 0 0", "pubsub 0 1mb 0"} {
		server := start(t, "client-output-buffer-limit", limit)
		stalled, reading, publisher := server.Dial(t), server.Dial(t), server.Dial(t)
		stalled.Do("SUBSCRIBE", "c")
		reading.Do("SUBSCRIBE", "c")
		message := strings.Repeat("m", 100_000)
		enginetest.Eventually(t, "the subscriber to be dropped", func() bool {
			receivers := publisher.Do("PUBLISH", "c", message).Text
			reading.ExpectNext(`["message" "c" "mmm…`)
			return receivers == "1"
		})
	}
}

func TestClientReply(t *testing.T) {
	c := start(t).Dial(t)
	c.SendRaw("CLIENT REPLY SKIP\r\nINCR n\r\nINCR n\r\nCLIENT REPLY OFF\r\nINCR n\r\nNOSUCH\r\nCLIENT REPLY ON\r\nGET n\r\n")
	for _, want := range []string{":2", "+OK", `"3"`} {
		c.ExpectNext(want)
	}
}

func TestPauseHoldsWritesAndExpiry(t *testing.T) {
	server := start(t)
	admin, writer := server.Dial(t), server.Dial(t)
	admin.SendRaw("MULTI\r\nSET gone v PXAT 1\r\nCLIENT PAUSE 600000 WRITE\r\nEXEC\r\n")
	for range 4 {
		admin.Receive()
	}
	writer.SendRaw("SET k v\r\nGET k\r\n")
	awaitInfo(t, admin, "blocked_clients", "1")
	admin.Expect("[nil nil]", "MGET", "k", "gone")
	admin.Expect(":1", "DBSIZE")
	admin.Expect("+OK", "CLIENT", "UNPAUSE")
	writer.ExpectNext("+OK")
	writer.ExpectNext(`"v"`)

	admin.Expect("+OK", "CLIENT", "PAUSE", "20")
	writer.Expect("+PONG", "PING")
}

func TestActiveExpiry(t *testing.T) {
	c := start(t).Dial(t)
	const keys = 5000
	for i := range keys {
		c.Send("SET", strconv.Itoa(i), "v", "PX", strconv.Itoa(1+i%50))
	}
	for range keys {
		c.Receive()
	}
	c.Do("SET", "lasting", "v", "EX", "1000")
	awaitInfo(t, c, "expired_keys", strconv.Itoa(keys))
	c.Expect(":1", "DBSIZE")
}
