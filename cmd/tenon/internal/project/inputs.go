package project

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inputs is what a toolchain says that a build reads: the files that the source
// embeds, and the source of local dependencies. All its paths are absolute.
type inputs struct {
	// paths are files, or folders with all that is below them.
	paths []string
	// embeds match the files that Go would embed if they were added.
	embeds []embed
}

// embed is a go:embed pattern, which is relative to its package's folder.
type embed struct{ dir, pattern string }

// has reports whether a build would read the file at path.
func (in inputs) has(path string) bool {
	if slices.Contains(in.paths, path) {
		return true
	}
	for ; !hidden(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		if slices.Contains(in.paths, path) || slices.ContainsFunc(in.embeds, func(e embed) bool { return e.matches(path) }) {
			return true
		}
	}
	return false
}

func (e embed) matches(path string) bool {
	name, below := strings.CutPrefix(path, e.dir+"/")
	matched, _ := filepath.Match(e.pattern, name) // the build reports a bad pattern
	return below && matched
}

// goInputs asks go list, which answers even if the source does not compile.
func (p Project) goInputs(ctx context.Context) (in inputs) {
	listing, _ := p.goCommand(ctx, "list", "-e", "-deps", "-buildvcs=false", "-json=Dir,GoFiles,EmbedFiles,EmbedPatterns,Module").Output()
	for packages := json.NewDecoder(bytes.NewReader(listing)); ; {
		var pkg struct {
			Dir                                string
			GoFiles, EmbedFiles, EmbedPatterns []string
			Module                             *goModule
		}
		if packages.Decode(&pkg) != nil {
			return in
		}
		if !pkg.Module.isLocal() {
			continue
		}
		in.paths = append(in.paths, pkg.Module.GoMod)
		for _, name := range slices.Concat(pkg.GoFiles, pkg.EmbedFiles) {
			in.paths = append(in.paths, filepath.Join(pkg.Dir, name))
		}
		for _, pattern := range pkg.EmbedPatterns {
			in.embeds = append(in.embeds, embed{pkg.Dir, strings.TrimPrefix(pattern, "all:")})
		}
	}
}

type goModule struct {
	GoMod, Version string
	Replace        *goModule
}

// isLocal reports whether a module is in a folder of the user's. The standard
// library has no module, and what is downloaded has a version.
func (m *goModule) isLocal() bool { return m != nil && (m.Version == "" || m.Replace.isLocal()) }

// rustInputs reads the Makefile rule that Cargo writes beside a module.
func rustInputs(module string) (in inputs) {
	rule, _ := os.ReadFile(strings.TrimSuffix(module, ".wasm") + ".d") // without it, the source is still watched
	targetDir := filepath.Join(module, "..", "..", "..")               // above TARGET/release
	const space = "\x00"                                               // stands for one in a name
	for word := range strings.FieldsSeq(strings.ReplaceAll(string(rule), `\ `, space)) {
		// What a build script generates there would start the next build.
		if path := filepath.Clean(strings.ReplaceAll(word, space, " ")); filepath.IsAbs(path) && !strings.HasPrefix(path, targetDir+"/") {
			in.paths = append(in.paths, path)
		}
	}
	return in
}
