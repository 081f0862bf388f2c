package transport_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/enginetest"
)

func start(t *testing.T, settings map[string]string) *enginetest.Server {
	return enginetest.Start(t, enginetest.Options{Settings: settings})
}

// exercise sends a pipeline that is too large for the sockets' buffers, and is woken by another client.
func exercise(t *testing.T, server *enginetest.Server, options *redis.Options) {
	t.Helper()
	options.ReadTimeout, options.WriteTimeout = time.Minute, time.Minute
	client, value := redis.NewClient(options), strings.Repeat("v", 100_000)
	defer client.Close()
	go server.Client(t).RPush(t.Context(), "list", "x")
	replies, err := client.Pipelined(t.Context(), func(p redis.Pipeliner) error {
		p.BLPop(t.Context(), 0, "list")
		for range 200 {
			p.Echo(t.Context(), value)
		}
		return nil
	})
	if err != nil || replies[200].(*redis.StringCmd).Val() != value {
		t.Errorf("the pipeline failed: %v", err)
	}
}

func TestUnixSocket(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	server := start(t, map[string]string{"unixsocket": path, "unixsocketperm": "600"})
	exercise(t, server, &redis.Options{Network: "unix", Addr: path})
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is %v, %v", info, err)
	}
	if _, err := enginetest.TryStart(t, enginetest.Options{Settings: map[string]string{"unixsocket": path}}); err == nil {
		t.Error("a second server took the socket")
	}
}

func TestTLS(t *testing.T) {
	path, known := enginetest.NewCertificate(t)
	_, unknown := enginetest.NewCertificate(t)
	roots := x509.NewCertPool()
	roots.AddCert(known.Leaf)
	for mode, admitted := range map[string][3]bool{"yes": {true, false, false}, "optional": {true, true, false}, "no": {true, true, true}} {
		port := enginetest.FreePort(t)
		server := start(t, map[string]string{
			"tls-port": strconv.Itoa(port), "tls-cert-file": path, "tls-key-file": path, "tls-ca-cert-file": path, "tls-auth-clients": mode,
		})
		for i, certificate := range []*tls.Certificate{&known, {}, &unknown} {
			options := &redis.Options{Addr: enginetest.At(port).Addr, MaxRetries: -1, TLSConfig: &tls.Config{
				RootCAs:              roots,
				GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return certificate, nil },
			}}
			if admitted[i] {
				exercise(t, server, options)
				continue
			}
			client := redis.NewClient(options)
			if client.Ping(t.Context()).Err() == nil {
				t.Errorf("tls-auth-clients %s let in client %d", mode, i)
			}
			client.Close()
		}
	}
}

func TestTLSClientThatReadsSlowlyGetsItAll(t *testing.T) {
	path, certificate := enginetest.NewCertificate(t)
	roots, port := x509.NewCertPool(), enginetest.FreePort(t)
	roots.AddCert(certificate.Leaf)
	const size, steps = 30 << 20, 30
	admin := start(t, map[string]string{
		"tls-port": strconv.Itoa(port), "tls-cert-file": path, "tls-key-file": path, "tls-auth-clients": "no", "timeout": "2",
	}).Dial(t)
	admin.Do("SETRANGE", "big", strconv.Itoa(size), "v")
	conn := tls.Client(enginetest.At(port).Dial(t).Conn, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})
	_, err := conn.Write([]byte("GET big\r\nQUIT\r\n"))
	for i := 0; i < steps && err == nil; i++ {
		time.Sleep(100 * time.Millisecond)
		admin.Do("PING")
		_, err = io.CopyN(io.Discard, conn, size/steps)
	}
	if err != nil {
		t.Fatal(err)
	}
	admin.Expect("+OK", "CONFIG", "SET", "timeout", "0") // QUIT alone must close it
	enginetest.Eventually(t, "the connection to close", func() bool { return admin.Info("connected_clients") == "1" })
}

func TestMaxClientsAndTimeout(t *testing.T) {
	server := start(t, map[string]string{"maxclients": "2"})
	subscriber, idle := server.Dial(t), server.Dial(t)
	subscriber.Do("SUBSCRIBE", "c")
	idle.Do("PING")
	server.Dial(t).ExpectNext("-ERR max number of clients reached")
	idle.Expect("+OK", "CONFIG", "SET", "timeout", "1")
	if reply, err := idle.TryReceive(); err == nil {
		t.Errorf("an idle client got %v", reply)
	}
	server.Dial(t).Expect(":1", "PUBLISH", "c", "still there")
}

func TestHTTPIsDropped(t *testing.T) {
	server := start(t, nil)
	c := server.Dial(t)
	c.SendRaw("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n")
	if reply, err := c.TryReceive(); err == nil {
		t.Errorf("got %v", reply)
	}
	server.Dial(t).Expect(":0", "DBSIZE")
}

func TestStrangerCannotMakeTheServerHoldMuch(t *testing.T) {
	server := start(t, map[string]string{"requirepass": "secret"})
	c := server.Dial(t)
	c.SendRaw(strings.Repeat("x", 20_000))
	if reply, err := c.TryReceive(); err == nil {
		t.Errorf("got %v", reply)
	}
	c = server.Dial(t)
	c.SendRaw("AUTH secret\r\n*2\r\n$4\r\nECHO\r\n$100000\r\n" + strings.Repeat("x", 100_000) + "\r\n")
	c.ExpectNext("+OK")
	c.ExpectNext(`"xxx…"`)
}

type unwoken struct{}

func (unwoken) Wake() {}

// A test has only loopback, so this one tells the engine of a remote client itself.
func TestProtectedMode(t *testing.T) {
	for _, test := range []struct {
		setting, value string
		refused        bool
	}{{"timeout", "0", true}, {"requirepass", "secret", false}, {"protected-mode", "no", false}} {
		_, _, err := start(t, map[string]string{test.setting: test.value}).Engine.Open(unwoken{}, engine.Peer{Remote: true})
		if (err != nil) != test.refused {
			t.Errorf("with %s %s: got %v", test.setting, test.value, err)
		}
	}
}
