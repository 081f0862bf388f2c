package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
)

const handshakeTimeout = 10 * time.Second

func serverTLS(c *config.TLS) (*tls.Config, error) {
	if c.CertFile == "" || c.KeyFile == "" {
		return nil, errors.New("tls-port needs tls-cert-file and tls-key-file")
	}
	certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("tls-cert-file and tls-key-file: %w", err)
	}
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: c.AuthClients, ClientCAs: x509.NewCertPool()}
	if c.AuthClients == tls.NoClientCert {
		return secure, nil
	}
	if c.CACertFile == "" {
		return nil, errors.New(`clients' certificates are checked against tls-ca-cert-file: set it, or set tls-auth-clients to "no"`)
	}
	authorities, err := os.ReadFile(c.CACertFile)
	if err != nil {
		return nil, fmt.Errorf("tls-ca-cert-file: %w", err)
	}
	if !secure.ClientCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("tls-ca-cert-file: %s has no PEM certificate", c.CACertFile)
	}
	return secure, nil
}

// stream is the carrier of a TLS connection, which gnet cannot serve. Reading goes
// on while a write waits, or a client that sends much before it reads would deadlock.
type stream struct {
	ctx  context.Context
	conn *tls.Conn
	log  *slog.Logger

	mu      sync.Mutex // held over an exchange, so that its output keeps its place
	session *engine.Session
	queue   [][]byte
	unsent  int
	writing bool
	sent    []byte
}

func newStream(ctx context.Context, conn *tls.Conn, log *slog.Logger) *stream {
	s := &stream{ctx: ctx, conn: conn, log: log}
	s.mu.Lock() // until carry has the session
	return s
}

func (s *stream) carry(session *engine.Session) {
	s.session = session
	s.mu.Unlock()
	defer session.Close()
	defer s.close()
	defer context.AfterFunc(s.ctx, s.close)()

	handshake, cancel := context.WithTimeout(s.ctx, handshakeTimeout)
	err := s.conn.HandshakeContext(handshake)
	if cancel(); err != nil {
		s.log.Info("a TLS handshake failed", "addr", session.Addr, "cause", err)
		return
	}
	const recordSize = 16 << 10
	for buffer := make([]byte, recordSize); err == nil; {
		var n int
		n, err = s.conn.Read(buffer)
		s.exchange(buffer[:n])
	}
}

// Wake implements engine.Conn.
func (s *stream) Wake() { go s.exchange(nil) }

func (s *stream) exchange(in []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	out, open := s.session.Exchange(in, s.sent, s.unsent)
	switch s.sent = out[:0:0]; {
	case !open:
		go s.close()
	case len(out) == 0:
		s.sent = out
	default:
		s.queue, s.unsent = append(s.queue, out), s.unsent+len(out)
		if !s.writing {
			s.writing = true
			go s.write()
		}
	}
}

// write sends the queue until it is empty.
func (s *stream) write() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.queue) > 0 {
		out := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		s.mu.Unlock()
		if _, err := s.conn.Write(out); err != nil {
			s.close()
		}
		s.mu.Lock()
		const worthKeeping = 16 << 10 // by a connection that may now stand idle
		if s.unsent -= len(out); cap(out) <= worthKeeping {
			s.sent = out
		}
	}
	s.writing = false
}

func (s *stream) close() { _ = s.conn.Close() } // an error means that it is closed already
