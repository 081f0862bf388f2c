package project

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle is how long files must rest before they count as saved. An editor
// writes one in several steps.
const settle = 100 * time.Millisecond

// Watch builds the project once, and again whenever its source is saved, until
// ctx ends. built gets each result. A save in the meantime is not lost.
func (p Project) Watch(ctx context.Context, progress io.Writer, built func(code []byte, err error)) error {
	w, err := p.newWatcher()
	if err != nil {
		return fmt.Errorf("watching %s: %w", p.Path, err)
	}
	defer w.Close()
	due := time.NewTimer(0)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-due.C:
			code, file, err := p.build(ctx, progress)
			w.learnInputs(ctx, file, err != nil)
			built(code, err)
		case event := <-w.Events:
			if w.notice(event) {
				due.Reset(settle)
			}
		case err := <-w.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return fmt.Errorf("watching %s: %w", p.Path, err)
			}
			due.Reset(settle)
		}
	}
}

// watcher watches folders, never files: many editors save by replacing the file.
type watcher struct {
	*fsnotify.Watcher
	project Project // absolute, and with links resolved, as toolchains report paths
	inputs  inputs
	// unsure is set while a failed build may be missing a file that inputs lacks.
	unsure bool
}

func (p Project) newWatcher() (w *watcher, err error) {
	if p.Path, err = filepath.Abs(p.Path); err != nil {
		return nil, err
	}
	if p.Path, err = filepath.EvalSymlinks(p.Path); err != nil {
		return nil, err
	}
	w = &watcher{project: p}
	if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
		return nil, err
	}
	if p.Compiled() {
		err = w.addTree(p.Path)
	} else {
		err = w.Add(filepath.Dir(p.Path))
	}
	if err != nil {
		w.Close()
	}
	return w, err
}

// learnInputs watches whatever else the latest build read.
func (w *watcher) learnInputs(ctx context.Context, module string, failed bool) {
	switch w.project.Kind {
	case Go:
		w.inputs = w.project.goInputs(ctx)
	case Rust:
		if w.unsure = failed; !failed { // Cargo tells only after a success
			w.inputs = rustInputs(module)
		}
	}
	for _, path := range w.inputs.paths {
		_, _ = w.Add(filepath.Dir(path)), w.addTree(path) // a build reports one that is gone
	}
}

func (w *watcher) addTree(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case w.ignores(path):
			return fs.SkipDir
		}
		return w.Add(path)
	})
}

// ignores reports whether a folder is hidden, or is where Cargo builds, which it
// marks as a cache whatever its name.
func (w *watcher) ignores(dir string) bool {
	_, untagged := os.Stat(filepath.Join(dir, "CACHEDIR.TAG"))
	return dir != w.project.Path && (hidden(dir) || untagged == nil || w.project.Kind == Rust && filepath.Base(dir) == "target")
}

// hidden is true of such files as an editor's lock, and macOS's "._" companions.
func hidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// notice reports whether an event changes what is built. Other files do not count,
// or a build's own output, or a server's, would start the next.
func (w *watcher) notice(event fsnotify.Event) bool {
	path := filepath.Clean(event.Name)
	switch {
	case event.Op == fsnotify.Chmod:
		return false
	case !w.project.Compiled():
		return path == w.project.Path
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return !w.ignores(path) && w.addTree(path) == nil
	}
	added := err == nil && event.Has(fsnotify.Create) && !hidden(path)
	return kindOf(filepath.Base(path)) == w.project.Kind || w.inputs.has(path) || w.unsure && added
}
