package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// builder compiles parts of a checkout into a temporary folder.
type builder struct{ source, dir string }

// tenon builds the server, and returns its path.
func (b builder) tenon(ctx context.Context) (string, error) {
	path := filepath.Join(b.dir, "tenon")
	return path, b.run(exec.CommandContext(ctx, "go", "build", "-trimpath", "-o", path), "cmd/tenon")
}

// library builds an example, whose folder is <topic>/<language>, and returns its module.
func (b builder) library(ctx context.Context, folder string) ([]byte, error) {
	const rustTarget = "wasm32-unknown-unknown"
	path := filepath.Join(b.dir, "library.wasm")
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-o", path)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if topic, language := filepath.Split(folder); language == "rust" {
		path = filepath.Join(b.dir, rustTarget, "release", filepath.Base(topic)+".wasm")
		cmd = exec.CommandContext(ctx, "cargo", "build", "--quiet", "--release", "--target", rustTarget, "--target-dir", b.dir)
	}
	if err := b.run(cmd, folder); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (b builder) run(cmd *exec.Cmd, folder string) error {
	cmd.Dir = filepath.Join(b.source, folder)
	if _, err := os.Stat(cmd.Dir); err != nil {
		return fmt.Errorf("--source must be a checkout of Tenon: %w", err)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w %s", folder, err, strings.TrimSpace(string(output)))
	}
	return nil
}
