package wasm

import (
	"context"

	"github.com/tetratelabs/wazero"

	"github.com/tenon-server/tenon/functions"
)

// Unmetered runs modules as they were built, on wazero's interpreter: the
// reference for what a module computes.
type Unmetered struct{ *Runtime }

func (Unmetered) Compile(ctx context.Context, source functions.Source) (functions.Program, error) {
	engine, err := newEngine(wazero.NewRuntimeConfigInterpreter().WithMemoryLimitPages(maxMemory / pageSize).WithDebugInfoEnabled(false))
	if err != nil {
		return nil, err
	}
	compiled, err := engine.CompileModule(ctx, source.Code)
	if err != nil {
		return nil, err
	}
	return newProgram(&module{engine: engine, compiled: compiled, release: func() {}}, false), nil
}
