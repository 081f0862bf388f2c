// Package gocode makes the WebAssembly that Go's compiler writes cheaper to run.
//
// That code is shaped by goroutines: every jump goes through a table, so that a
// function can be resumed in its middle, and every frame is in linear memory. An
// optimizing engine sees through both. wazero does not, and each jump would also
// pay the meter. The passes here rewrite those shapes into ones that it compiles
// well.
//
// They rely on the conventions of Go's code generator (cmd/internal/obj/wasm), so
// they run only on modules from a release of it that was checked. The server's
// safety never depends on them: their output is metered and validated like any
// other code.
package gocode

import (
	"bytes"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// checkedRelease is the Go release whose conventions the passes follow. A module
// from another runs as it is.
const checkedRelease = "go1.26"

// Recognizes reports whether a module's "producers" section names that release.
func Recognizes(producers []byte) bool {
	_, rest, _ := bytes.Cut(producers, []byte("Go cmd/compile"))
	return bytes.HasPrefix(bc.NewReader(rest).Sized(), []byte(checkedRelease))
}

// A Go function takes the point at which to resume as its parameter, and starts
// by copying the stack pointer from a global to its first local.
const (
	localResume = 0
	localSP     = 1
	globalSP    = 0
)

// Optimize returns a faster form of a function's body, which needs one more
// local, of type i32, at index spare. It reports false for a body that does not
// follow the conventions, as some of Go's assembly does not.
func Optimize(body []byte, spare uint32) (_ []byte, ok bool) {
	const longest = 1 << 20 // decoding takes many times a body's size
	if len(body) > longest {
		return nil, false
	}
	code, ok := decode(body)
	if !ok || !code.startsWith(loadSP...) {
		return nil, false
	}
	return shareBoundsChecks(directJumps(code, spare)).encode(make([]byte, 0, len(body))), true
}

// instruction is a decoded instruction. Immediates that no pass looks at follow
// it as pseudo-instructions.
type instruction struct {
	op byte
	// n is an index, a label, an integer constant or a memory offset.
	n int64
}

// Pseudo-instructions, with opcodes that WebAssembly does not use.
const (
	opByte  = 0xf0 + iota // n is a byte of an immediate
	opLabel               // n is an entry of the br_table before it, whose own n counts them
	opJump                // n is a segment
	opLeave               // n counts the labels around the segments, from 0
	opLeaveIf
)

// anyN, as the n of a pattern, matches every n.
const anyN int64 = -1 << 63

type sequence []instruction

func op(code byte) instruction                       { return instruction{op: code} }
func with[N int | int64](code byte, n N) instruction { return instruction{op: code, n: int64(n)} }

// opens returns a block, loop or if that takes and leaves no values.
func opens(code byte) instruction { return instruction{op: code, n: bc.TypeEmpty - 0x80} }

var (
	getSP  = with(bc.OpLocalGet, localSP)
	loadSP = sequence{with(bc.OpGlobalGet, globalSP), with(bc.OpLocalSet, localSP)}
	// pushReturn starts every call: it stores the return address below the frame.
	pushReturn = sequence{
		getSP, with(bc.OpI32Const, 8), op(bc.OpI32Sub), with(bc.OpLocalTee, localSP), with(bc.OpGlobalSet, globalSP),
		getSP, with(bc.OpI64Const, anyN), with(bc.OpI64Store, 0),
	}
)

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

func opensLabel(op byte) bool { return op == bc.OpBlock || op == bc.OpLoop || op == bc.OpIf }

func isSigned(op byte) bool { return opensLabel(op) || op == bc.OpI32Const || op == bc.OpI64Const }

func isIndexed(op byte) bool {
	return op == bc.OpBr || op == bc.OpBrIf || op == bc.OpBrTable || op == bc.OpCall ||
		bc.OpLocalGet <= op && op <= bc.OpGlobalSet
}

func decode(body []byte) (sequence, bool) {
	code, r := make(sequence, 0, len(body)*2/3), bc.NewReader(body)
	for r.More() {
		in := op(r.Byte())
		var rest []byte
		switch {
		case in.op == bc.OpNop: // Go marks inlined calls with them, even inside a pattern
			continue
		case in.op == bc.OpBrTable:
			in.n = int64(r.Count())
			code = append(code, in)
			for range in.n + 1 {
				code = append(code, with(opLabel, int64(r.U32())))
			}
			continue
		case isSigned(in.op):
			in.n = r.Signed(64)
		case isIndexed(in.op):
			in.n = int64(r.U32())
		case isAccess(in.op):
			r.U32() // the alignment is only a hint
			in.n = int64(r.U32())
		default:
			start := r.Data
			r.Immediates(in.op)
			rest = r.Since(start)
		}
		code = append(code, in)
		for _, b := range rest {
			code = append(code, with(opByte, int(b)))
		}
	}
	return code, r.Err() == nil
}

func (s sequence) encode(out []byte) []byte {
	for _, in := range s {
		if in.op != opByte && in.op != opLabel {
			out = append(out, in.op)
		}
		switch {
		case in.op == opByte:
			out = append(out, byte(in.n))
		case isSigned(in.op):
			out = bc.AppendSigned(out, in.n)
		case isIndexed(in.op) || in.op == opLabel:
			out = bc.AppendU32(out, uint32(in.n))
		case isAccess(in.op):
			out = bc.AppendU32(append(out, 0), uint32(in.n))
		}
	}
	return out
}
