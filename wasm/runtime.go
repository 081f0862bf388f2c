// Package wasm runs libraries that are compiled to WebAssembly.
//
// A module is metered (see internal/meter), compiled to native code by wazero,
// and kept as a warm instance that serves one call after another. docs/abi.md
// defines what passes between the server and a module.
package wasm

import (
	"bytes"
	"context"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/internal/meter"
)

// Runtime is the functions.Runtime of WebAssembly modules.
type Runtime struct {
	// engine is shared by all libraries, and set up by the first load.
	engine  func() (wazero.Runtime, error)
	disk    *diskCache // nil without one
	modules moduleCache
}

var _ functions.Runtime = (*Runtime)(nil)

// New returns a Runtime.
func New() *Runtime {
	return &Runtime{
		engine:  sync.OnceValues(func() (wazero.Runtime, error) { return newEngine(engineConfig()) }),
		modules: moduleCache{bySHA256: map[checksum]*cached{}},
	}
}

func engineConfig() wazero.RuntimeConfig {
	return wazero.NewRuntimeConfig().
		WithMemoryLimitPages(maxMemory / pageSize).
		WithDebugInfoEnabled(false) // looking up DWARF makes each trap take tenths of a second
}

func newEngine(config wazero.RuntimeConfig) (wazero.Runtime, error) {
	ctx := context.Background()
	engine := wazero.NewRuntimeWithConfig(ctx, config)
	if err := meter.Provide(ctx, engine, func(ctx context.Context) { instanceOf(ctx).poll() }); err != nil {
		return nil, err
	}
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, engine); err != nil {
		return nil, err
	}
	return engine, provideABI(ctx, engine)
}

// Name implements functions.Runtime.
func (*Runtime) Name() string { return "wasm" }

// Recognizes implements functions.Runtime.
func (*Runtime) Recognizes(code []byte) bool { return bytes.HasPrefix(code, []byte(meter.Magic)) }

// Compile implements functions.Runtime.
func (r *Runtime) Compile(ctx context.Context, source functions.Source) (functions.Program, error) {
	m, err := r.modules.open(source.Code, func() (*module, error) { return r.compileCached(ctx, source.Code) })
	if err != nil {
		return nil, err
	}
	return newProgram(m, source.Name != ""), nil
}
