package gocode

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// wazero checks the bounds of every access, unless an earlier check covers it, and it
// sees that only for the same base value. Go computes a new one each time. So accesses
// become offsets from an anchor, which is an i32 local, and a load from the furthest of
// those offsets goes first. That load is dropped as unused, and its check stays.
//
// Each register has an anchor, named by its local. That of localSP is the bottom of the
// frame, and that of localResume is address 0, for the static data. The rest are for the
// frame's slots, from which Go loads a spilled pointer again at each use.
type anchors uint64

const maxAnchors = 64

const (
	// maxReach bounds the offsets from a register. The furthest may be meant for another
	// object, and so pass the end of Go's memory, but not that of the page after it.
	maxReach = 32 << 10
	// belowFrame is the room for the return addresses that a function pushes.
	belowFrame = 4 * wordSize
)

type writer struct {
	*function
	out      sequence
	at       *position
	anchored anchors // those that are set, and checked, on every way to here
	reach    [maxAnchors]int64
	probes   []probe
	slots    []int64 // the offset of each that has an anchor
}

// probe is the place in out of the load that checks an anchor.
type probe struct {
	at     int
	anchor int64
}

// write returns the function's new body.
func (f *function) write() []byte {
	w := writer{function: f, out: f.memory.out[:0]}
	w.write(with(bc.OpGlobalGet, globalSP))
	if f.frame > 0 && slices.ContainsFunc(f.segments, func(s *segment) bool { return len(s.resumes) > 0 }) {
		w.write(with(bc.OpI32Const, belowFrame), with(bc.OpI32Const, belowFrame+f.frame), getResume, op(bc.OpSelect))
	} else {
		w.write(with(bc.OpI32Const, belowFrame+f.frame))
	}
	w.write(op(bc.OpI32Sub), with(bc.OpLocalSet, localSP), opens(bc.OpBlock))
	w.region(f.nest(0, len(f.segments)-1, 0), nil)
	w.write(op(bc.OpEnd), with(bc.OpI32Const, 1), op(bc.OpEnd))
	for _, p := range w.probes {
		w.out[p.at].n = w.reach[p.anchor]
	}

	locals := f.locals.Clone()
	locals.Add(temporaries, bc.TypeI64)
	locals.Add(byte(w.registers()+int64(len(w.slots))), bc.TypeI32)
	f.memory.out = w.out
	return w.out.encode(slices.Grow(locals.Encode(), 2*len(w.out)))
}

func (w *writer) write(code ...instruction) { w.out = append(w.out, code...) }

// registers returns how many locals come before the anchors' own.
func (w *writer) registers() int64 { return w.count + temporaries }

// offsetOf turns an offset from the stack pointer at entry into one from localSP.
func (w *writer) offsetOf(n int64) int64 { return n + w.frame + belowFrame }

func (w *writer) expr(e *expr) {
	switch {
	case e.op == opFrame || e.op == opSetSP:
		w.write(getSP, with(bc.OpI32Const, int64(int32(w.offsetOf(e.n)))), op(bc.OpI32Add))
		if e.op == opSetSP {
			w.write(with(bc.OpGlobalSet, globalSP))
		}
	case e.op == opGoCall:
		w.expr(e.args[0])
		unwind, _ := w.at.labelOf(-1)
		w.write(with(bc.OpBrIf, unwind))
	case e.op == opUnless: // wazero puts an else that leaves out of the way
		w.expr(e.args[0])
		before := w.anchored
		w.write(opens(bc.OpIf), op(bc.OpElse))
		w.exprs(e.args[1:])
		w.write(op(bc.OpEnd))
		w.anchored = before
	case isAccess(e.op):
		offset := w.address(e.args[0], e.n)
		w.exprs(e.args[1:])
		if w.write(with(e.op, offset)); e.op >= bc.OpFirstStore && e.args[0].op == opFrame {
			w.overwrite(e.args[0].n+e.n, wordSize)
		}
	default:
		w.exprs(e.args)
		if w.write(e.instruction); e.op == bc.OpLocalSet {
			w.anchored &^= 1 << e.n
		} else if e.op == bc.OpCall || e.op == bc.OpCallIndirect || e.op == bc.OpMisc {
			w.anchored &= 1<<w.registers() - 1
		}
	}
}

func (w *writer) exprs(list []*expr) {
	for _, e := range list {
		w.expr(e)
	}
}

// overwrite forgets the anchors of the slots in a range of the frame.
func (w *writer) overwrite(start, size int64) {
	for i, slot := range w.slots {
		if start < slot+wordSize && slot < start+size {
			w.anchored &^= 1 << (w.registers() + int64(i))
		}
	}
}

// anchorOf returns the anchor that can stand for an address.
func (w *writer) anchorOf(address *expr) (anchor int64, ok bool) {
	switch {
	case address.op == opFrame:
		return localSP, true
	case address.op == bc.OpI32Const:
		return localResume, true
	case isRegister(address):
		return address.args[0].n, true
	case address.op == bc.OpI32Load && address.args[0].bare:
		slot := address.args[0].n + address.n
		if !slices.Contains(w.slots, slot) && w.registers()+int64(len(w.slots)) < maxAnchors {
			w.slots = append(w.slots, slot)
		}
		i := slices.Index(w.slots, slot)
		return w.registers() + int64(i), i >= 0
	}
	return 0, false
}

// address writes the base of an access, and returns its offset from that.
func (w *writer) address(e *expr, offset int64) int64 {
	anchor, ok := w.anchorOf(e)
	from, limit := offset, int64(maxReach)
	switch anchor {
	case localSP:
		from, limit = offset+w.offsetOf(e.n), 2*maxFrame
	case localResume:
		from, limit = offset+e.n, 1<<30
	}
	if !ok || from < 0 || from > limit {
		w.expr(e)
		return offset
	}
	w.reach[anchor] = max(w.reach[anchor], from+wordSize-1)
	w.write(with(bc.OpLocalGet, w.anchor(anchor, e)))
	return from
}

// anchor sets and checks the anchor of an address, unless that is done, and returns its local.
func (w *writer) anchor(anchor int64, address *expr) (local int64) {
	if local = localSP; anchor != localSP {
		local = w.registers() + anchor
	}
	if w.anchored&(1<<anchor) != 0 {
		return local
	}
	switch w.anchored |= 1 << anchor; anchor {
	case localSP:
		w.write(getSP)
	case localResume:
		w.write(with(bc.OpI32Const, 0), with(bc.OpLocalTee, local))
	default:
		w.expr(address)
		w.write(with(bc.OpLocalTee, local))
	}
	w.probes = append(w.probes, probe{len(w.out), anchor})
	w.write(op(bc.OpI32Load8U), op(bc.OpDrop))
	return local
}
