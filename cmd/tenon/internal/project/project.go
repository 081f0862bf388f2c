// Package project finds a library's source on disk, builds it and watches it.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is what a library's source is.
type Kind string

// The kinds of source. Go and Rust are folders, and the others files.
const (
	Lua    Kind = "Lua"
	Module Kind = "WebAssembly"
	Go     Kind = "Go"
	Rust   Kind = "Rust"
)

// Project is the source of one library.
type Project struct {
	Kind Kind
	Path string
}

const accepted = "a .lua file, a .wasm file, or a folder with a Lua, Go or Rust project"

// Find returns the project that a user means by path.
func Find(path string) (Project, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Project{}, fmt.Errorf("%s does not exist\nName %s. 'tenon new' starts one", path, accepted)
	case err != nil:
		return Project{}, err
	case info.IsDir():
		return findInFolder(path)
	}
	switch kind := kindOf(info.Name()); kind {
	case Lua, Module:
		return Project{kind, path}, nil
	case Go, Rust:
		return Project{}, fmt.Errorf("%s is only a part of a %s project\nName the project's folder", path, kind)
	}
	return Project{}, fmt.Errorf("%s is not a library\nName %s", path, accepted)
}

// kindOf returns the kind of project that a file belongs to, if any.
func kindOf(name string) Kind {
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case hidden(name):
		return ""
	case extension == ".lua":
		return Lua
	case extension == ".wasm":
		return Module
	case extension == ".go" || name == "go.mod":
		return Go
	case extension == ".rs" || name == "Cargo.toml":
		return Rust
	}
	return ""
}

func findInFolder(dir string) (Project, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return Project{}, err
	}
	found := projectsAmong(dir, entries)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return Project{}, fmt.Errorf("%s holds more than one library: %s\nName one file, or give each project a folder of its own", dir, list(found))
	}
	for _, entry := range entries {
		sub := filepath.Join(dir, entry.Name())
		inside, _ := os.ReadDir(sub) // only for a hint
		found = append(found, projectsAmong(sub, inside)...)
	}
	if len(found) > 0 {
		return Project{}, fmt.Errorf("%s is not a project\nName one of those inside it: %s", dir, list(found))
	}
	return Project{}, fmt.Errorf("%s has no Cargo.toml, .go file or .lua file\nName %s. 'tenon new' starts one", dir, accepted)
}

// projectsAmong returns the projects that a folder's entries make. Lua files
// beside Go or Rust are taken for that project's test data.
func projectsAmong(dir string, entries []fs.DirEntry) []Project {
	var compiled, scripts []Project
	for _, entry := range entries {
		switch kind := kindOf(entry.Name()); {
		case entry.IsDir():
		case kind == Lua:
			scripts = append(scripts, Project{kind, filepath.Join(dir, entry.Name())})
		case (kind == Go || entry.Name() == "Cargo.toml") && !slices.Contains(compiled, Project{kind, dir}):
			compiled = append(compiled, Project{kind, dir})
		}
	}
	if len(compiled) > 0 {
		return compiled
	}
	return scripts
}

func list(projects []Project) string {
	const shown = 8
	var names []string
	for _, p := range projects[:min(len(projects), shown)] {
		names = append(names, p.String())
	}
	if len(projects) > shown {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

func (p Project) String() string { return fmt.Sprintf("%s (%s)", p.Path, p.Kind) }

// Compiled reports whether the project needs a toolchain.
func (p Project) Compiled() bool { return p.Kind == Go || p.Kind == Rust }

// Explain puts a refusal to load the project's code in terms of its files.
func (p Project) Explain(refusal error) error {
	text := strings.TrimPrefix(refusal.Error(), "ERR ")
	switch aboutHeader := strings.HasSuffix(text, " library metadata"); {
	case aboutHeader && p.Kind == Lua:
		text += "\nThe file's first line must be '#!lua name=<library>', ended by LF or CRLF"
	case aboutHeader:
		text = "this is not a WebAssembly module\nName the project's folder, and Tenon builds one"
	case p.Kind == Lua && strings.Contains(text, "user_function:"):
		text = strings.ReplaceAll(text, "user_function:", p.Path+":") + "\nFix that line, and try again"
	case p.Kind == Lua && text == "No functions registered":
		text += "\nCall redis.register_function('name', callback) at the top level of the file"
	}
	return fmt.Errorf("%s does not load: %s", p.Path, text)
}
