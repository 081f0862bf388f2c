package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Refusal is an error reply that is about the request, not the server's state.
type Refusal string

func (r Refusal) Error() string { return string(r) }

var errNotTenon = errors.New("the server there is not Tenon: start one on a free port with 'tenon serve --port', and name it with --port")

const checkServer = "Check that Tenon is running there, and read its log"

// explain gives an error of go-redis its cause and, on a later line, what to do.
// ifSilent is the advice for a server that did not reply.
func (c *Client) explain(err error, ifSilent string) error {
	if failure, ok := errors.AsType[dialError](err); ok {
		return failure.error
	}
	if refusal, ok := errors.AsType[helloRefusal](err); ok {
		return c.explainRefusedHello(string(refusal))
	}
	if reply, ok := errors.AsType[redis.Error](err); ok {
		return c.explainReply(reply.Error())
	}
	return fmt.Errorf("no reply from %s: %w\n%s", c.Addr(), cause(err), ifSilent)
}

// cause is a network error in plain words, without its addresses.
func cause(err error) error {
	switch failure, ok := errors.AsType[*net.OpError](err); {
	case errors.Is(err, io.EOF):
		return errors.New("it closed the connection")
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("timed out")
	case ok:
		return failure.Err
	}
	return err
}

func (c *Client) explainDial(err error) error {
	failure, ok := errors.AsType[*net.OpError](err)
	if !ok || failure.Op != "dial" {
		return fmt.Errorf("no TLS connection to %s: %w\n%s", c.Addr(), cause(err), c.handshakeAdvice(err))
	}
	advice := "Start one with 'tenon serve', or name another with --host and --port, --socket, --url or " + URLVariable
	switch {
	case c.server.network == "unix" && errors.Is(err, fs.ErrPermission):
		advice = "The server's unixsocketperm setting, and the socket's folder, decide who may connect"
	case c.server.isSentinel:
		advice = "Check the addresses in --sentinel"
	case len(c.server.sentinels) > 0:
		advice = fmt.Sprintf("A Sentinel says that '%s' is there. If a failover is under way, try again", c.server)
	}
	return fmt.Errorf("no server answers at %s: %w\n%s", c.Addr(), cause(err), advice)
}

func (c *Client) handshakeAdvice(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "Name the authority that signed its certificate with --cacert or " + CACertVariable
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		if names := mismatch.Certificate.DNSNames; len(names) > 0 {
			return fmt.Sprintf("If it is the right server, give the name that it has: --sni %s", names[0])
		}
		return "Its certificate needs that host in its subjectAltName"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "The server needs another certificate, or this machine's clock is wrong"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "remote error" { // an alert
		return c.silenceAdvice()
	}
	return "That port may not speak TLS: name the server's tls-port, or connect with redis:// and no TLS flag"
}

// silenceAdvice is for a server that hangs up before its first reply. In TLS 1.3,
// that is how a client learns that its certificate will not do.
func (c *Client) silenceAdvice() string {
	switch {
	case c.server.network == "unix":
		return checkServer
	case c.server.tls == nil:
		return "If that is a TLS port, add --tls, or start the URL with rediss://"
	case c.server.tls.GetClientCertificate == nil:
		return "If it wants a client certificate, give one with --cert and --key"
	}
	return "Check that the client certificate is current, and signed by an authority in the server's tls-ca-cert-file"
}

func (c *Client) explainRefusedHello(text string) error {
	how := PasswordVariable + ", --askpass, --pass or the URL"
	if c.server.isSentinel {
		how = SentinelPasswordVariable + " or --sentinel-pass"
	}
	switch code, _, _ := strings.Cut(text, " "); {
	case code == "NOAUTH":
		return fmt.Errorf("%s needs a password (NOAUTH)\nGive the password with %s", c.Addr(), how)
	case code == "WRONGPASS" && c.server.login.User == "":
		return fmt.Errorf("%s: %s\nGive the password of the default user with %s, or name another user", c.Addr(), text, how)
	case code == "WRONGPASS":
		// The user goes unnamed: from redis://word@host, it may be a password.
		return fmt.Errorf("%s: %s\nCheck the user's name, and give the password with %s", c.Addr(), text, how)
	case strings.HasPrefix(text, "ERR unknown command"): // the rest quotes the password
		return fmt.Errorf("%s does not know HELLO\n%w", c.Addr(), errNotTenon)
	}
	return fmt.Errorf("%s refuses the connection: %s", c.Addr(), text)
}

func (c *Client) explainReply(text string) error {
	var advice string
	switch code, _, _ := strings.Cut(text, " "); {
	case strings.HasPrefix(text, "BUSY Redis is busy"):
		return fmt.Errorf("%s is busy with a long call\n'tenon top' shows it. 'tenon kill' stops it and undoes its writes", c.Addr())
	case strings.HasPrefix(text, "ERR unknown subcommand"):
		return fmt.Errorf("%s: %s\n%w", c.Addr(), text, errNotTenon)
	case code == "NOPERM" || strings.HasPrefix(text, "ERR ACL failure in script"):
		advice = "Sign in as another user, or have this one allowed that with ACL SETUSER. ACL LOG shows what was refused"
	case code == "READONLY":
		advice = "That is a replica, which follows its primary. Name the primary, or find it with --sentinel and --primary"
	case code == "LOADING":
		advice = "Try again once it has loaded"
	case code == "MASTERDOWN" || code == "NOREPLICAS" || code == "MISCONF" || code == "OOM":
		advice = "The cause is the server's state: INFO and its log have more"
	default:
		return Refusal(text)
	}
	return fmt.Errorf("%s: %s\n%s", c.Addr(), text, advice)
}
