package wasm

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tetratelabs/wazero"

	"github.com/tenon-server/tenon/functions"
)

// maxCacheBytes bounds the cache. Each deployment of a Go module adds about 10 MB.
const maxCacheBytes = 512 << 20

// diskCache is an engine that keeps its native code in a folder.
type diskCache struct {
	dir    string
	engine func() (wazero.Runtime, error)
}

var _ functions.CachingRuntime = (*Runtime)(nil)

// UseCache implements functions.CachingRuntime. The folder is made by the first load.
func (r *Runtime) UseCache(dir string) {
	r.disk = &diskCache{dir: dir, engine: sync.OnceValues(func() (wazero.Runtime, error) {
		cache, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return nil, err
		}
		return newEngine(engineConfig().WithCompilationCache(cache))
	})}
}

// compileCached uses the disk cache if there is one. A cache that is damaged, or on
// a full disk, only costs time.
func (r *Runtime) compileCached(ctx context.Context, code []byte) (*module, error) {
	compileOn := func(start func() (wazero.Runtime, error)) (*module, error) {
		engine, err := start()
		if err != nil {
			return nil, fmt.Errorf("starting the WebAssembly runtime: %w", err)
		}
		return compile(ctx, engine, code)
	}
	if r.disk == nil {
		return compileOn(r.engine)
	}
	m, err := compileOn(r.disk.engine)
	if err == nil {
		r.disk.trim(maxCacheBytes)
	} else if m, err = compileOn(r.engine); err == nil {
		r.disk.trim(0)
	}
	return m, err
}

// trim removes the oldest files until the rest fit in limit.
func (c *diskCache) trim(limit int64) {
	type file struct {
		path string
		fs.FileInfo
	}
	var files []file
	paths, _ := fs.Glob(os.DirFS(c.dir), "wazero-*/*") // the pattern is well formed
	for _, path := range paths {
		path = filepath.Join(c.dir, path)
		if info, err := os.Stat(path); err == nil {
			files = append(files, file{path, info})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	for _, f := range files {
		if limit -= f.Size(); limit < 0 {
			_ = os.Remove(f.path) // another load may have removed it
		}
	}
}
