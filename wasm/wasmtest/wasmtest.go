// Package wasmtest builds modules and the server for tests, with the commands
// that a user would run. Paths are relative to the root of the repository.
package wasmtest

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

const rustTarget = "wasm32-unknown-unknown"

// Path returns where a path of the repository is.
func Path(path string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", path)
}

// Examples returns the folder of each example library, as "topic/language".
func Examples(t testing.TB) (dirs []string) {
	for _, language := range []string{"lua", "go*", "rust"} {
		found, err := fs.Glob(os.DirFS(Path("examples")), "*/"+language)
		if err != nil || len(found) == 0 {
			t.Fatalf("no examples in %s: %v", language, err)
		}
		dirs = append(dirs, found...)
	}
	return dirs
}

// Run runs a program in dir, with more environment, and returns what it printed.
// A failure ends the test.
func Run(t testing.TB, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(enginetest.Need(t, program), args...)
	cmd.Dir, cmd.Env = Path(dir), append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s, in %s: %v\n%s", cmd, dir, err, output)
	}
	return string(output)
}

// Library returns the file to load for a folder of Lua, Go or Rust, which it
// builds if needed.
func Library(t testing.TB, dir string) string {
	t.Helper()
	if scripts, _ := filepath.Glob(filepath.Join(Path(dir), "*.lua")); len(scripts) > 0 {
		return scripts[0]
	}
	if manifest, err := os.ReadFile(filepath.Join(Path(dir), "Cargo.toml")); err == nil {
		Cargo(t, dir, nil, "build", "--release", "--target", rustTarget)
		_, rest, _ := strings.Cut(string(manifest), `name = "`)
		crate, _, _ := strings.Cut(rest, `"`)
		return filepath.Join(cargoTargetDir(), rustTarget, "release", crate+".wasm")
	}
	module := filepath.Join(t.TempDir(), "module.wasm")
	Run(t, dir, []string{"GOOS=wasip1", "GOARCH=wasm"}, "go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", module)
	return module
}

// Code returns the contents of Library.
func Code(t testing.TB, dir string) string {
	t.Helper()
	code, err := os.ReadFile(Library(t, dir))
	if err != nil {
		t.Fatal(err)
	}
	return string(code)
}

// Cargo is Run for cargo. The test is enginetest.Missing it without the
// WebAssembly target.
func Cargo(t testing.TB, dir string, env []string, args ...string) string {
	t.Helper()
	enginetest.Need(t, "cargo")
	libraries := Run(t, dir, nil, "rustc", "--print", "target-libdir", "--target", rustTarget)
	if _, err := os.Stat(strings.TrimSpace(libraries)); err != nil {
		enginetest.Missing(t, "Rust lacks a target: run rustup target add "+rustTarget)
	}
	return Run(t, dir, append(env, "CARGO_TARGET_DIR="+cargoTargetDir()), "cargo", args...)
}

// cargoTargetDir is shared by all crates, so that the SDK is compiled once.
func cargoTargetDir() string { return cmp.Or(os.Getenv("CARGO_TARGET_DIR"), Path("sdk/rust/target")) }

// Binary builds the server, and returns its path. A short run, such as the race
// detector's, skips the test: the detector would not see into that process.
func Binary(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the server in another process")
	}
	binary := filepath.Join(t.TempDir(), "tenon")
	Run(t, "cmd/tenon", nil, "go", "build", "-buildvcs=false", "-pgo=off", "-o", binary)
	return binary
}

// Serve runs a built server, with more environment.
func Serve(t testing.TB, binary string, env ...string) *enginetest.Server {
	t.Helper()
	port := enginetest.FreePort(t)
	cmd := exec.Command(binary, "serve", "--port", strconv.Itoa(port), "--dir", t.TempDir(), "--appendonly", "no", "--save", "")
	cmd.Env = append(os.Environ(), env...)
	return enginetest.StartProcess(t, cmd, port)
}
