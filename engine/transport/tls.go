package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"syscall"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
)

const handshakeTimeout = 10 * time.Second

func serverTLS(c *config.TLS) (*tls.Config, error) {
	if c.CertFile == "" || c.KeyFile == "" {
		return nil, errors.New("tls-port needs tls-cert-file and tls-key-file")
	}
	own, err := certificates(c)
	if err != nil {
		return nil, err
	}
	secure := &tls.Config{Certificates: own, ClientAuth: c.AuthClients}
	if c.AuthClients == tls.NoClientCert {
		return secure, nil
	}
	if c.CACertFile == "" {
		return nil, errors.New(`clients' certificates are checked against tls-ca-cert-file: set it, or set tls-auth-clients to "no"`)
	}
	secure.ClientCAs, err = authorities(c)
	return secure, err
}

// ClientTLS returns how a replica reaches its primary. A certificate from tls-ca-cert-file
// is accepted whatever its name, as in Redis, because Sentinel hands out bare addresses.
// Without that file the system's authorities are used, and the name must match.
func ClientTLS(c *config.TLS) (secure *tls.Config, err error) {
	secure = new(tls.Config)
	if c.CertFile != "" {
		if secure.Certificates, err = certificates(c); err != nil {
			return nil, err
		}
	}
	if c.CACertFile == "" {
		return secure, nil
	}
	roots, err := authorities(c)
	secure.InsecureSkipVerify = true // VerifyConnection does it instead
	secure.VerifyConnection = func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, intermediate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(intermediate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
	return secure, err
}

func certificates(c *config.TLS) ([]tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("tls-cert-file and tls-key-file: %w", err)
	}
	return []tls.Certificate{certificate}, nil
}

func authorities(c *config.TLS) (*x509.CertPool, error) {
	text, err := os.ReadFile(c.CACertFile)
	if err != nil {
		return nil, fmt.Errorf("tls-ca-cert-file: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("tls-ca-cert-file: %s has no PEM certificate", c.CACertFile)
	}
	return pool, nil
}

// tlsConn is the carrier of a TLS connection, which gnet cannot serve.
type tlsConn struct {
	*stream
	secure *tls.Conn
	log    *slog.Logger
}

// Descriptor is for CLIENT LIST.
func (c tlsConn) Descriptor() int {
	descriptor := -1
	if raw, err := c.secure.NetConn().(syscall.Conn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { descriptor = int(fd) }) // it fails once the socket is closed
	}
	return descriptor
}

func (c tlsConn) carry(session *engine.Session) {
	c.start(session)
	handshake, cancel := context.WithTimeout(c.ended, handshakeTimeout)
	err := c.secure.HandshakeContext(handshake)
	if cancel(); err != nil {
		c.log.Info("a TLS handshake failed", "addr", session.Addr, "cause", err)
	}
	const recordSize = 16 << 10
	for buffer := make([]byte, recordSize); err == nil; {
		var n int
		n, err = c.secure.Read(buffer)
		c.exchange(buffer[:n])
	}
	if !errors.Is(err, io.EOF) {
		c.end()
		return
	}
	session.EndInput()
	c.exchange(nil)
}
