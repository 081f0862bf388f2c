package enginetest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// NewCertificate writes a key, and a certificate for loopback that is its own
// authority, to one file.
func NewCertificate(t testing.TB) (path string, certificate tls.Certificate) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().AddDate(1, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	path = filepath.Join(t.TempDir(), "certificate.pem")
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err == nil {
		certificate, err = tls.X509KeyPair(text, text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path, certificate
}
