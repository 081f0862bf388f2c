package project

import (
	"context"
	"errors"
	"fmt"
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

// Watch calls changed once, and again whenever the project's source is saved,
// until ctx ends. A save during changed is not lost.
func (p Project) Watch(ctx context.Context, changed func()) error {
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
			changed()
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
	project Project // with links resolved
}

func (p Project) newWatcher() (w watcher, err error) {
	if p.Path, err = filepath.EvalSymlinks(p.Path); err != nil {
		return w, err
	}
	w.project = p
	if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
		return w, err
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

func (w watcher) addTree(root string) error {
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

// ignores reports whether a folder is hidden, or is where Cargo builds.
func (w watcher) ignores(dir string) bool {
	name := filepath.Base(dir)
	return dir != w.project.Path && (strings.HasPrefix(name, ".") || w.project.Kind == Rust && name == "target")
}

// notice reports whether an event changes the source. Other files do not count,
// or a build's own output would start the next.
func (w watcher) notice(event fsnotify.Event) bool {
	path := filepath.Clean(event.Name)
	switch {
	case event.Op == fsnotify.Chmod:
		return false
	case !w.project.Compiled():
		return path == w.project.Path
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return !w.ignores(path) && w.addTree(path) == nil
	}
	return kindOf(filepath.Base(path)) == w.project.Kind
}
