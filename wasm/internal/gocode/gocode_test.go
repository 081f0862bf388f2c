package gocode

import (
	"testing"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

// That the rewritten code computes the same is tested by running it, in package wasm.

// bodies returns the code of each function of a real module, and its "producers" section.
func bodies(t testing.TB) (functions [][]byte, producers []byte) {
	const header = 8
	for r := bc.NewReader([]byte(wasmtest.Code(t, "examples/runaway/go"))[header:]); r.More(); {
		switch id, section := r.Byte(), r.Nested(); {
		case id == bc.SectionCustom && string(section.Sized()) == "producers":
			producers = section.Data
		case id == bc.SectionCode:
			for range section.Count() {
				body := section.Nested()
				for range body.Count() {
					body.U32()
					body.ValueType()
				}
				functions = append(functions, body.Data)
			}
		}
	}
	return functions, producers
}

func TestTheToolchainIsRecognized(t *testing.T) {
	functions, producers := bodies(t)
	if !Recognizes(producers) {
		t.Skipf("modules of this toolchain run unoptimized until its conventions are checked: %q", producers)
	}
	unknown := 0
	for _, body := range functions {
		code, _ := decode(body)
		hasTable := false
		for _, in := range code {
			hasTable = hasTable || in.op == bc.OpBrTable
		}
		if hasTable && (!code.startsWith(loadSP...) || parseFunction(code) == nil) {
			unknown++
		}
	}
	if unknown > len(functions)/100 {
		t.Errorf("%d of %d functions have an unknown shape", unknown, len(functions))
	}
}

func TestOtherProducersAreNot(t *testing.T) {
	for _, producers := range []string{"", "\x0eGo cmd/compile\x08go1.99.0", "\x06TinyGo\x08go1.26.0", "\x05rustc"} {
		if Recognizes([]byte(producers)) {
			t.Errorf("%q is recognized", producers)
		}
	}
}

// FuzzOptimize checks that any body is left alone, or rewritten into whole
// instructions of a proportionate size.
func FuzzOptimize(f *testing.F) {
	functions, _ := bodies(f)
	for i := 0; i < len(functions); i += 40 {
		if len(functions[i]) < 1500 {
			f.Add(functions[i])
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if out, ok := Optimize(body, 40); ok {
			if _, whole := decode(out); !whole || len(out) > 100+40*len(body) {
				t.Errorf("%x became %x", body, out)
			}
		}
	})
}
