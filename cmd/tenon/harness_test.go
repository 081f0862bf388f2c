package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// binaryDir holds the program that these tests run.
var binaryDir string

func TestMain(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "tenon-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDir)
	m.Run()
}

var buildBinary = sync.OnceValue(func() error {
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-pgo=off", "-o", binaryDir).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
})

// user has an empty folder outside the checkout, tenon on PATH and no network.
// TENON_URL names a port of the user's own, so no command reaches another server.
type user struct {
	*testing.T
	dir    string
	env    []string
	server *enginetest.Server
}

func newUser(t *testing.T) *user {
	if testing.Short() {
		t.Skip("runs tenon in another process")
	}
	if err := buildBinary(); err != nil {
		t.Fatal(err)
	}
	server := enginetest.At(enginetest.FreePort(t))
	return &user{T: t, dir: t.TempDir(), server: server, env: append(os.Environ(),
		"PATH="+binaryDir+":"+os.Getenv("PATH"), "TENON_URL=redis://"+server.Addr,
		"TENON_PASSWORD=", "REDISCLI_AUTH=", "TENON_SENTINEL_PASSWORD=", "TENON_CACERT=", "TENON_CERT=", "TENON_KEY=",
		"TENON_BIN=", "TENON_MODULE=", "GOPROXY=off", "CARGO_NET_OFFLINE=true")}
}

func (u *user) port() string { return strconv.Itoa(u.server.Port) }

// serve starts the user's server.
func (u *user) serve(flags string) *process {
	u.Helper()
	p := u.start("exec tenon serve --port " + u.port() + " " + flags)
	p.await("ready to accept connections")
	return p
}

func (u *user) write(name, text string) {
	u.Helper()
	path := filepath.Join(u.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		u.Fatal(err)
	}
}

func (u *user) read(name string) string {
	u.Helper()
	text, err := os.ReadFile(filepath.Join(u.dir, name))
	if err != nil {
		u.Fatal(err)
	}
	return string(text)
}

// edit replaces a piece of a file.
func (u *user) edit(name, old, replacement string) {
	u.Helper()
	text := u.read(name)
	if !strings.Contains(text, old) {
		u.Fatalf("%s has no %q", name, old)
	}
	u.write(name, strings.Replace(text, old, replacement, 1))
}

// expect runs a command that must succeed, and checks its standard output against
// a pattern, as enginetest.Matches does.
func (u *user) expect(command, want string) {
	u.Helper()
	p := u.start(command)
	if status := p.wait(); status != 0 || !enginetest.Matches(want, strings.TrimSpace(p.stdout.String())) {
		u.Fatalf("%s: status %d\n got: %s%s\nwant: %s", command, status, &p.stdout, &p.stderr, want)
	}
}

// expectError runs a command that must fail, and checks its standard error. Every
// password in these tests has "secret" in it, which must never be shown.
func (u *user) expectError(command, want string) {
	u.Helper()
	p := u.start(command)
	if status := p.wait(); status != 1 || !enginetest.Matches(want, strings.TrimSpace(p.stderr.String())) {
		u.Errorf("%s: status %d\n got: %s\nwant: %s", command, status, &p.stderr, want)
	}
	if output := p.stdout.String() + p.stderr.String(); strings.Contains(output, "secret") {
		u.Errorf("%s shows a password: %s", command, output)
	}
}

// process is a shell command. One that starts with exec gets the signals.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

func (u *user) start(command string) *process {
	u.Helper()
	p := &process{t: u.T, cmd: exec.Command("sh", "-c", command), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = u.dir, u.env, &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		u.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	u.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
	})
	return p
}

// wait returns the exit status.
func (p *process) wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// await waits until the process has printed what a pattern stands for.
func (p *process) await(pattern string) {
	p.t.Helper()
	printed := func() bool {
		return enginetest.Matches("…"+pattern+"…", p.stdout.String()) || enginetest.Matches("…"+pattern+"…", p.stderr.String())
	}
	enginetest.Eventually(p.t, pattern, func() bool {
		select {
		case <-p.exited:
			return true
		default:
			return printed()
		}
	})
	if !printed() {
		p.t.Fatalf("%s ended without printing %q:\n%s%s", p.cmd, pattern, &p.stdout, &p.stderr)
	}
}

// output can be read while a process writes it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}
