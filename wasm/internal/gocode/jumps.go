package gocode

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// maxLoopDepth bounds the tables' total size. A deeper loop shares its parent's.
const maxLoopDepth = 6

// directJumps gives a function WebAssembly's own control flow. A forward jump
// leaves a block, and a backward one continues a loop that is made for it.
//
// A loop can be entered only at its top, so one that a jump or a resume enters
// elsewhere starts by branching on the local selector, which holds a resume point.
func directJumps(code sequence, selector uint32) sequence {
	f := parseFunction(code)
	if f == nil {
		return code
	}
	w := jumpWriter{function: f, selector: int(selector), out: make(sequence, 0, len(code)+len(code)/4)}
	w.write(f.head...)
	w.write(with(bc.OpLocalGet, localResume), with(bc.OpLocalSet, w.selector))
	w.region(f.nest(0, len(f.segments)-1, 0), nil)
	w.write(f.tail...)
	return w.out
}

// region is a run of segments: the whole function, a loop, or a single segment.
type region struct {
	first, last int
	loop        bool
	parts       []region
}

// nest finds the loops among the segments from first to last.
func (f *function) nest(first, last, depth int) region {
	whole := region{first: first, last: last, loop: depth > 0}
	for i := first; i <= last; {
		part := region{first: i, last: i}
		if f.segments[i].loops && (i > first || depth == 0) && depth < maxLoopDepth {
			for j := i; j <= part.last; j++ { // loops that overlap are made to nest
				part.last = max(part.last, f.segments[j].lastJumper)
			}
			part = f.nest(i, part.last, depth+1)
		}
		whole.parts = append(whole.parts, part)
		i = part.last + 1
	}
	return whole
}

// partOf returns the index of the part that holds a segment.
func (r *region) partOf(segment int) int {
	i, _ := slices.BinarySearchFunc(r.parts, segment, func(part region, segment int) int { return part.last - segment })
	return i
}

// entrances returns the segments, other than the first, that are reached through
// the top of a region: all of them, and those that jumps reach.
func (f *function) entrances(r *region) (all, jumped []int) {
	for _, part := range r.parts {
		for i := max(part.first, r.first+1); i <= part.last; i++ {
			s := &f.segments[i]
			if s.firstJumper < r.first || s.loops && !part.loop {
				all, jumped = append(all, i), append(jumped, i)
			} else if s.resumable {
				all = append(all, i)
			}
		}
	}
	return all, jumped
}

type jumpWriter struct {
	*function
	selector int
	out      sequence
}

// position is a place in a region: the part that is being written.
type position struct {
	*region
	part  int
	outer *position
}

func (w *jumpWriter) write(code ...instruction) { w.out = append(w.out, code...) }

// region writes a region. Each of its parts starts at the end of a block.
func (w *jumpWriter) region(r region, outer *position) {
	if r.loop {
		w.write(opens(bc.OpLoop))
	} else {
		w.write(opens(bc.OpBlock))
	}
	for range r.parts {
		w.write(opens(bc.OpBlock))
	}
	w.enter(&r)
	for i, part := range r.parts {
		at := &position{&r, i, outer}
		if part.loop {
			if i > 0 {
				w.choose(part.first)
			}
			w.write(op(bc.OpEnd))
			w.region(part, at)
		} else {
			w.write(op(bc.OpEnd))
			w.segment(w.segments[part.first].code, at)
		}
	}
	w.write(op(bc.OpEnd))
}

// enter branches to the part that the selector names, or falls into the first.
func (w *jumpWriter) enter(r *region) {
	entrances, jumped := w.entrances(r)
	if len(entrances) == 0 && r.loop {
		return
	}
	base, selector := w.segments[r.first].point, with(bc.OpLocalGet, w.selector)
	w.write(selector, with(bc.OpI32Const, base), op(bc.OpI32Ne), opens(bc.OpIf))
	// A comparison is much cheaper than the table, which resumes can afford.
	const comparisons = 12
	if len(entrances) == 1 && len(jumped) == 1 && !w.segments[r.first].resumable {
		w.write(with(bc.OpBr, 1+r.partOf(jumped[0])), op(bc.OpEnd))
		return
	}
	for _, i := range jumped[:min(len(jumped), comparisons)] {
		w.write(selector, with(bc.OpI32Const, w.segments[i].point), op(bc.OpI32Eq))
		w.write(opens(bc.OpIf), with(bc.OpBr, 2+r.partOf(i)), op(bc.OpEnd))
	}
	// A point that should never be resumed leaves the new block, and traps.
	labels := make([]int, r.last-r.first+1)
	for _, segment := range append(entrances, r.first) {
		labels[segment-r.first] = 2 + r.partOf(segment)
	}
	points, _ := slices.BinarySearch(w.table[base:], r.last+1)
	w.write(opens(bc.OpBlock), selector, with(bc.OpI32Const, base), op(bc.OpI32Sub), with(bc.OpBrTable, points))
	for _, segment := range w.table[base:][:points] {
		w.write(with(opLabel, labels[segment-r.first]))
	}
	w.write(with(opLabel, 0))
	w.write(op(bc.OpEnd), op(bc.OpUnreachable), op(bc.OpEnd))
}

// choose makes the tops of loops lead to a segment.
func (w *jumpWriter) choose(segment int) {
	w.write(with(bc.OpI32Const, w.segments[segment].point), with(bc.OpLocalSet, w.selector))
}

func (w *jumpWriter) segment(code sequence, at *position) {
	depth := 0
	for i := 0; i < len(code); i++ {
		switch in := code[i]; {
		case in.op == opJump:
			w.choose(int(in.n))
			w.write(with(bc.OpBr, depth+at.labelOf(int(in.n))))
		case in.op == opLeave:
			w.write(with(bc.OpBr, depth+at.labelOf(-1)+int(in.n)))
		case in.op == opLeaveIf:
			w.write(with(bc.OpBrIf, depth+at.labelOf(-1)+int(in.n)))
		case code[i:].startsWith(op(bc.OpI32Eqz), opens(bc.OpIf), with(opJump, anyN), op(bc.OpEnd)):
			// wazero computes a negated condition in a register before it branches.
			w.write(opens(bc.OpIf), op(bc.OpElse))
			depth, i = depth+1, i+1
		default:
			if opensLabel(in.op) {
				depth++
			} else if in.op == bc.OpEnd {
				depth--
			}
			w.write(in)
		}
	}
}

// labelOf returns the label that leads from p toward a segment. For one that does
// not exist, it is the first label around all the regions.
func (p *position) labelOf(segment int) (label int) {
	for ; p != nil; p = p.outer {
		ahead := len(p.parts) - 1 - p.part // the blocks still open; then comes the region's own label
		if p.first <= segment && segment <= p.last {
			if part := p.partOf(segment); part > p.part {
				return label + part - p.part - 1
			}
			return label + ahead
		}
		label += ahead + 1
	}
	return label
}
