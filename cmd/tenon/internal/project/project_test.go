package project

import (
	"errors"
	"os"
	"path/filepath"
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
	const files = "main.go go.mod sub/a.go .git/a.go .#main.go main.go~ a.wasm out.log Cargo.toml Cargo.lock src/lib.rs target/a.rs a.lua b.lua"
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
		watched := " " + strings.Join(w.WatchList(), " ") + " "
		var noticed []string
		for file := range strings.FieldsSeq(files) {
			if strings.Contains(watched, " "+filepath.Dir(file)+" ") && w.notice(fsnotify.Event{Name: "./" + file, Op: fsnotify.Write}) {
				noticed = append(noticed, file)
			}
		}
		w.Close()
		if got := strings.Join(noticed, " "); got != want {
			t.Errorf("%s notices %s, want %s", project, got, want)
		}
	}
}
