package project

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fsnotify/fsnotify"
)

// inFolderWith moves the test to a new folder that has the given files.
func inFolderWith(t *testing.T, files string) {
	t.Chdir(t.TempDir())
	for file := range strings.FieldsSeq(files) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFind(t *testing.T) {
	for _, test := range []struct{ files, path, want string }{
		{"A.LUA", "A.LUA", "A.LUA (Lua)"},
		{"a.Wasm", "a.Wasm", "a.Wasm (WebAssembly)"},
		{"p/a.lua p/._a.lua p/a.lua~ p/README.md p/b.lua/x", "p/", "p/a.lua (Lua)"},
		{"go.mod main.go data.lua a.wasm", ".", ". (Go)"},
		{"p/Cargo.toml p/build.rs", "p", "p (Rust)"},
		{"a.lua b.lua", ".", ". holds more than one library: a.lua (Lua), b.lua (Lua)\n"},
		{"Cargo.toml main.go", ".", ". holds more than one library: . (Rust), . (Go)\n"},
		{"go/main.go lua/a.lua", ".", ". is not a project\nName one of those inside it: go (Go), lua/a.lua (Lua)"},
		{"main.go", "main.go", "main.go is only a part of a Go project\n"},
		{"a.txt", "a.txt", "a.txt is not a library\n"},
		{"a.txt", ".", ". has no Cargo.toml, .go file or .lua file\n"},
	} {
		inFolderWith(t, test.files)
		found, err := Find(test.path)
		got := found.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s among %s: got %q, want %q", test.path, test.files, got, test.want)
		}
	}
}

func TestOnlySourceStartsABuild(t *testing.T) {
	const files = "main.go go.mod sub/a.go .git/a.go .#main.go main.go~ a.wasm out.log Cargo.toml Cargo.lock src/lib.rs target/a.rs out/CACHEDIR.TAG out/a.rs a.lua b.lua"
	for project, want := range map[Project]string{
		{Go, "."}:      "main.go go.mod sub/a.go",
		{Rust, "."}:    "Cargo.toml src/lib.rs",
		{Lua, "a.lua"}: "a.lua",
	} {
		inFolderWith(t, files)
		w, err := project.newWatcher()
		if err != nil {
			t.Fatal(err)
		}
		here, _ := os.Getwd()
		here, _ = filepath.EvalSymlinks(here)
		var noticed []string
		for file := range strings.FieldsSeq(files) {
			if path := filepath.Join(here, file); slices.Contains(w.WatchList(), filepath.Dir(path)) && w.notice(fsnotify.Event{Name: path, Op: fsnotify.Write}) {
				noticed = append(noticed, file)
			}
		}
		w.Close()
		if got := strings.Join(noticed, " "); got != want {
			t.Errorf("%s notices %s, want %s", project, got, want)
		}
	}
}

func TestWhatGoReads(t *testing.T) {
	inFolderWith(t, "app/a.txt app/a.log app/web/deep/a.html app/dots/.rules shared/words.csv")
	for name, text := range map[string]string{
		"app/go.mod":    "module app\ngo 1.26\nrequire shared v0.0.0\nreplace shared => ../shared\n",
		"app/main.go":   "package main\nimport (\"embed\"; _ \"shared\")\n//go:embed *.txt web all:dots\nvar files embed.FS\nfunc broken( {",
		"shared/go.mod": "module shared\ngo 1.26\n",
		"shared/a.go":   "package shared\nimport _ \"embed\"\n//go:embed words.csv absent.csv\nvar words string\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	in := Project{Go, "app"}.goInputs(t.Context())
	for file, want := range map[string]bool{
		"app/a.txt": true, "app/new.txt": true, "app/web/deep/new.css": true, "app/dots/.rules": true,
		"shared/a.go": true, "shared/go.mod": true, "shared/words.csv": true, "shared/absent.csv": true,
		"app/a.log": false, "app/other/a.txt": false, "app/web/.a.html.swp": false, "shared/a.txt": false,
	} {
		if path, _ := filepath.Abs(file); in.has(path) != want {
			t.Errorf("%s: want %t, with %v", file, want, in)
		}
	}
}

func TestWhatRustReads(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my crate")
	module := filepath.Join(dir, "target", rustTarget, "release", "a")
	rule := strings.ReplaceAll("DIR/target/a.wasm: DIR/src/../word\\ list.txt DIR/target/out/generated.rs DIR/src/lib.rs\n", "DIR", strings.ReplaceAll(dir, " ", `\ `))
	if err := errors.Join(os.MkdirAll(filepath.Dir(module), 0o755), os.WriteFile(module+".d", []byte(rule), 0o644)); err != nil {
		t.Fatal(err)
	}
	if got := rustInputs(module + ".wasm").paths; !slices.Equal(got, []string{dir + "/word list.txt", dir + "/src/lib.rs"}) {
		t.Errorf("got %q", got)
	}
}
