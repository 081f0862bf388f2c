package client

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// TLS is what a user's flags say of TLS. Any of them turns it on.
type TLS struct {
	Enabled, Insecure bool
	CACert, CACertDir string
	Cert, Key         string
	ServerName        string
}

func (t TLS) config() (config *tls.Config, err error) {
	config = &tls.Config{ServerName: t.ServerName, InsecureSkipVerify: t.Insecure}
	if t.CACert == "" && t.CACertDir == "" {
		t.CACert = os.Getenv(CACertVariable)
	}
	if t.CACert != "" || t.CACertDir != "" {
		if config.RootCAs, err = t.authorities(); err != nil {
			return nil, fmt.Errorf("reading the authorities to trust: %w", err)
		}
	}
	if t.Cert == "" {
		t.Cert, t.Key = os.Getenv(CertVariable), cmp.Or(t.Key, os.Getenv(KeyVariable))
	}
	if t.Cert != "" || t.Key != "" {
		certificate, err := t.certificate()
		if err != nil {
			return nil, fmt.Errorf("reading the client certificate: %w\n--cert and --key take a matching pair of PEM files, with no passphrase", err)
		}
		// From Certificates, Go would hold back one that the server is going to refuse,
		// and the server's log would say that none came.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil }
	}
	return config, nil
}

func (t TLS) authorities() (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if t.CACert != "" {
		text, err := readPEM(t.CACert)
		if err != nil {
			return nil, err
		}
		if !pool.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s has no PEM certificate", t.CACert)
		}
	}
	if t.CACertDir != "" {
		entries, err := os.ReadDir(t.CACertDir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			text, _ := readPEM(filepath.Join(t.CACertDir, entry.Name())) // such a folder holds other things too
			pool.AppendCertsFromPEM(text)
		}
	}
	return pool, nil
}

// certificate looks for the key in the certificate's file, if it has none of its own.
func (t TLS) certificate() (tls.Certificate, error) {
	if t.Cert == "" {
		return tls.Certificate{}, errors.New("only its key was given")
	}
	certificate, certificateErr := readPEM(t.Cert)
	key, keyErr := readPEM(cmp.Or(t.Key, t.Cert))
	if err := cmp.Or(certificateErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

// readPEM drops a byte-order mark, which would hide the first block.
func readPEM(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}
