package project

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	rustTarget    = "wasm32-unknown-unknown"
	addRustTarget = "rustup target add " + rustTarget
	installRust   = "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- --target " + rustTarget
)

// Build returns the code that FUNCTION LOAD takes. What a toolchain prints goes
// to progress.
func (p Project) Build(ctx context.Context, progress io.Writer) ([]byte, error) {
	code, _, err := p.build(ctx, progress)
	return code, err
}

// build also returns the file that has the code, if that stays.
func (p Project) build(ctx context.Context, progress io.Writer) (code []byte, file string, err error) {
	switch p.Kind {
	case Go:
		code, err = p.buildGo(ctx, progress)
		return code, "", err
	case Rust:
		if file, err = p.buildRust(ctx, progress); err != nil {
			return nil, "", err
		}
	default:
		file = p.Path
	}
	code, err = os.ReadFile(file)
	return code, file, err
}

// goCommand returns a command of Go's that is set to compile the project.
func (p Project) goCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = p.Path
	cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	return cmd
}

func (p Project) buildGo(ctx context.Context, progress io.Writer) ([]byte, error) {
	dir, err := os.MkdirTemp("", "tenon-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	module := filepath.Join(dir, "library.wasm")
	build := p.goCommand(ctx, "build", "-buildmode=c-shared", "-buildvcs=false", "-o", module, ".")
	if build.Err != nil {
		return nil, fmt.Errorf("%s needs Go, and 'go' is not on PATH\nInstall it from https://go.dev/dl/, or with: %s", p.Path, installGo())
	}
	if err := p.run(build, progress); err != nil {
		return nil, err
	}
	return os.ReadFile(module)
}

func installGo() string {
	if runtime.GOOS == "darwin" {
		return "brew install go"
	}
	return "sudo snap install go --classic"
}

// buildRust returns the path of the module.
func (p Project) buildRust(ctx context.Context, progress io.Writer) (string, error) {
	build := exec.CommandContext(ctx, "cargo", "build", "--release", "--target", rustTarget, "--message-format", "json-render-diagnostics")
	if build.Err != nil {
		return "", fmt.Errorf("%s needs Rust, and 'cargo' is not on PATH\nInstall it with: %s", p.Path, installRust)
	}
	var messages, diagnostics bytes.Buffer
	build.Dir, build.Stdout = p.Path, &messages
	if err := p.run(build, io.MultiWriter(progress, &diagnostics)); err != nil {
		if strings.Contains(diagnostics.String(), "target may not be installed") {
			return "", fmt.Errorf("%s needs Rust's WebAssembly target\nInstall it with: %s", p.Path, addRustTarget)
		}
		return "", err
	}
	switch modules := p.modulesIn(messages.Bytes()); len(modules) {
	case 0:
		return "", fmt.Errorf("%s builds no WebAssembly module\nGive its Cargo.toml a [lib] section with crate-type = [\"cdylib\"]", p.Path)
	case 1:
		return modules[0], nil
	default:
		return "", fmt.Errorf("%s builds %d modules\nName the folder of one crate", p.Path, len(modules))
	}
}

// modulesIn reads where Cargo put the crate's module, which workspaces and its
// configuration can change. Only a folder with no module of its own, such as a
// workspace, stands for the others that were built.
func (p Project) modulesIn(messages []byte) (modules []string) {
	own, _ := os.Stat(filepath.Join(p.Path, "Cargo.toml")) // nil is the same as no file
	for line := range bytes.Lines(messages) {
		var artifact struct {
			Manifest  string `json:"manifest_path"`
			Filenames []string
		}
		_ = json.Unmarshal(line, &artifact) // a macro may print lines of its own
		for _, file := range artifact.Filenames {
			if filepath.Ext(file) != ".wasm" {
				continue
			}
			if manifest, _ := os.Stat(artifact.Manifest); os.SameFile(manifest, own) {
				return []string{file} // a crate's library is built before its programs
			}
			modules = append(modules, file)
		}
	}
	return modules
}

// run runs a toolchain, and shows that it is alive while it is silent.
func (p Project) run(build *exec.Cmd, progress io.Writer) error {
	const heartbeat = 3 * time.Second
	fmt.Fprintf(progress, "Building %s\n", p)
	output := make(chunks)
	build.Stderr, build.WaitDelay = output, time.Second
	build.Cancel = func() error { return build.Process.Signal(os.Interrupt) } // so that it ends its own children
	began, done := time.Now(), make(chan error)
	go func() { done <- build.Run() }()
	for {
		select {
		case chunk := <-output:
			_, _ = progress.Write(chunk)
		case <-time.After(heartbeat):
			fmt.Fprintf(progress, "Still building, after %s\n", time.Since(began).Round(time.Second))
		case err := <-done:
			if _, failed := errors.AsType[*exec.ExitError](err); failed {
				return fmt.Errorf("%s does not build\nFix what %s reports above, and try again", p.Path, build.Args[0])
			}
			if errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and left a daemon such as a build cache
				return nil
			}
			return err
		}
	}
}

// chunks is a Writer that hands its bytes to another goroutine.
type chunks chan []byte

func (c chunks) Write(data []byte) (int, error) {
	c <- bytes.Clone(data)
	return len(data), nil
}
