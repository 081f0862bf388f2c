// Package wasm runs libraries that are compiled to WebAssembly.
//
// A module is metered (see internal/meter), compiled to native code by wazero,
// and kept as a warm instance that serves one call after another. docs/abi.md
// defines what passes between the server and a module.
package wasm

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/internal/meter"
)

// MaxModuleSize is the size of the largest module that can be loaded.
const MaxModuleSize = 64 << 20

// Runtime is the functions.Runtime of WebAssembly modules.
type Runtime struct {
	// engine is shared by all libraries, and set up by the first load.
	engine func() (wazero.Runtime, error)
}

var _ functions.Runtime = (*Runtime)(nil)

// New returns a Runtime.
func New() *Runtime {
	config := wazero.NewRuntimeConfig().
		WithMemoryLimitPages(maxMemory / pageSize).
		WithDebugInfoEnabled(false) // looking up DWARF makes each trap take tenths of a second
	return &Runtime{engine: sync.OnceValues(func() (wazero.Runtime, error) { return newEngine(config) })}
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
	engine, err := r.engine()
	if err != nil {
		return nil, fmt.Errorf("starting the WebAssembly runtime: %w", err)
	}
	if len(source.Code) > MaxModuleSize {
		return nil, resp.Errorf("ERR The module has %d bytes, and the limit is %d. Build it in release mode, without debug information",
			len(source.Code), MaxModuleSize)
	}
	metered, err := meter.Instrument(source.Code)
	if err != nil {
		return nil, invalidModule(source.Code, err)
	}
	if err := checkLinks(engine, metered); err != nil {
		return nil, err
	}
	compiled, err := compile(ctx, engine, metered.Binary)
	if err != nil {
		return nil, invalidModule(source.Code, err)
	}
	p := newProgram(engine, compiled, len(metered.Binary), source.Name != "")
	if err := checkSignatures(engine, compiled); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// compile uses one goroutine, so that a module that makes the compiler panic
// cannot take the server with it.
func compile(ctx context.Context, engine wazero.Runtime, binary []byte) (_ wazero.CompiledModule, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the compiler failed on it: %v", cause)
		}
	}()
	return engine.CompileModule(ctx, binary)
}
