package wasm

import (
	"context"

	"github.com/tetratelabs/wazero"

	"github.com/tenon-server/tenon/wasm/internal/abi"
)

// compiledBytesPerByte estimates the native code and tables that a byte of a
// module becomes, which wazero does not report.
const compiledBytesPerByte = 5

// program is a compiled module and its instances.
type program struct {
	abi.Library
	engine   wazero.Runtime
	compiled wazero.CompiledModule
	codeSize int
}

func newProgram(engine wazero.Runtime, compiled wazero.CompiledModule, moduleSize int) *program {
	p := &program{engine: engine, compiled: compiled, codeSize: moduleSize * compiledBytesPerByte}
	p.Spawn = p.instantiate
	return p
}

func (p *program) Memory() int { return p.codeSize + p.Library.Memory() }

func (p *program) Close() {
	p.Library.Close()
	_ = p.compiled.Close(context.Background()) // it only drops a reference
}
