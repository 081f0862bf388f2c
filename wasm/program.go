package wasm

import (
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/internal/abi"
)

// program is a library: a compiled module and its instances.
type program struct {
	abi.Library
	module *module
	named  bool // by a shebang
}

func newProgram(m *module, named bool) *program {
	p := &program{module: m, named: named}
	p.Spawn, p.Closed = p.instantiate, m.release
	return p
}

func (p *program) Start(call *functions.Call) (functions.Manifest, error) {
	manifest, err := p.Library.Start(call)
	if err == nil && manifest.Library == "" && !p.named {
		err = resp.Error("ERR The module does not name its library. In Go, call tenon.Library from init")
	}
	manifest.Language = p.module.language
	return manifest, err
}

func (p *program) Memory() int { return p.module.size + p.Library.Memory() }
