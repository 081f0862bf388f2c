// Package transport carries bytes between sockets and the engine's sessions. It
// knows nothing of commands.
package transport

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net"
	"strconv"
	"time"

	"github.com/panjf2000/gnet/v2"

	"github.com/tenon-server/tenon/engine"
)

// Listener serves TCP connections on one event loop. Without pipelining, that
// takes a fifth less CPU than a goroutine for each connection.
type Listener struct {
	loop  *loop
	ended chan error
}

// Listen starts serving e on a port of each host. Connections are accepted once it returns.
func Listen(e *engine.Engine, hosts []string, port int) (*Listener, error) {
	var addresses []string
	for _, host := range hosts {
		addresses = append(addresses, "tcp://"+net.JoinHostPort(host, strconv.Itoa(port)))
	}
	l := &Listener{loop: &loop{engine: e, booted: make(chan struct{})}, ended: make(chan error, 1)}
	go func() {
		l.ended <- gnet.Rotate(l.loop, addresses,
			gnet.WithNumEventLoop(1),
			gnet.WithReuseAddr(true),
			gnet.WithTCPNoDelay(gnet.TCPNoDelay),
			gnet.WithTCPKeepAlive(5*time.Minute),
			gnet.WithTicker(true),
			gnet.WithLogger(logger{e.Logger}))
	}()
	select {
	case <-l.loop.booted:
		return l, nil
	case err := <-l.ended:
		return nil, fmt.Errorf("cannot listen on port %d: %w", port, err)
	}
}

// Close closes the listener and its connections.
func (l *Listener) Close() error {
	// Stop starts the shutdown, but would then poll for its end twice a second.
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_ = l.loop.server.Stop(ctx)
	return <-l.ended
}

// loop handles the events of the connections. They all come on one goroutine.
type loop struct {
	gnet.BuiltinEventEngine
	engine *engine.Engine
	server gnet.Engine
	booted chan struct{}
	sent   []byte // the last output, whose buffer goes back to the engine
}

func (l *loop) OnBoot(server gnet.Engine) gnet.Action {
	l.server = server
	return gnet.None
}

// OnTick first comes when the loop has started, which OnBoot precedes.
func (l *loop) OnTick() (time.Duration, gnet.Action) {
	close(l.booted)
	return math.MaxInt64, gnet.None
}

func (l *loop) OnOpen(c gnet.Conn) ([]byte, gnet.Action) {
	peer := engine.Peer{Addr: c.RemoteAddr().String(), LocalAddr: c.LocalAddr().String(), FD: c.Fd()}
	c.SetContext(l.engine.Open(waker{c}, peer))
	return nil, gnet.None
}

func (l *loop) OnTraffic(c gnet.Conn) gnet.Action {
	session := c.Context().(*engine.Session)
	in, _ := c.Next(-1) // asking for all that there is cannot fail
	out, open := session.Exchange(in, l.sent, c.OutboundBuffered())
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
	if _, err := c.Write(out); err == nil && c.OutboundBuffered() > 0 {
		session.Backlog(c.OutboundBuffered())
	}
	return gnet.None
}

func (l *loop) OnClose(c gnet.Conn, _ error) gnet.Action {
	c.Context().(*engine.Session).Close()
	return gnet.None
}

type waker struct{ conn gnet.Conn }

// Wake fails only once the loop has ended, and then there is nobody to wake.
func (w waker) Wake() { _ = w.conn.Wake(nil) }

// logger passes gnet's errors to the server's log, and drops its chatter.
type logger struct{ log *slog.Logger }

func (logger) Debugf(string, ...any) {}
func (logger) Infof(string, ...any)  {}

func (l logger) Warnf(format string, args ...any)  { l.log.Debug(fmt.Sprintf(format, args...)) }
func (l logger) Errorf(format string, args ...any) { l.log.Error(fmt.Sprintf(format, args...)) }
func (l logger) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
