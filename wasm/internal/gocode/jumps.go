package gocode

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// This file gives a function WebAssembly's own control flow. A forward jump leaves a
// block, and a backward one continues a loop that is made for it.
//
// A loop can be entered only at its top, so one that a resume or a goto enters
// elsewhere starts by branching on localResume. That holds a resume point, or else 0.

// maxLoopDepth bounds the total size of those branches. A deeper loop shares its parent's.
const maxLoopDepth = 6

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
func (r *region) partOf(place int) int {
	i, _ := slices.BinarySearchFunc(r.parts, place, func(part region, place int) int { return part.last - place })
	return i
}

// position is a place in a region: the part that is being written.
type position struct {
	*region
	part  int
	outer *position
}

// region writes a region. Each of its parts starts at the end of a block.
func (w *writer) region(r region, outer *position) {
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
		w.write(op(bc.OpEnd))
		if at := (&position{&r, i, outer}); part.loop {
			w.region(part, at)
		} else {
			w.segment(w.segments[part.first], at)
		}
	}
	w.write(op(bc.OpEnd))
}

// enter branches to the part that localResume leads to, or falls into the first.
func (w *writer) enter(r *region) {
	var branches sequence
	for i, part := range r.parts[1:] {
		for _, s := range w.segments[part.first : part.last+1] {
			points := s.resumes
			if (s.firstJumper < r.first || s.loops && !part.loop) && !slices.Contains(points, s.point) {
				points = append(slices.Clip(points), s.point)
			}
			for _, point := range points {
				branches = append(branches, getResume, with(bc.OpI32Const, point), op(bc.OpI32Eq), with(bc.OpBrIf, 1+i))
			}
		}
	}
	if len(branches) > 0 {
		w.anchored = 0
		w.anchor(localSP, nil) // here, so that the check is known on both ways into a segment
		w.write(getResume, op(bc.OpI32Eqz), with(bc.OpBrIf, 0))
		w.write(branches...)
		w.segments[r.first].behindBranches = true
	}
}

var getResume = with(bc.OpLocalGet, localResume)

func (w *writer) segment(s *segment, at *position) {
	if w.anchored = s.anchored; s.merges() {
		// Where ways meet, wazero knows a local for the same value only at its first use.
		w.write(getSP, with(bc.OpLocalSet, localSP))
	}
	w.at = at
	for _, statement := range s.code {
		w.expr(statement)
	}
	near := s.next
	if far, condition := s.taken, s.condition; far != nil {
		if far.place < near.place {
			far, near, condition = near, far, negation(condition)
		}
		w.expr(condition)
		w.jump(bc.OpBrIf, far)
	}
	if near != nil {
		w.jump(bc.OpBr, near)
	}
}

func (s *segment) merges() bool {
	return len(s.jumpers) > 1 || len(s.resumes) > 0 || s.loops || s.behindBranches
}

func (w *writer) jump(branch byte, to *segment) {
	label, top := w.at.labelOf(to.place)
	if top != nil {
		point := to.point
		if to.place == top.first {
			point = 0
		}
		w.write(with(bc.OpI32Const, point), with(bc.OpLocalSet, localResume))
	} else if !to.merges() {
		to.anchored = w.anchored
	}
	w.write(with(branch, label))
}

// labelOf returns the label that leads from p toward a segment, and the loop at whose
// top that arrives, if it does. For no segment, it is the label around all the regions.
func (p *position) labelOf(place int) (label int, top *region) {
	for ; p != nil; p = p.outer {
		ahead := len(p.parts) - 1 - p.part // the blocks still open; then comes the region's own label
		if p.first <= place && place <= p.last {
			part := p.partOf(place)
			if part <= p.part {
				return label + ahead, p.region
			}
			if p.parts[part].loop {
				top = &p.parts[part]
			}
			return label + part - p.part - 1, top
		}
		label += ahead + 1
	}
	return label, nil
}
