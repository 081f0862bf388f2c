package gocode

import (
	"bytes"
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// Some of Go's assembly is known by how it starts.
var (
	// divide is runtime.wasmDiv: a division, but for one pair of operands.
	divide = bc.AppendSigned([]byte{0, bc.OpLocalGet, 0, bc.OpI64Const}, -1<<63)
	// equal is memeqbody(a, b, length i64), and compare is memcmp(a, b, length i32). All
	// comparisons of strings end in them, and they go a byte at a time.
	equal   = []byte{0, bc.OpLocalGet, 0, bc.OpLocalGet, 1, bc.OpI64Eq, bc.OpIf, bc.TypeEmpty, bc.OpI64Const, 1, bc.OpReturn}
	compare = []byte{
		1, 2, bc.TypeI32, bc.OpLocalGet, 2, bc.OpIf, bc.TypeI32, bc.OpLoop, bc.TypeEmpty, bc.OpLocalGet, 0, bc.OpI32Load8S,
	}
)

func (f Function) is(start []byte, params int) bool {
	return f.Params == params && bytes.HasPrefix(f.Body, start)
}

// The parameters of equal and compare.
const (
	localA = iota
	localB
	localLength
)

// byWords returns code that does what f does by words, and reports false unless f is
// one of those two.
func (f Function) byWords(code sequence) (_ sequence, ok bool) {
	get := func(local int) instruction { return with(bc.OpLocalGet, local) }
	switch {
	case f.is(compare, 3):
		words := sequence{get(localA), op(bc.OpI64Load), get(localB), op(bc.OpI64Load)}
		return slices.Concat(skipEqualWords(words, bc.OpI32Const, bc.OpI32LeU, bc.OpI32Add, bc.OpI32Sub), code), true
	case f.is(equal, 3):
		// The last word may pass the strings' ends, but not the memory's: see maxReach.
		wrap, load := op(bc.OpI32WrapI64), op(bc.OpI64Load)
		words := sequence{get(localA), wrap, load, get(localB), wrap, load}
		return slices.Concat(
			sequence{get(localA), get(localB), op(bc.OpI64Eq), get(localLength), op(bc.OpI64Eqz), op(bc.OpI32Or)},
			sequence{opens(bc.OpIf), with(bc.OpI64Const, 1), op(bc.OpReturn), op(bc.OpEnd)},
			skipEqualWords(words, bc.OpI64Const, bc.OpI64LeU, bc.OpI64Add, bc.OpI64Sub),
			words, sequence{op(bc.OpI64Xor), op(bc.OpI64Ctz), with(bc.OpI64Const, 3), op(bc.OpI64ShrU)}, // how many bytes are equal
			sequence{get(localLength), op(bc.OpI64GeU), op(bc.OpI64ExtendI32U), op(bc.OpEnd)},
		), true
	}
	return code, false
}

// skipEqualWords advances the parameters while more than a word is left, and the next
// words are equal. The opcodes are those of the parameters' type.
func skipEqualWords(words sequence, constant, atMost, add, subtract byte) sequence {
	step := func(local int, by byte) sequence {
		return sequence{with(bc.OpLocalGet, local), with(constant, wordSize), op(by), with(bc.OpLocalSet, local)}
	}
	return slices.Concat(
		sequence{opens(bc.OpBlock), opens(bc.OpLoop)},
		sequence{with(bc.OpLocalGet, localLength), with(constant, wordSize), op(atMost), with(bc.OpBrIf, 1)},
		words, sequence{op(bc.OpI64Ne), with(bc.OpBrIf, 1)},
		step(localA, add), step(localB, add), step(localLength, subtract),
		sequence{with(bc.OpBr, 0), op(bc.OpEnd), op(bc.OpEnd)},
	)
}
