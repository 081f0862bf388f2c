package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"time"
)

// WriteCertificate writes a new key, and its certificate for loopback, to one file.
// It returns the settings of a client that trusts it.
func WriteCertificate(path string) (*tls.Config, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(loopback)}, NotAfter: time.Now().AddDate(0, 0, 7)}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	client := &tls.Config{ServerName: loopback, RootCAs: x509.NewCertPool()}
	client.RootCAs.AppendCertsFromPEM(text)
	return client, errors.Join(signErr, keyErr, os.WriteFile(path, text, 0o600))
}
