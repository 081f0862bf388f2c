package meter_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/tenon-server/tenon/wasm/internal/asm"
	"github.com/tenon-server/tenon/wasm/internal/bytecode"
	"github.com/tenon-server/tenon/wasm/internal/meter"
)

var errStopped = errors.New("stopped")

// machine runs modules, and stops a metered one after a number of polls.
type machine struct {
	wazero.Runtime
	pollsLeft int
}

func newMachine(t testing.TB, config wazero.RuntimeConfig) *machine {
	m := &machine{Runtime: wazero.NewRuntimeWithConfig(t.Context(), config.WithMemoryLimitPages(64))}
	t.Cleanup(func() { m.Close(context.Background()) })
	err := meter.Provide(t.Context(), m, func(context.Context) {
		if m.pollsLeft--; m.pollsLeft < 0 {
			panic(errStopped)
		}
	})
	if err == nil {
		double := func(n uint32) uint32 { return 2 * n }
		_, err = m.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(double).Export("double").Instantiate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// run calls each export whose name starts with "run", and describes all that can
// be seen of it: its results and the memory, or its trap.
func (m *machine) run(binary []byte, argument uint64) (string, error) {
	ctx := context.Background()
	module, err := m.InstantiateWithConfig(ctx, binary, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	if err != nil {
		return "", notStarted{err}
	}
	defer module.Close(ctx)
	var seen strings.Builder
	exports := module.ExportedFunctionDefinitions()
	for _, name := range slices.Sorted(maps.Keys(exports)) {
		_, _, imported := exports[name].Import()
		if !strings.HasPrefix(name, "run") || imported || bytes.Contains(exports[name].ResultTypes(), []byte{0x70}) {
			continue
		}
		results, err := module.ExportedFunction(name).Call(ctx, slices.Repeat([]uint64{argument}, len(exports[name].ParamTypes()))...)
		if err != nil {
			return seen.String(), err
		}
		fmt.Fprint(&seen, results)
	}
	if memory := module.ExportedMemory("memory"); memory != nil {
		contents, _ := memory.Read(0, memory.Size())
		fmt.Fprintf(&seen, " memory %d %x", len(contents), crc32.ChecksumIEEE(contents))
	}
	return seen.String(), nil
}

// notStarted hides the text of its cause, which has the indexes of functions in it.
type notStarted struct{ cause error }

func (notStarted) Error() string   { return "not started" }
func (e notStarted) Unwrap() error { return e.cause }

func outcome(seen string, err error) string {
	if err != nil {
		trap, _, _ := strings.Cut(err.Error(), "\n")
		return seen + " " + trap
	}
	return seen
}

func instrument(t testing.TB, module asm.Module) []byte {
	t.Helper()
	metered, err := meter.Instrument(module.Assemble())
	if err != nil {
		t.Fatal(err)
	}
	return metered.Binary
}

// program returns a module whose function "run" takes an i32.
func program(results, code string, more ...asm.Function) asm.Module {
	return asm.Module{
		Functions: append([]asm.Function{
			{From: "env", Name: "double", Type: "i:i"},
			{Name: "run", Type: "i:" + results, Locals: "ii", Code: code},
			{Name: "triple", Type: "i:i", Code: "local.get 0 i32.const 3 i32.mul"},
		}, more...),
		Pages: 20, Data: "abcdefghijklmnopqrstuvwxyz", Globals: 2, Table: []string{"triple", "double", "run"},
	}
}

// stripes fills the memory with bytes that show where a copy went wrong.
const stripes = `loop local.get 1 local.get 1 i32.const 40503 i32.mul i32.store 0
	local.get 1 i32.const 4 i32.add local.tee 1 i32.const 1300000 i32.lt_u br_if 0 end `

// eachComparison has a digit of local 1 tell each way that a branch went.
func eachComparison() (code string) {
	for op := 0x45; op <= 0x66; op++ { // i32.eqz to f64.ge
		convert := [...]string{"", "0xac", "0xb2", "0xb7"}[count(op >= 0x50)+count(op >= 0x5b)+count(op >= 0x61)]
		operands := "local.get 0 i32.const 2 i32.sub " + convert
		if op != 0x45 && op != 0x50 {
			operands += " i32.const 0 " + convert
		}
		code += fmt.Sprintf(`local.get 1 i32.const 3 i32.mul local.set 1
			block %s 0x%x br_if 0 local.get 1 i32.const 1 i32.add local.set 1 end `, operands, op)
	}
	return code
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// eachLength copies each length up to 200, which is in local 2. Local 1 is an address for
// that length, and the operands of the copy are made from it by code.
func eachLength(code string) string {
	return `i32.const 0 local.set 2 loop local.get 2 i32.const 300 i32.mul local.tee 1 ` + code + ` local.get 2 memory.copy
		local.get 2 i32.const 1 i32.add local.tee 2 i32.const 200 i32.lt_u br_if 0 end `
}

var edgeCases = map[string]asm.Module{
	"counting loop": program("i", `loop local.get 1 local.get 2 i32.add local.set 1
		local.get 2 i32.const 1 i32.add local.tee 2 local.get 0 i32.lt_u br_if 0 end local.get 1`),
	"loop with parameters": program("ii", `i32.const 7 local.get 0 loop=ii:ii local.set 1 i32.const 3 i32.add
		local.get 1 i32.const 2 i32.div_u local.tee 1 local.get 1 br_if 0 end`),
	"return from nested blocks": program("i", `block loop local.get 0 if i32.const 1 i32.const 9 return end end end i32.const 4`),
	"return of several values":  program("iIi", `i32.const 1 i64.const -2 local.get 0 call $triple return`),
	"branch out of the function": program("i", `block i32.const 5 local.get 0 br_if 1 drop end
		block=i i32.const 6 local.get 0 br_table 1 0 1 end i32.const 1 i32.add`),
	"branches on each comparison": program("i", eachComparison()+"local.get 1"),
	"dead code":                   program("i", `local.get 0 return loop br 0 end i32.const 1 call $triple`),
	"if and else":                 program("i", `local.get 0 if=i local.get 0 call $double else i32.const -1 call $triple end`),
	"indirect calls":              program("i", `i32.const 5 local.get 0 i32.const 1 i32.and call_indirect type=i:i 0`),
	"bad table index":             program("i", `i32.const 0 local.get 0 i32.const 3 i32.add call_indirect type=i:i 0`),
	"function references": program("i", `i32.const 1 ref.func $triple table.set 0 i32.const 0 ref.func $double table.set 0
		local.get 0 i32.const 1 call_indirect type=i:i 0 i32.const 0 call_indirect type=i:i 0`),
	"table operations": program("iii", `ref.null i32.const 5 table.grow i32.const 4 ref.func $triple i32.const 2 table.fill
		i32.const 0 i32.const 5 i32.const 3 table.copy table.size i32.const 1 table.get 0 ref.is_null`),
	"globals": program("ii", `local.get 0 global.set 1 global.get 1 call $triple global.set 0 global.get 0 global.get 1`),
	"recursion": program("i", `local.get 0 i32.const 1023 i32.and local.tee 0 i32.eqz if i32.const 0 return end
		local.get 0 i32.const 1 i32.sub call $run local.get 0 i32.add`),
	"many shallow calls": program("i", `loop i32.const 0 call $pair drop local.get 1 i32.const 1 i32.add local.tee 1
		local.get 0 i32.lt_u br_if 0 end local.get 1`,
		asm.Function{Name: "pair", Type: "i:i", Code: "local.get 0 call $triple i32.eqz if i32.const 1 return end i32.const 2"}),
	"copy up":                 program("", stripes+`i32.const 1001 i32.const 2 local.get 0 memory.copy`),
	"copy down":               program("", stripes+`i32.const 3 i32.const 1002 local.get 0 memory.copy`),
	"copy past the end":       program("", `i32.const 1310000 i32.const 0 local.get 0 memory.copy`),
	"copy that wraps":         program("", `i32.const 0 i32.const -16 local.get 0 memory.copy`),
	"copies of each length":   program("", stripes+eachLength("i32.const 3 i32.add local.get 1")+eachLength("local.get 1 i32.const 5 i32.add")),
	"fills of each length":    program("", strings.Replace(eachLength("local.get 2"), "memory.copy", "memory.fill", 1)),
	"empty copy":              program("", `local.get 0 i32.const 2 i32.add local.get 0 i32.add i32.const 9 i32.const 0 memory.copy`),
	"short copy past the end": program("", `i32.const 1310700 local.get 0 i32.add i32.const 0 i32.const 19 memory.copy`),
	"short fill that wraps":   program("", `i32.const -4 i32.const 0 i32.const 40 memory.fill`),
	"short copy":              program("", `i32.const 40 i32.const 2 i32.const 9 memory.copy`),
	"fill":                    program("", `i32.const 7 i32.const 511 local.get 0 memory.fill`),
	"fill past the end":       program("", `i32.const 1310720 i32.const 1 local.get 0 memory.fill`),
	"memory growth":           program("ii", `local.get 0 memory.grow memory.size`),
	"division":                program("i", `i32.const 100 local.get 0 i32.div_u`),
	"unreachable":             program("", `local.get 0 if unreachable end`),
	"padded numbers":          program("i", `0x2080808000 0x1082808000 0x41ffffffff7f i32.add`),
	"typed select":            program("i", `i32.const 1 i32.const 2 local.get 0 0x1c017f`),
	"opcodes in numbers":      program("IF", `i64.const 69123456 0x440310030b0f102324`),
	"vectors": program("i", `0xfd0c03101003030b0b0f0f10232324240c0c local.get 0 0xfd11 0xfdae01
		i32.const 0 0xfd000004 0xfd0d000102031011121304050607100f0b03 0xfd1b03`),
	"start function": func() asm.Module {
		m := program("i", "global.get 0", asm.Function{Name: "start", Type: ":", Code: "i32.const 14 call $triple global.set 0"})
		m.Start = "start"
		return m
	}(),
	"nothing but a function": {Functions: []asm.Function{{Name: "run", Type: "i:i", Code: "local.get 0"}}},
}

func TestMeteredGivesTheSameResults(t *testing.T) {
	m := newMachine(t, wazero.NewRuntimeConfig())
	for name, module := range edgeCases {
		t.Run(name, func(t *testing.T) {
			plain, metered := module.Assemble(), instrument(t, module)
			if _, err := m.CompileModule(t.Context(), plain); err != nil {
				t.Fatal(err)
			}
			for _, argument := range []uint64{0, 1, 2, 720, 262144, 262145, 1_000_003} {
				m.pollsLeft = 1 << 30
				if got, want := outcome(m.run(metered, argument)), outcome(m.run(plain, argument)); got != want {
					t.Errorf("with %d: got %s, want %s", argument, got, want)
				}
			}
		})
	}
}

func TestEveryKindOfWorkPolls(t *testing.T) {
	tree := func(call string) string {
		branch := "local.get 0 i32.const 1 i32.sub " + call
		return "local.get 0 if " + branch + " drop " + branch + " drop end i32.const 0"
	}
	straight := func(code string) asm.Module { return program("", strings.Repeat(code+" ", 100)) }
	m := newMachine(t, wazero.NewRuntimeConfig())
	for name, module := range map[string]asm.Module{
		"empty loop":         program("", "loop br 0 end"),
		"loop by br_table":   program("", "loop local.get 0 br_table 1 0 0 end"),
		"loop from an else":  program("", "loop i32.const 0 if nop else br 1 end end"),
		"outer loop":         program("", "loop loop br 1 end end"),
		"call tree":          program("i", tree("call $run")),
		"indirect call tree": program("i", tree("i32.const 2 call_indirect type=i:i 0")),
		"function reference": program("", "loop ref.func $run drop br 0 end"),
		"long copies":        straight("i32.const 0 i32.const 1 i32.const 1000000 memory.copy"),
		"medium copies":      straight("i32.const 0 i32.const 1 i32.const 200000 memory.copy"),
		"long fills":         straight("i32.const 0 i32.const 1 i32.const 1000000 memory.fill"),
		"table fills":        program("", "ref.null i32.const 500000 table.grow drop"+strings.Repeat(" i32.const 0 ref.null i32.const 500000 table.fill", 100)),
	} {
		m.pollsLeft = 10
		if _, err := m.run(instrument(t, module), 60); !errors.Is(err, errStopped) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestStackIsBounded(t *testing.T) {
	m := newMachine(t, wazero.NewRuntimeConfig())
	m.pollsLeft = 1 << 30
	countDown := instrument(t, program("i", "local.get 0 if=i local.get 0 i32.const 1 i32.sub call $run else i32.const 7 end"))
	if seen, err := m.run(countDown, 100_000); err != nil {
		t.Errorf("100,000 calls deep: %s %v", seen, err)
	}
	_, err := m.run(countDown, 1_000_000)
	if !errors.Is(err, meter.ErrStackOverflow) || !strings.Contains(err.Error(), ".run(") {
		t.Errorf("a million calls deep: %v", err)
	}
}

func TestTablesAreBounded(t *testing.T) {
	m := newMachine(t, wazero.NewRuntimeConfig())
	m.pollsLeft = 1 << 30
	seen, err := m.run(instrument(t, program("i", "ref.null local.get 0 table.grow i32.const -1 i32.eq")), 1<<28)
	if err != nil || !strings.HasPrefix(seen, "[1]") {
		t.Errorf("table.grow did not fail: %s %v", seen, err)
	}
}

func TestTrapsKeepTheirNames(t *testing.T) {
	module := program("", "call $culprit", asm.Function{Name: "culprit", Type: ":", Code: "unreachable"})
	_, err := newMachine(t, wazero.NewRuntimeConfig()).run(instrument(t, module), 0)
	if err == nil || !strings.Contains(err.Error(), ".culprit()\n\t.run(i32)") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	const header = "\x00asm\x01\x00\x00\x00"
	code := func(text string) string { return string(program("", text).Assemble()) }
	for binary, want := range map[string]string{
		code("i32.const 9 global.set 2"): "global 2 does not exist",
		code("call 3"):                   "function 3 does not exist",
		code("ref.func 4 drop"):          "function 4 does not exist",
		code("block br 2 end"):           "label 2 does not exist",
		code("block br_table 1 0 2 end"): "label 2 does not exist",
		code("0x0202 end"):               "block type 2 does not exist",
		code("call_indirect 2 0"):        "type 2 does not exist",
		code("0x1201"):                   "tail calls",
		code("0x0640 end"):               "exception handling",
		code("0xfe0300"):                 "threads",
		code("0xfd8002"):                 "opcode 0xfd 256",
		code("0x28400000"):               "alignment",
		code("end nop"):                  "too many",
		code("block"):                    "ends in the middle",

		string(asm.Module{Functions: []asm.Function{{From: meter.HostModule, Name: "poll", Type: "i:"}}}.Assemble()): "imports",

		"#!lua":                   "does not start",
		"\x00asm\x0d\x00\x01\x00": "component",
		"\x00asm\x02\x00\x00\x00": "version",

		header + "\x01\x05\xff\xff\xff\xff\x0f":         "ends in the middle",
		header + "\x03\x01\x00\x01\x01\x00":             "out of order",
		header + "\x07\x05\x01\x01g\x03\x00":            "global 0 does not exist",
		header + "\x04\x07\x01\x70\x00\xff\xff\xff\x7f": "a table starts with",
		header + "\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x0a\x0a\x01\x08\x01\xff\xff\xff\xff\x0f\x7f\x0b": "more locals",
	} {
		if _, err := meter.Instrument([]byte(binary)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzInstrument checks that whatever the meter accepts can be stopped, and that
// a valid module stays valid and computes the same.
func FuzzInstrument(f *testing.F) {
	for _, module := range edgeCases {
		f.Add(module.Assemble(), uint32(3))
	}
	f.Fuzz(func(t *testing.T, module []byte, argument uint32) {
		metered, err := meter.Instrument(module)
		if err != nil {
			return
		}
		m := newMachine(t, wazero.NewRuntimeConfig())
		m.pollsLeft = 20
		seen, err := m.run(metered.Binary, uint64(argument))
		if errors.Is(err, errStopped) || errors.Is(err, meter.ErrStackOverflow) {
			return
		}
		plain := withoutCustomSections(module)
		_, invalid := m.CompileModule(t.Context(), plain)
		if growsTable := bytes.Contains(plain, []byte{0xfc, 0x0f}); invalid != nil || growsTable {
			return // unmetered, a table could take all the memory there is
		}
		if padsAVectorOpcode(plain) {
			return
		}
		if got, want := outcome(seen, err), outcome(m.run(plain, uint64(argument))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

// padsAVectorOpcode reports whether a module may spell one in more bytes than it needs.
// wazero reads that as two other instructions, so only the meter's respelling runs right.
func padsAVectorOpcode(module []byte) bool {
	for i := 2; i < len(module); i++ {
		if module[i-2] == 0xfd && module[i-1] >= 0x80 && module[i] != 1 {
			return true
		}
	}
	return false
}

// withoutCustomSections spares wazero a damaged name section, which the meter drops.
func withoutCustomSections(module []byte) []byte {
	const header = 8
	out, r := slices.Clone(module[:header]), bytecode.NewReader(module[header:])
	for r.More() {
		if id, contents := r.Byte(), r.Sized(); id != bytecode.SectionCustom {
			out = bytecode.AppendSized(append(out, id), contents)
		}
	}
	return out
}
