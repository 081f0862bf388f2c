package gocode

import (
	"encoding/binary"
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// instruction is a decoded instruction.
type instruction struct {
	op byte
	// n is an index, a label, a constant's bits, a memory offset, or the opcode that
	// follows bc.OpMisc.
	n int64
}

// Pseudo-instructions, with opcodes that WebAssembly does not use. An offset is from the
// stack pointer at the function's entry.
const (
	opLabel  = 0xf0 + iota // n is an entry of the br_table before it, whose own n counts them
	opFrame                // the i32 address at offset n
	opSetSP                // sets the global to offset n, and yields nothing
	opGoCall               // makes the call that is its operand, and unwinds if that does
	opUnless               // runs its other operands, which leave the function, unless the first holds
)

// anyN, as the n of a pattern, matches every n.
const anyN int64 = -1 << 63

type sequence []instruction

func op(code byte) instruction                       { return instruction{op: code} }
func with[N int | int64](code byte, n N) instruction { return instruction{op: code, n: int64(n)} }

// opens returns a block, loop or if that takes and leaves no values.
func opens(code byte) instruction { return instruction{op: code, n: bc.TypeEmpty - 0x80} }

func (s sequence) startsWith(pattern ...instruction) bool {
	if len(s) < len(pattern) {
		return false
	}
	for i, want := range pattern {
		if s[i].op != want.op || s[i].n != want.n && want.n != anyN {
			return false
		}
	}
	return true
}

func isAccess(op byte) bool { return bc.OpFirstAccess <= op && op <= bc.OpLastAccess }

func isSigned(op byte) bool {
	return op == bc.OpBlock || op == bc.OpLoop || op == bc.OpIf || op == bc.OpI32Const || op == bc.OpI64Const
}

func isLocal(op byte) bool { return bc.OpLocalGet <= op && op <= bc.OpLocalTee }

func isIndexed(op byte) bool {
	return op == bc.OpBr || op == bc.OpBrIf || op == bc.OpBrTable || op == bc.OpCall || op == bc.OpCallIndirect ||
		op == bc.OpMisc || bc.OpLocalGet <= op && op <= bc.OpGlobalSet
}

// zeroes returns how many indexes of a table or memory end the instruction.
func (in instruction) zeroes() int {
	switch {
	case in.op == bc.OpCallIndirect || in.op == bc.OpMemorySize || in.op == bc.OpMemoryGrow || in == with(bc.OpMisc, bc.MiscMemoryFill):
		return 1
	case in == with(bc.OpMisc, bc.MiscMemoryCopy):
		return 2
	}
	return 0
}

// body is a decoded function.
type body struct {
	memory    *arena
	locals    bc.Vector
	count     int64 // of those and the parameter
	hasFloats bool
	code      sequence
}

// decode reports false for a body with an instruction that Go does not write. It makes
// the two changes that all functions need.
func (o *Optimizer) decode(encoded []byte, memory *arena) (b body, ok bool) {
	const longest = 1 << 20 // decoding takes many times a body's size
	if len(encoded) > longest {
		return b, false
	}
	r := bc.NewReader(encoded)
	b.memory, b.count = memory, 1
	for range r.Count() {
		n, t := r.U32(), r.ValueType()
		b.locals.Add(append(bc.AppendU32(nil, n), t)...)
		b.count += int64(n)
		b.hasFloats = b.hasFloats || t != bc.TypeI32 && t != bc.TypeI64
	}
	b.code = slices.Grow(memory.code[:0], len(encoded))
	memory.code = b.code
	for r.More() {
		switch in := readInstruction(r); {
		case in.op == bc.OpNop: // Go marks inlined calls with them, even inside a pattern
		case in.op == bc.OpBrTable:
			b.code = append(b.code, in)
			for i := int64(0); i <= in.n && r.More(); i++ {
				b.code = append(b.code, with(opLabel, int64(r.U32())))
			}
		case in.op == bc.OpMemorySize: // Go then never uses the last page: see maxReach
			b.code = append(b.code, in, with(bc.OpI32Const, 1), op(bc.OpI32Sub))
		case in == with(bc.OpGlobalSet, globalG):
			b.code = append(b.code, in, with(bc.OpGlobalGet, globalG), op(bc.OpI32WrapI64), op(bc.OpI32Load),
				with(bc.OpI32Const, stackGuard), op(bc.OpI32Add), with(bc.OpGlobalSet, o.guard))
		default:
			b.code = append(b.code, in)
		}
	}
	return b, r.Err() == nil
}

func readInstruction(r *bc.Reader) instruction {
	in, start := op(r.Byte()), r.Data
	switch {
	case isSigned(in.op):
		in.n = r.Signed(64)
	case isIndexed(in.op):
		in.n = int64(r.U32())
	case isAccess(in.op):
		r.U32() // the alignment is only a hint
		in.n = int64(r.U32())
	case in.op == bc.OpF32Const || in.op == bc.OpF64Const:
		var bits [8]byte
		r.Immediates(in.op)
		copy(bits[:], r.Since(start))
		in.n = int64(binary.LittleEndian.Uint64(bits[:]))
	case in.zeroes() == 0:
		if r.Immediates(in.op); len(r.Since(start)) > 0 {
			r.Failf("Go writes no opcode 0x%02x", in.op)
		}
	}
	if in.op == bc.OpMisc && in.n > bc.MiscLastTruncate && in.zeroes() == 0 {
		r.Failf("Go writes no opcode 0xfc %d", in.n)
	}
	for range in.zeroes() {
		r.Index(1, "table or memory")
	}
	return in
}

func (s sequence) encode(out []byte) []byte {
	for _, in := range s {
		if in.op != opLabel {
			out = append(out, in.op)
		}
		switch {
		case isSigned(in.op):
			out = bc.AppendSigned(out, in.n)
		case isIndexed(in.op) || in.op == opLabel:
			out = bc.AppendU32(out, uint32(in.n))
		case isAccess(in.op):
			out = bc.AppendU32(append(out, 0), uint32(in.n))
		case in.op == bc.OpF32Const:
			out = binary.LittleEndian.AppendUint32(out, uint32(in.n))
		case in.op == bc.OpF64Const:
			out = binary.LittleEndian.AppendUint64(out, uint64(in.n))
		}
		for range in.zeroes() {
			out = append(out, 0)
		}
	}
	return out
}
