package gocode

import (
	"slices"
	"testing"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

// That the rewritten code computes the same is tested by running it, in package wasm.

// optimizer returns one for a real module, and its "producers" section.
func optimizer(t testing.TB) (o *Optimizer, producers []byte) {
	const header, spare = 8, 8
	var types, functions []Function
	var imports int
	for r := bc.NewReader([]byte(wasmtest.Code(t, "examples/runaway/go"))[header:]); r.More(); {
		id, section := r.Byte(), r.Nested()
		if id == bc.SectionCustom && string(section.Sized()) == "producers" {
			producers = section.Data
		}
		for i := range section.U32() {
			switch id {
			case bc.SectionType:
				section.Byte()
				types = append(types, Function{Params: len(section.Sized()), Results: len(section.Sized())})
			case bc.SectionImport:
				_, _, _ = section.Sized(), section.Sized(), section.Byte()
				imports++
				fallthrough
			case bc.SectionFunction:
				functions = append(functions, types[section.U32()])
			case bc.SectionCode:
				functions[imports+int(i)].Body = section.Sized()
			}
		}
	}
	return New(functions, imports, spare), producers
}

func TestTheToolchainIsRecognized(t *testing.T) {
	o, producers := optimizer(t)
	if !Recognizes(producers) {
		t.Skipf("modules of this toolchain run unoptimized until its conventions are checked: %q", producers)
	}
	var unknown []int
	for i := o.imports; i < len(o.functions); i++ {
		if _, ok := o.Optimize(i); !ok {
			unknown = append(unknown, i-o.imports)
		}
	}
	const assembly = 70
	if len(unknown) > assembly {
		t.Errorf("%d of %d functions have an unknown shape: %v", len(unknown), len(o.functions), unknown)
	}
	for start, params := range map[string]int{string(divide): 2, string(equal): 3, string(compare): 3} {
		others := slices.DeleteFunc(slices.Clone(o.functions), func(f Function) bool { return f.is([]byte(start), params) })
		if n := len(o.functions) - len(others); n != 1 {
			t.Errorf("%d functions start with %x", n, start)
		}
	}
	var throws, inlined bool
	for _, c := range o.callees {
		throws, inlined = throws || c.throws, inlined || c.inlined != nil
	}
	if !throws || !inlined {
		t.Errorf("a callee that throws: %v; one that is inlined: %v", throws, inlined)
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
	o, _ := optimizer(f)
	last := len(o.functions) - 1
	for i := o.imports; i < last; i += 40 {
		if body := o.functions[i].Body; len(body) < 1500 {
			f.Add(body)
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		o.functions[last].Body = body
		delete(o.callees, int64(last))
		if out, ok := o.Optimize(last); ok {
			if _, whole := o.decode(out, new(arena)); !whole || len(out) > smallCallee+maxGrowth*len(body) {
				t.Errorf("%x became %x", body, out)
			}
		}
	})
}
