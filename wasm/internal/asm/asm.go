// Package asm assembles small WebAssembly modules for tests. It shares no code
// with what it is used to test.
package asm

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Module is a module in parts.
//
// A type is spelled "params:results", with a letter for each value: i and I for
// i32 and i64, f and F for f32 and f64, v for v128 and r for funcref.
//
// Code is words: a mnemonic, a decimal number, "$name" for a function's index,
// "type=ii:i" for a type's index, or "0x" and bytes in hexadecimal. The
// mnemonics block, loop and if include an empty block type, which "block=i" and
// the like replace; those of memory accesses include an alignment, and need an
// offset.
type Module struct {
	// Functions has the imported ones first.
	Functions []Function
	// Pages is the size of a memory, exported as "memory", unless it is 0.
	Pages int
	// Data is at address 0.
	Data string
	// Globals is how many mutable i32s there are.
	Globals int
	// Table lists the functions in a table, unless it is empty.
	Table []string
	// Start names the start function, if there is one.
	Start string
}

// Function is imported if it has a module to come From, and otherwise exported.
type Function struct {
	From, Name, Type string
	// Locals has a letter for each, as a type does.
	Locals, Code string
}

var opcodes = map[string]string{
	"unreachable": "00", "nop": "01", "block": "0240", "loop": "0340", "if": "0440", "else": "05", "end": "0b",
	"br": "0c", "br_if": "0d", "br_table": "0e", "return": "0f", "call": "10", "call_indirect": "11",
	"drop": "1a", "select": "1b", "local.get": "20", "local.set": "21", "local.tee": "22",
	"global.get": "23", "global.set": "24", "table.get": "25", "table.set": "26",
	"i32.load": "2800", "i64.load": "2900", "i32.load8_u": "2d00", "i32.store": "3600", "i64.store": "3700", "i32.store8": "3a00",
	"memory.size": "3f00", "memory.grow": "4000", "i32.const": "41", "i64.const": "42",
	"i32.eqz": "45", "i32.eq": "46", "i32.lt_u": "49", "i32.add": "6a", "i32.sub": "6b", "i32.mul": "6c", "i32.div_u": "6e",
	"i32.and": "71", "i64.add": "7c", "i64.or": "84", "i32.wrap_i64": "a7", "i64.extend_i32_u": "ad",
	"ref.null": "d070", "ref.is_null": "d1", "ref.func": "d2",
	"memory.copy": "fc0a0000", "memory.fill": "fc0b00", "table.copy": "fc0e0000", "table.grow": "fc0f00",
	"table.size": "fc1000", "table.fill": "fc1100",
}

var valueTypes = strings.NewReplacer("i", "\x7f", "I", "\x7e", "f", "\x7d", "F", "\x7c", "v", "\x7b", "r", "\x70")

type assembler struct {
	Module
	types []string
}

// Assemble returns the module in the binary format. It panics on a word that it
// does not know.
func (m Module) Assemble() []byte {
	a := assembler{Module: m}
	var imports, declared, memories, exports, bodies, names, globals, tables, elements, data, types [][]byte
	for i, f := range m.Functions {
		names = append(names, slices.Concat(number(i), sized(f.Name)))
		if f.From != "" {
			imports = append(imports, slices.Concat(sized(f.From), sized(f.Name), []byte{0}, a.typeIndex(f.Type)))
			continue
		}
		var locals [][]byte
		for _, t := range []byte(valueTypes.Replace(f.Locals)) {
			locals = append(locals, []byte{1, t})
		}
		declared = append(declared, a.typeIndex(f.Type))
		exports = append(exports, slices.Concat(sized(f.Name), []byte{0}, number(i)))
		bodies = append(bodies, sized(slices.Concat(vector(locals), a.code(f.Code+" end"))))
	}
	if m.Pages > 0 {
		memories = append(memories, append([]byte{0}, number(m.Pages)...))
		exports = append(exports, append(sized("memory"), 2, 0))
		data = append(data, append(a.code("0 i32.const 0 end"), sized(m.Data)...))
	}
	for range m.Globals {
		globals = append(globals, a.code("0x7f01 i32.const 0 end"))
	}
	if n := strconv.Itoa(len(m.Table)); len(m.Table) > 0 {
		tables = append(tables, a.code("0x7000 "+n))
		elements = append(elements, a.code("0 i32.const 0 end "+n+" $"+strings.Join(m.Table, " $")))
	}
	for _, t := range a.types {
		params, results, _ := strings.Cut(valueTypes.Replace(t), ":")
		types = append(types, slices.Concat([]byte{0x60}, sized(params), sized(results)))
	}

	out := []byte("\x00asm\x01\x00\x00\x00")
	for id, entries := range [][][]byte{1: types, imports, declared, tables, memories, globals, exports, 9: elements, bodies, data} {
		if id == 8 && m.Start != "" {
			out = append(append(out, 8), sized(a.code("$"+m.Start))...)
		} else if len(entries) > 0 {
			out = append(append(out, byte(id)), sized(vector(entries))...)
		}
	}
	return append(append(out, 0), sized(slices.Concat(sized("name"), []byte{1}, sized(vector(names))))...)
}

func (a *assembler) typeIndex(t string) []byte {
	if !slices.Contains(a.types, t) {
		a.types = append(a.types, t)
	}
	return number(slices.Index(a.types, t))
}

func (a *assembler) code(text string) (out []byte) {
	for word := range strings.FieldsSeq(text) {
		out = append(out, a.word(word)...)
	}
	return out
}

func (a *assembler) word(word string) []byte {
	if n, err := strconv.Atoi(word); err == nil {
		return number(n)
	}
	if i := slices.IndexFunc(a.Functions, func(f Function) bool { return "$"+f.Name == word }); i >= 0 {
		return number(i)
	}
	if mnemonic, t, typed := strings.Cut(word, "="); mnemonic == "type" {
		return a.typeIndex(t)
	} else if typed && strings.Contains(t, ":") {
		return append(a.word(mnemonic)[:1], a.typeIndex(t)...)
	} else if typed {
		return append(a.word(mnemonic)[:1], valueTypes.Replace(t)...)
	}
	digits, literal := strings.CutPrefix(word, "0x")
	if !literal {
		digits = opcodes[word]
	}
	bytes, err := hex.DecodeString(digits)
	if err != nil || len(bytes) == 0 {
		panic("asm: unknown word " + word)
	}
	return bytes
}

// number is signed, which reads as unsigned too when it is not negative.
func number(n int) (out []byte) {
	for ; n < -64 || n > 63; n >>= 7 {
		out = append(out, byte(n)|0x80)
	}
	return append(out, byte(n)&0x7f)
}

func sized[T string | []byte](data T) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(data))), data...)
}

func vector(entries [][]byte) []byte {
	return append(number(len(entries)), slices.Concat(entries...)...)
}
