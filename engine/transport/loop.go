package transport

import (
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"

	"github.com/panjf2000/gnet/v2"

	"github.com/tenon-server/tenon/engine"
)

// loop serves the plain connections, all on one goroutine. Without pipelining that
// takes less CPU than a goroutine for each.
type loop struct {
	gnet.BuiltinEventEngine
	client *gnet.Client // gnet's name for a loop that is given its connections
	sent   []byte       // the last output, whose buffer goes back to the engine
}

func startLoop(log *slog.Logger) (l *loop, err error) {
	l = new(loop)
	if l.client, err = gnet.NewClient(l, gnet.WithNumEventLoop(1), gnet.WithLogger(logger{log})); err != nil {
		return nil, err
	}
	return l, l.client.Start()
}

// loopConn is the carrier of a connection on the loop.
type loopConn struct {
	loop     *loop
	accepted net.Conn // until the loop takes the socket over
	session  *engine.Session
	enrolled atomic.Pointer[gnet.Conn]
}

func (c *loopConn) carry(session *engine.Session) {
	accepted := c.accepted
	c.session, c.accepted = session, nil
	if _, err := c.loop.client.EnrollContext(accepted, c); err != nil {
		session.Close()
	}
}

// Wake implements engine.Conn. One that comes too early is made up for by OnOpen.
func (c *loopConn) Wake() {
	if conn := c.enrolled.Load(); conn != nil {
		_ = (*conn).Wake(nil) // it fails only once the loop has ended
	}
}

func (l *loop) OnOpen(conn gnet.Conn) ([]byte, gnet.Action) {
	conn.Context().(*loopConn).enrolled.Store(&conn)
	return nil, l.OnTraffic(conn)
}

func (l *loop) OnTraffic(conn gnet.Conn) gnet.Action {
	session := conn.Context().(*loopConn).session
	in, _ := conn.Next(-1) // asking for all that there is cannot fail
	out, open := session.Exchange(in, l.sent, conn.OutboundBuffered())
	const worthKeeping = 1 << 20 // until the next exchange, however far off that is
	if l.sent = out; cap(out) > worthKeeping {
		l.sent = nil
	}
	if !open {
		return gnet.Close
	}
	if len(out) == 0 {
		return gnet.None
	}
	// Write keeps a copy of what it cannot send, and closes the connection if it fails.
	if _, err := conn.Write(out); err == nil && conn.OutboundBuffered() > 0 {
		session.Backlog(conn.OutboundBuffered())
	}
	return gnet.None
}

func (l *loop) OnClose(conn gnet.Conn, _ error) gnet.Action {
	conn.Context().(*loopConn).session.Close()
	return gnet.None
}

// logger passes gnet's errors to the server's log, and drops its chatter.
type logger struct{ log *slog.Logger }

func (logger) Debugf(string, ...any) {}
func (logger) Infof(string, ...any)  {}

func (l logger) Warnf(format string, args ...any)  { l.log.Debug(fmt.Sprintf(format, args...)) }
func (l logger) Errorf(format string, args ...any) { l.log.Error(fmt.Sprintf(format, args...)) }
func (l logger) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
