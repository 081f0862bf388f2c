package load

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"golang.org/x/sys/unix"
)

// Target is where a server listens on loopback.
type Target struct {
	Port int
	// TLS is nil for a plain port.
	TLS *tls.Config
}

// link is a connection that, once open, never blocks.
type link struct {
	*socket
	secure *tls.Conn // over the socket, or nil
}

func dial(target Target) (link, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return link{}, err
	}
	unix.CloseOnExec(fd)
	l := link{socket: &socket{fd: fd}}
	// A signal can interrupt the wait for a connection, which then goes on by itself.
	if err = unix.Connect(fd, &unix.SockaddrInet4{Port: target.Port, Addr: [4]byte{127, 0, 0, 1}}); errors.Is(err, unix.EINTR) {
		err = nil
	}
	err = errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1))
	if err == nil && target.TLS != nil {
		l.secure = tls.Client(l.socket, target.TLS)
		limit := unix.NsecToTimeval(int64(patience))
		err = errors.Join(unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &limit), l.secure.Handshake())
	}
	if err = errors.Join(err, unix.SetNonblock(fd, true)); err != nil {
		_ = l.Close()
	}
	return l, err
}

// send writes what the socket takes now, and keeps the rest for flush.
func (l link) send(requests []byte) (err error) {
	if l.secure != nil {
		_, err = l.secure.Write(requests)
	} else {
		_, err = l.Write(requests)
	}
	return err
}

// receive appends what has come.
func (l link) receive(input []byte) ([]byte, error) {
	const room = 16 << 10
	var from io.Reader = l.socket
	if l.secure != nil {
		from = l.secure
	}
	for {
		input = slices.Grow(input, room)
		n, err := from.Read(input[len(input):cap(input)])
		input = input[:len(input)+n]
		switch {
		case mustWait(err):
			return input, nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("the server closed the connection: %w", io.ErrUnexpectedEOF)
		case err != nil || l.secure == nil: // TLS is read dry, since poll cannot see what it holds
			return input, err
		}
	}
}

func mustWait(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

// socket is as much of a net.Conn as crypto/tls calls here. That can resume a read
// after EAGAIN but not a write, so a write always takes everything.
type socket struct {
	net.Conn
	fd      int
	backlog []byte
	flushed int // of the backlog
}

func (s *socket) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(s.fd, p); {
		case n == 0:
			return 0, io.EOF
		case !errors.Is(err, unix.EINTR):
			return max(n, 0), err
		}
	}
}

func (s *socket) Write(p []byte) (int, error) {
	var n int
	var err error
	if len(s.backlog) == 0 {
		n, err = s.offer(p)
	}
	s.backlog = append(s.backlog, p[n:]...)
	return len(p), err
}

func (s *socket) flush() error {
	if len(s.backlog) == 0 {
		return nil
	}
	n, err := s.offer(s.backlog[s.flushed:])
	if s.flushed += n; s.flushed == len(s.backlog) {
		s.backlog, s.flushed = s.backlog[:0], 0
	}
	return err
}

func (s *socket) offer(p []byte) (int, error) {
	n, err := unix.Write(s.fd, p)
	if mustWait(err) {
		err = nil
	}
	return max(n, 0), err
}

func (s *socket) Close() error { return unix.Close(s.fd) }

func (s *socket) interest() unix.PollFd {
	if len(s.backlog) > 0 {
		return unix.PollFd{Fd: int32(s.fd), Events: unix.POLLIN | unix.POLLOUT}
	}
	return unix.PollFd{Fd: int32(s.fd), Events: unix.POLLIN}
}
