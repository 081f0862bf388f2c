package enginetest

import (
	"bufio"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// Conn is a plain connection, which hides nothing that a client library would.
// Any failure ends the test.
type Conn struct {
	net.Conn
	t      testing.TB
	reader *bufio.Reader
}

// Dial connects to the server.
func (s *Server) Dial(t testing.TB) *Conn {
	t.Helper()
	conn, err := net.Dial("tcp", s.Addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return &Conn{Conn: conn, t: t, reader: bufio.NewReader(conn)}
}

// SendRaw writes bytes as they are.
func (c *Conn) SendRaw(data string) {
	c.t.Helper()
	if _, err := c.Write([]byte(data)); err != nil {
		c.t.Fatal(err)
	}
}

// Send writes a command, and does not wait for its reply.
func (c *Conn) Send(args ...string) {
	c.t.Helper()
	var request resp.Buffer
	resp.Strings(&request, args)
	c.SendRaw(string(request.Bytes))
}

// Receive reads one reply.
func (c *Conn) Receive() Reply {
	c.t.Helper()
	reply, err := c.TryReceive()
	if err != nil {
		c.t.Fatalf("no reply: %v", err)
	}
	return reply
}

// TryReceive reads one reply from a connection that may have been closed.
func (c *Conn) TryReceive() (Reply, error) {
	if err := c.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return Reply{}, err
	}
	return readReply(c.reader)
}

// Do sends a command and reads its reply.
func (c *Conn) Do(args ...string) Reply {
	c.t.Helper()
	c.Send(args...)
	return c.Receive()
}

// Expect sends a command, and checks its reply against a pattern. See Matches.
func (c *Conn) Expect(want string, args ...string) {
	c.t.Helper()
	if got := c.Do(args...).String(); !Matches(want, got) {
		c.t.Errorf("%.200q\n got: %.500s\nwant: %s", args, got, want)
	}
}

// ExpectNext checks the next reply, or message, against a pattern. See Matches.
func (c *Conn) ExpectNext(want string) {
	c.t.Helper()
	if got := c.Receive().String(); !Matches(want, got) {
		c.t.Errorf("\n got: %.500s\nwant: %s", got, want)
	}
}

// Info returns a field of INFO ALL, or nothing.
func (c *Conn) Info(field string) string {
	c.t.Helper()
	_, rest, _ := strings.Cut(c.Do("INFO", "ALL").Text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// Matches reports whether text, from Reply.String, is pattern, in which "…" stands
// for any run of characters.
func Matches(pattern, text string) bool {
	parts := strings.Split(pattern, "…")
	rest, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if !ok {
			return false
		}
		_, rest, ok = strings.Cut(rest, part)
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}
