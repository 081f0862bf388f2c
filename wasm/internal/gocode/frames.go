package gocode

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

const (
	// returnSlot is the room below a frame for a call's return address.
	returnSlot = 8
	// maxFrame is far above any frame, and far below where an offset would wrap.
	maxFrame = 1 << 24
)

// shareBoundsChecks makes the accesses to a function's frame share a bounds check.
//
// wazero leaves out a check that an earlier one covers, but only for the same
// base value, and Go computes a new base for nearly every access. So each becomes
// an offset from one base, and a load of the frame's last byte goes first. That
// load is then dropped as unused, and its check stays.
//
// The base is the stack pointer's local, lowered to take in the return slot.
func shareBoundsChecks(code sequence) sequence {
	w := frameWriter{out: make(sequence, 0, 2*len(code))}
	for len(code) > 0 {
		code = code[w.rewrite(code):]
	}
	for _, probe := range w.probes {
		w.out[probe].n = w.reach - 1
	}
	return slices.DeleteFunc(w.out, func(in instruction) bool { return in.op == bc.OpNop })
}

type frameWriter struct {
	out sequence
	// operands mirrors the top of the operand stack. A frame address is the place
	// in out of the three instructions that compute it; any other value is -1.
	operands []int
	reach    int64 // how far past the base any access goes
	probes   []int // the places in out of the loads that check that
	probed   bool  // one of them covers the base as it is now
}

var (
	lowerSP = sequence{with(bc.OpI32Const, returnSlot), op(bc.OpI32Sub), with(bc.OpLocalSet, localSP)}
	// frameAddress is the stack pointer plus a constant, computed in 64 bits.
	frameAddress = sequence{getSP, op(bc.OpI64ExtendI32U), with(bc.OpI64Const, anyN), op(bc.OpI64Add), op(bc.OpI32WrapI64)}
)

func (w *frameWriter) write(code ...instruction) { w.out = append(w.out, code...) }

// rewrite writes what code starts with, and returns how many instructions that took.
func (w *frameWriter) rewrite(code sequence) int {
	switch in := code[0]; {
	case code.startsWith(pushReturn...):
		w.write(getSP, with(bc.OpGlobalSet, globalSP), getSP)
		w.write(code[len(pushReturn)-2 : len(pushReturn)]...)
		w.write(getSP)
		w.setSP()
		return len(pushReturn)
	case code.startsWith(frameAddress...) && 0 <= code[2].n && code[2].n < maxFrame:
		w.address(code[2].n)
		return len(frameAddress)
	case code.startsWith(getSP, op(bc.OpI64ExtendI32U), op(bc.OpI32WrapI64)):
		w.address(0)
		return 3
	case code.startsWith(getSP):
		w.address(0)
	case code.startsWith(with(bc.OpLocalSet, localSP)):
		w.setSP()
	case code.startsWith(with(bc.OpLocalTee, localSP)):
		w.setSP()
		w.address(0)
	case isAccess(in.op):
		w.access(in)
	default:
		w.write(in)
		w.track(in.op)
	}
	return 1
}

func (w *frameWriter) setSP() {
	w.write(lowerSP...)
	w.operands, w.probed = w.operands[:0], false
}

// address computes a frame address as a value, until an access proves to use it.
func (w *frameWriter) address(offset int64) {
	w.operands = append(w.operands, len(w.out))
	w.write(getSP, with(bc.OpI32Const, offset+returnSlot), op(bc.OpI32Add))
}

func (w *frameWriter) access(in instruction) {
	isStore := in.op >= bc.OpFirstStore
	if isStore {
		w.pop()
	}
	if at := w.pop(); at >= 0 && in.n < maxFrame {
		const widest = 8
		in.n += w.out[at+1].n
		w.reach = max(w.reach, in.n+widest)
		w.out[at+1], w.out[at+2] = op(bc.OpNop), op(bc.OpNop)
		if !w.probed {
			w.probes = append(w.probes, len(w.out)+1)
			w.write(getSP, op(bc.OpI32Load8U), op(bc.OpDrop))
			w.probed = true
		}
	}
	if w.write(in); !isStore {
		w.operands = append(w.operands, -1)
	}
}

func (w *frameWriter) pop() int {
	n := len(w.operands)
	if n == 0 {
		return -1
	}
	top := w.operands[n-1]
	w.operands = w.operands[:n-1]
	return top
}

// track follows what an instruction does to the operand stack. Where it does not
// know, it forgets the stack, which only leaves accesses as they are.
func (w *frameWriter) track(op byte) {
	pops, pushes := 2, true
	switch {
	case op == opByte:
		return
	case op == bc.OpLocalGet || op == bc.OpGlobalGet || bc.OpI32Const <= op && op <= bc.OpF64Const:
		pops = 0
	case op == bc.OpLocalSet || op == bc.OpGlobalSet || op == bc.OpDrop:
		pops, pushes = 1, false
	case op == bc.OpSelect:
		pops = 3
	case op == bc.OpLocalTee || bc.IsUnary(op):
		pops = 1
	case op < bc.OpFirstNumeric || op > bc.OpLastNumeric:
		w.operands, w.probed = w.operands[:0], false
		return
	}
	w.operands = w.operands[:max(len(w.operands)-pops, 0)]
	if pushes {
		w.operands = append(w.operands, -1)
	}
}
