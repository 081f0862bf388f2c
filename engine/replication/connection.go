package replication

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/transport"
)

// connection is a replica's socket to its primary. It is used off the engine.
type connection struct {
	conversation
	socket    net.Conn
	timeout   *atomic.Int64
	ackWanted chan struct{}
	ctx       context.Context
	close     context.CancelCauseFunc // it does not wait, so the engine may call it
	lent      int                     // what next last returned
}

var (
	errSilent = errors.New("the primary was silent for longer than repl-timeout")
	errClosed = errors.New("the primary closed the connection")
)

func dial(ctx context.Context, primary *config.Address, settings *config.Config, timeout *atomic.Int64) (_ *connection, err error) {
	plain := &net.Dialer{Timeout: settings.Replication.Timeout}
	open := plain.DialContext
	if settings.Replication.TLS {
		secure := &tls.Dialer{NetDialer: plain}
		if secure.Config, err = transport.ClientTLS(&settings.TLS); err != nil {
			return nil, err
		}
		open = secure.DialContext
	}
	c := &connection{timeout: timeout, ackWanted: make(chan struct{}, 1)}
	if c.socket, err = open(ctx, "tcp", primary.Dialable()); err != nil {
		return nil, err
	}
	const batch = 128 << 10 // the most that the engine is asked to apply at a time
	c.conversation = conversation{bufio.NewReaderSize(c, batch), c.socket}
	c.ctx, c.close = context.WithCancelCause(ctx)
	context.AfterFunc(c.ctx, func() { _ = c.socket.Close() })
	return c, nil
}

// Read reads the socket, with repl-timeout. Its errors name no port, so that the log can
// tell a new cause from the last.
func (c *connection) Read(p []byte) (int, error) {
	_ = c.socket.SetReadDeadline(time.Now().Add(time.Duration(c.timeout.Load()))) // the read reports a closed socket
	n, err := c.socket.Read(p)
	switch failure, isNet := errors.AsType[*net.OpError](err); {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF):
		err = errClosed
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errSilent
	case isNet:
		err = failure.Err
	}
	return n, cmp.Or(context.Cause(c.ctx), err)
}

// next returns the bytes that have come. They are valid until it is called again.
func (c *connection) next() ([]byte, error) {
	_, _ = c.reader.Discard(c.lent) // they are buffered, so this cannot fail
	if _, err := c.reader.Peek(1); err != nil {
		return nil, err
	}
	c.lent = c.reader.Buffered()
	return c.reader.Peek(c.lent)
}

func (c *connection) wantAck() {
	select {
	case c.ackWanted <- struct{}{}:
	default:
	}
}
