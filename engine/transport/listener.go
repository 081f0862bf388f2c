// Package transport carries bytes between sockets and the engine's sessions. It
// knows nothing of commands.
package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
)

// Listener accepts connections at all the addresses that the settings name.
//
// The standard library does the accepting: gnet's own acceptor ends for good when
// the process runs out of file descriptors.
type Listener struct {
	// Addrs are the addresses, as a person would write them.
	Addrs []string

	engine   *engine.Engine
	loops    []*loop
	admitted atomic.Uint64 // deals the connections out to the loops
	sockets  []net.Listener
	ctx      context.Context // ends the connections that the loop does not own
	cancel   context.CancelFunc
	workers  sync.WaitGroup
}

// Listen starts serving e. Connections are accepted once it returns.
func Listen(e *engine.Engine, c *config.Config) (*Listener, error) {
	l := &Listener{engine: e}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	for range c.IOThreads {
		started, err := startLoop(l.ctx, e.Logger)
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
		l.loops = append(l.loops, started)
	}
	if err := l.listen(c); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Listener) listen(c *config.Config) error {
	if err := l.listenTCP(c.Bind, c.Port, nil); err != nil {
		return err
	}
	if c.TLS.Port != 0 {
		secure, err := serverTLS(&c.TLS)
		if err != nil {
			return err
		}
		if err := l.listenTCP(c.Bind, c.TLS.Port, secure); err != nil {
			return err
		}
	}
	if c.UnixSocket != "" {
		if err := l.listenUnix(c.UnixSocket, c.UnixSocketPerm); err != nil {
			return fmt.Errorf("unixsocket: %w", err)
		}
	}
	if len(l.sockets) == 0 {
		return errors.New("there is nothing to listen on: set port, tls-port or unixsocket")
	}
	return nil
}

// listenTCP takes hosts as Redis does: * and ::* are every address of a family,
// and one that starts with a minus sign may be missing.
func (l *Listener) listenTCP(hosts []string, port int, secure *tls.Config) error {
	if port == 0 {
		return nil
	}
	for _, host := range hosts {
		host, optional := strings.CutPrefix(host, "-")
		network := "tcp4"
		if strings.Contains(host, ":") {
			network = "tcp6"
		}
		socket, err := net.Listen(network, net.JoinHostPort(strings.TrimSuffix(host, "*"), strconv.Itoa(port)))
		switch {
		case err == nil:
			l.serve(socket, secure)
		case !optional || errors.Is(err, syscall.EADDRINUSE):
			return fmt.Errorf("cannot listen on port %d: %w", port, err)
		}
	}
	return nil
}

func (l *Listener) listenUnix(path string, perm fs.FileMode) error {
	// A socket that nobody answers at was left by a server that crashed.
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := net.Dial("unix", path); err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // Listen reports it if this fails
		}
	}
	socket, err := net.Listen("unix", path)
	if err != nil {
		return err
	}
	if perm != 0 {
		if err := os.Chmod(path, perm); err != nil {
			return errors.Join(err, socket.Close())
		}
	}
	l.serve(socket, nil)
	return nil
}

func (l *Listener) serve(socket net.Listener, secure *tls.Config) {
	l.sockets, l.Addrs = append(l.sockets, socket), append(l.Addrs, socket.Addr().String())
	l.workers.Go(func() {
		for {
			conn, err := socket.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				l.engine.Logger.Warn("cannot accept a connection", "cause", err)
				time.Sleep(100 * time.Millisecond)
				continue
			}
			l.admit(conn, secure)
		}
	})
}

// carrier moves one session's bytes.
type carrier interface {
	engine.Conn
	carry(*engine.Session)
}

func (l *Listener) admit(conn net.Conn, secure *tls.Config) {
	var c carrier = &loopConn{loop: l.loops[l.admitted.Add(1)%uint64(len(l.loops))], accepted: conn}
	socket, abandon := conn, func() {}
	if secure != nil {
		wrapped := tls.Server(conn, secure)
		s := newStream(l.ctx, wrapped)
		conn, c, abandon = wrapped, tlsConn{s, wrapped, l.engine.Logger}, s.end
	}
	session, keepAlive, refusal := l.engine.Open(c, describe(socket))
	if tcp, ok := socket.(*net.TCPConn); ok {
		const probes = 3
		_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{ // it fails only on a socket that has already gone
			Enable: keepAlive > 0, Idle: keepAlive, Interval: max(keepAlive/probes, time.Second), Count: probes,
		})
	}
	if refusal != nil {
		abandon()
		l.workers.Go(func() { refuse(conn, refusal) })
		return
	}
	l.workers.Go(func() { c.carry(session) })
}

func describe(conn net.Conn) engine.Peer {
	if remote, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		return engine.Peer{Addr: remote.String(), LocalAddr: conn.LocalAddr().String(), Remote: !remote.IP.IsLoopback()}
	}
	name := conn.LocalAddr().String() + ":0"
	return engine.Peer{Addr: name, LocalAddr: name}
}

// refuse tells a client why it is not let in. Closing over unread input would reset
// the connection, and could take the reason with it.
func refuse(conn net.Conn, reason error) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(200 * time.Millisecond))
	if _, err := fmt.Fprintf(conn, "-%s\r\n", reason); err == nil {
		_, _ = conn.Read(make([]byte, 1024))
	}
}

// Close closes the listener and its connections.
func (l *Listener) Close() (err error) {
	for _, socket := range l.sockets {
		err = errors.Join(err, socket.Close())
	}
	l.cancel()
	l.workers.Wait()
	for _, running := range l.loops {
		err = errors.Join(err, running.client.Stop())
	}
	return err
}
