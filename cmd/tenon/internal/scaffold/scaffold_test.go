package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNothingIsWrittenBesideAFileThatIsInTheWay(t *testing.T) {
	for _, name := range []string{"main.go", sdkFolder} {
		t.Chdir(t.TempDir())
		mine := filepath.Join("visits", name)
		if err := writeNew(mine, []byte("mine")); err != nil {
			t.Fatal(err)
		}
		err := Create("visits", "go")
		text, _ := os.ReadFile(mine)
		if entries, _ := os.ReadDir("visits"); err == nil || string(text) != "mine" || len(entries) != 1 {
			t.Errorf("with %s: got %v, and the folder has %v", name, err, entries)
		}
	}
}

func TestOnlyPlainNamesAreTaken(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a b", `a"`, "a\n", "{{.}}", "1st", "-a", "café", "a.b", "tenon", strings.Repeat("a", 65)} {
		if err := Create(name, "rust"); err == nil {
			t.Errorf("%q is taken", name)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("it wrote %v", entries)
	}
	if err := Create("any folder/Rate-limit_2", "lua"); err != nil {
		t.Fatal(err)
	}
	if code, err := os.ReadFile("any folder/Rate-limit_2/Rate_limit_2.lua"); !strings.HasPrefix(string(code), "#!lua name=Rate_limit_2\n") {
		t.Errorf("got %q, %v", code, err)
	}
}
