package transport_test

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// The server is in this process, so the test can ask about the socket that CLIENT INFO names.
func TestKeepAlive(t *testing.T) {
	path, certificate := enginetest.NewCertificate(t)
	roots, tlsPort := x509.NewCertPool(), enginetest.FreePort(t)
	roots.AddCert(certificate.Leaf)
	server := start(t, map[string]string{
		"tls-port": strconv.Itoa(tlsPort), "tls-cert-file": path, "tls-key-file": path, "tls-auth-clients": "no",
	})
	for _, seconds := range []int{77, 0} {
		server.Dial(t).Expect("+OK", "CONFIG", "SET", "tcp-keepalive", strconv.Itoa(seconds))
		for _, options := range []*redis.Options{{Addr: server.Addr}, {Addr: enginetest.At(tlsPort).Addr, TLSConfig: &tls.Config{RootCAs: roots}}} {
			client := redis.NewClient(options)
			info, err := client.Do(t.Context(), "CLIENT", "INFO").Text()
			if err != nil {
				t.Fatal(err)
			}
			fd, _ := strconv.Atoi(regexp.MustCompile(`fd=(\S*)`).FindStringSubmatch(info)[1])
			on, err := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_KEEPALIVE)
			idle, _ := syscall.GetsockoptInt(fd, syscall.IPPROTO_TCP, syscall.TCP_KEEPIDLE)
			if err != nil || on*idle != seconds {
				t.Errorf("tcp-keepalive %d: descriptor %d has %d and %d s: %v", seconds, fd, on, idle, err)
			}
			client.Close()
		}
	}
}

// Linux lets a client reach loopback from the machine's other addresses, so the server
// need not listen on them.
func TestProtectedModeGoesByAddress(t *testing.T) {
	addrs, _ := net.InterfaceAddrs()
	var dialer net.Dialer
	for _, addr := range addrs {
		if own, ok := addr.(*net.IPNet); ok && own.IP.To4() != nil && !own.IP.IsLoopback() {
			dialer.LocalAddr = &net.TCPAddr{IP: own.IP}
		}
	}
	if dialer.LocalAddr == nil {
		t.Skip("the machine has only loopback")
	}
	server := start(t, nil)
	admin := server.Dial(t)
	for _, test := range []struct{ command, want string }{
		{"PING", "-DENIED"},
		{"CONFIG SET requirepass secret", "-NOAUTH"},
		{"ACL SETUSER default nopass", "-DENIED"},
		{"CONFIG SET protected-mode no", "+PONG\r\n"},
	} {
		admin.Expect("+…", enginetest.Words(t, test.command)...)
		conn, err := dialer.Dial("tcp", server.Addr)
		if err != nil {
			t.Skip(err)
		}
		reply := make([]byte, len(test.want))
		if _, err = conn.Write([]byte("PING\r\n")); err == nil {
			_, err = conn.Read(reply)
		}
		if conn.Close(); err != nil || string(reply) != test.want {
			t.Errorf("after %s: got %q, %v", test.command, reply, err)
		}
	}
}
