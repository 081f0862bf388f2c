package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/enginetest"
)

const greeting = `"Hello, ada! Visit …"`

// useEveryCommand runs each command that connects, with flags before it, as an alias puts them.
func (u *user) useEveryCommand(flags string) {
	u.Helper()
	tenon := "tenon " + flags + " "
	u.expect("test -d visits || tenon new --lang lua visits", "…")
	u.expect(tenon+"deploy visits", "Deployed visits…with: hello")
	u.expect(tenon+"call hello 1 visits ada", greeting)
	u.expect(tenon+"list && "+tenon+"top && "+tenon+"logs --no-follow", "LIBRARY…FUNCTION…ada is visitor…")
	u.expectError(tenon+"kill", "Error: no call is running on …")
	u.expect(tenon+"delete visits", "Deleted visits…")
}

func TestPasswords(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--requirepass 'a secret@'")
	u.useEveryCommand("-h localhost -p " + u.port() + " -a 'a secret@'")
	u.write("password", "\uFEFFa secret@\r\n")
	for _, command := range []string{
		"TENON_PASSWORD='a secret@' tenon list",
		"REDISCLI_AUTH='a secret@' tenon list",
		"TENON_PASSWORD=wrong tenon list --password 'a secret@'",
		"TENON_PASSWORD=wrong tenon --askpass list <password",
		"tenon list -u redis://default:a%20secret%40@" + u.server.Addr,
		"tenon list -u redis://a%20secret%40@" + u.server.Addr,
	} {
		u.expect(command, "No library…")
	}
	for command, want := range map[string]string{
		"tenon list":                      "Error: … needs a password (NOAUTH)\nGive the password with TENON_PASSWORD, --askpass, …",
		"tenon list -a wrong-secret":      "Error: …WRONGPASS…\nGive the password of the default user…",
		"tenon list --askpass":            "Error: --askpass: no password was given",
		"tenon list --askpass=secret":     "Error: --askpass takes no value\n…",
		"tenon build -asecret":            "Error: unknown flag: -a\n…",
		"tenon list -password=secret":     "Error: a port is not a number…\nA password goes in --pass…",
		"tenon deploy redis://:secret@db": "Error: redis://...@db does not exist…",
	} {
		u.expectError(command, want)
	}
}

func TestUsers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("users.acl", `user admin on >admin-secret ~visits +incr +fcall +function|load +function|list +function|info +function|logs +function|kill +function|delete +function|metrics +function|stats
user app on >app-secret ~visits +fcall +incr
user loader on >loader-secret +function|load
user reader on nopass ~* +fcall
`)
	u.serve("--aclfile users.acl")
	u.useEveryCommand("--user admin --pass admin-secret")
	u.expect("tenon deploy --user loader -a loader-secret visits", "Deployed visits…s")
	u.expect("TENON_PASSWORD=app-secret tenon call --user app hello 1 visits ada", greeting)

	const app, advice = " --user app -a app-secret", "\nSign in as another user, or …ACL SETUSER…"
	for command, want := range map[string]string{
		"tenon deploy visits" + app:                    "Error: …NOPERM…'function|load'…" + advice,
		"tenon call --trace hello 1 visits ada" + app:  "Error: …NOPERM…'function|trace'…" + advice,
		"tenon call hello 1 other ada" + app:           "Error: …NOPERM…key…" + advice,
		"tenon logs" + app:                             "Error: …NOPERM…" + advice,
		"tenon call --user reader hello 1 visits ada":  "Error: …ACL failure in script…'incr'…" + advice,
		"tenon list --user admin":                      "Error: …WRONGPASS…\nCheck the user's name…", // and not the default user's list
		"tenon list --user nobody --pass admin-secret": "Error: …WRONGPASS…\nCheck the user's name…",
	} {
		u.expectError(command, want)
	}
}

