package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"sync/atomic"

	"github.com/panjf2000/gnet/v2"

	"github.com/tenon-server/tenon/engine"
)

// loop serves its share of the plain connections, all on one goroutine. Without pipelining that
// takes less CPU than a goroutine for each.
type loop struct {
	gnet.BuiltinEventEngine
	ctx    context.Context // ends the connections that linger
	client *gnet.Client    // gnet's name for a loop that is given its connections
	sent   []byte          // the last output, whose buffer goes back to the engine
}

func startLoop(ctx context.Context, log *slog.Logger) (l *loop, err error) {
	l = &loop{ctx: ctx}
	const readSize = 256 << 10
	l.client, err = gnet.NewClient(l, gnet.WithNumEventLoop(1), gnet.WithReadBufferCap(readSize), gnet.WithLogger(logger{log}))
	if err != nil {
		return nil, err
	}
	return l, l.client.Start()
}

// loopConn is the carrier of a connection on the loop.
type loopConn struct {
	loop      *loop
	accepted  net.Conn // until the loop takes the socket over
	session   *engine.Session
	enrolled  atomic.Pointer[gnet.Conn]
	lingering atomic.Pointer[stream] // once the loop has let go of the socket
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
	if s := c.lingering.Load(); s != nil {
		s.Wake()
	} else if conn := c.enrolled.Load(); conn != nil {
		_ = (*conn).Wake(nil) // it fails only once the loop has ended
	}
}

// Descriptor is for CLIENT LIST.
func (c *loopConn) Descriptor() int {
	if conn := c.enrolled.Load(); conn != nil {
		return (*conn).Fd()
	}
	return -1
}

func (l *loop) OnOpen(conn gnet.Conn) ([]byte, gnet.Action) {
	conn.Context().(*loopConn).enrolled.Store(&conn)
	return nil, l.OnTraffic(conn)
}

func (l *loop) OnTraffic(conn gnet.Conn) gnet.Action {
	session, unsent := conn.Context().(*loopConn).session, conn.OutboundBuffered()
	in, _ := conn.Next(-1) // asking for all that there is cannot fail
	out, open := session.Exchange(in, l.sent, unsent)
	const worthKeeping = 256 << 10 // until the next exchange, however far off that is
	if l.sent = out; cap(out) > worthKeeping {
		l.sent = nil
		defer session.Recycle(out)
	}
	if !open {
		return gnet.Close
	}
	if len(out) > 0 && unsent == 0 {
		out = out[trySend(conn.Fd(), out):]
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

// OnClose also comes for a client that has only stopped sending, as nc does. If
// replies are still due to it, they go through a copy of its socket.
func (l *loop) OnClose(conn gnet.Conn, cause error) gnet.Action {
	c := conn.Context().(*loopConn)
	if errors.Is(cause, io.EOF) && conn.OutboundBuffered() == 0 && c.session.EndInput() {
		if fd, err := conn.Dup(); err == nil {
			s := newStream(l.ctx, os.NewFile(uintptr(fd), "socket"))
			c.lingering.Store(s)
			s.start(c.session)
			return gnet.None
		}
	}
	c.session.Close()
	return gnet.None
}

// logger passes gnet's errors to the server's log, and drops its chatter.
type logger struct{ log *slog.Logger }

func (logger) Debugf(string, ...any) {}
func (logger) Infof(string, ...any)  {}

func (l logger) Warnf(format string, args ...any)  { l.log.Debug(fmt.Sprintf(format, args...)) }
func (l logger) Errorf(format string, args ...any) { l.log.Error(fmt.Sprintf(format, args...)) }
func (l logger) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
