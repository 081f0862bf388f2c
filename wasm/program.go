package wasm

import (
	"context"

	"github.com/tetratelabs/wazero"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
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
	named    bool // by a shebang
}

func newProgram(engine wazero.Runtime, compiled wazero.CompiledModule, moduleSize int, named bool) *program {
	p := &program{engine: engine, compiled: compiled, codeSize: moduleSize * compiledBytesPerByte, named: named}
	p.Spawn = p.instantiate
	return p
}

func (p *program) Start(call *functions.Call) (functions.Manifest, error) {
	manifest, err := p.Library.Start(call)
	if err == nil && manifest.Library == "" && !p.named {
		err = resp.Error("ERR The module does not name its library. In Go, call tenon.Library from init")
	}
	return manifest, err
}

func (p *program) Memory() int { return p.codeSize + p.Library.Memory() }

func (p *program) Close() {
	p.Library.Close()
	_ = p.compiled.Close(context.Background()) // it only drops a reference
}