func TestUnixSockets(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--port 0 --unixsocket tenon.sock --requirepass secret")
	u.useEveryCommand("-s tenon.sock -a secret")
	u.expect("TENON_URL=unix://:secret@$PWD/tenon.sock tenon list", "No library…")
	u.expectError("tenon list --socket tenon.sock", "Error: tenon.sock needs a password…")
	u.expectError("tenon list -s absent.sock", "Error: no server answers at absent.sock: …no such file…")
}

func TestAServerThatHangsUpIsQuoted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--maxclients 1")
	u.server.Dial(t).Expect("+PONG", "PING")
	u.expectError("tenon list -a secret", "Error: … refuses the connection: ERR max number of clients reached")
}

// signer is a certificate with its key.
type signer struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// issue writes name.crt and name.key. With no authority, it makes one.
func (u *user) issue(name string, authority *signer, template x509.Certificate) *signer {
	u.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		u.Fatal(err)
	}
	issued := &signer{&template, key}
	template.Subject = pkix.Name{CommonName: name}
	if template.NotAfter.IsZero() {
		template.NotAfter = time.Now().Add(time.Hour)
	}
	if authority == nil {
		authority, template.IsCA, template.BasicConstraintsValid = issued, true, true
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, &template, authority.certificate, key.Public(), authority.key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(signErr, keyErr); err != nil {
		u.Fatal(err)
	}
	u.write(name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	u.write(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	return issued
}

func TestTLS(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	ca := u.issue("trusted/ca", nil, x509.Certificate{})
	u.issue("server", ca, x509.Certificate{DNSNames: []string{"db.example"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
	u.issue("ada", ca, x509.Certificate{})
	u.issue("expired", ca, x509.Certificate{NotAfter: time.Now().Add(-time.Hour)})
	u.issue("stranger", nil, x509.Certificate{})
	u.write("both.pem", "\uFEFF"+u.read("ada.crt")+u.read("ada.key"))
	port := strconv.Itoa(enginetest.FreePort(t))
	u.serve("--tls-port " + port + " --tls-cert-file server.crt --tls-key-file server.key --tls-ca-cert-file trusted/ca.crt")

	const trust, ada = " --cacert trusted/ca.crt", " --cert ada.crt --key ada.key"
	list := "tenon list -p " + port
	u.useEveryCommand("-p " + port + trust + ada + " --tls")
	for _, command := range []string{
		list + ada + " --cacertdir trusted",
		list + ada + " --insecure",
		list + trust + " --cert both.pem",
		list + trust + ada + " -h localhost --sni db.example",
		"TENON_URL=rediss://127.0.0.1:" + port + " TENON_CACERT=trusted/ca.crt TENON_CERT=ada.crt TENON_KEY=ada.key tenon list",
	} {
		u.expect(command, "No library…")
	}
	const refused = "Error: no reply from …\nCheck that the client certificate is current, and signed by…"
	for command, want := range map[string]string{
		list + " -a secret":                   "Error: no reply from …\nIf that is a TLS port, add --tls…",
		"tenon list --tls":                    "Error: no TLS connection to …\nThat port may not speak TLS…",
		list + " --tls":                       "Error: no TLS connection to …\nName the authority…--cacert…",
		list + ada + " --cacert stranger.crt": "Error: …unknown authority\nName the authority…",
		list + trust + ada + " -h localhost":  "Error: …valid for db.example, not localhost\n…--sni db.example",
		list + trust:                          "Error: no reply from …\nIf it wants a client certificate, give one with --cert and --key",
		list + trust + " --cert stranger.crt --key stranger.key": refused,
		list + trust + " --cert expired.crt --key expired.key":   refused,

		list + " --cacert ada.key":                  "Error: reading the authorities to trust: ada.key has no PEM certificate",
		list + " --cacert absent.crt":               "Error: …absent.crt: no such file…",
		list + " --cert ada.crt":                    "Error: reading the client certificate: …\n--cert and --key take a matching pair…",
		list + " --key ada.key":                     "Error: reading the client certificate: only its key was given\n…",
		list + " --cert ada.crt --key stranger.key": "Error: …private key does not match…",
	} {
		u.expectError(command, want)
	}
}
