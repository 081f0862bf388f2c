package tenontest

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// startProcess starts a server that lives as long as the test, and returns its
// address.
func startProcess(t testing.TB, settings []string) string {
	t.Helper()
	binary, err := exec.LookPath(cmp.Or(os.Getenv("TENON_BIN"), "tenon"))
	if err != nil {
		t.Fatalf("tenontest needs the server: put tenon on PATH, or set TENON_BIN to it: %v", err)
	}
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "server.log"))
	if err != nil {
		t.Fatalf("tenontest: %v", err)
	}
	t.Cleanup(func() {
		log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the server's log:\n%s", text)
		}
	})

	const attempts = 3 // another process can take the port before the server does
	for range attempts {
		listener := listen(t)
		address := listener.Addr().String()
		listener.Close()
		_, port, _ := net.SplitHostPort(address)
		server := exec.Command(binary, append([]string{"serve", "--native-functions", "--bind", "127.0.0.1",
			"--port", port, "--dir", dir, "--appendonly", "no", "--save", ""}, settings...)...)
		server.Stdout, server.Stderr = log, log
		if launch(t, server, address) {
			return address
		}
	}
	t.Fatalf("tenontest: %s did not start", binary)
	return ""
}

// launch starts a server, and reports whether it came to answer at address.
func launch(t testing.TB, server *exec.Cmd, address string) bool {
	t.Helper()
	if err := server.Start(); err != nil {
		t.Fatalf("tenontest: %v", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // its log says why
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may be gone already
		<-exited
	})

	identity := "process_id:" + strconv.Itoa(server.Process.Pid) + "\r"
	for timeout := time.After(30 * time.Second); ; {
		select {
		case <-exited:
			return false
		case <-timeout:
			return false
		case <-time.After(2 * time.Millisecond):
			if info, _ := roundTrip(address, []string{"INFO", "server"}); strings.Contains(info.String(), identity) {
				return true
			}
		}
	}
}
