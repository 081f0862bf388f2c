package gocode

import "slices"

// placement is where a segment stands among the others.
type placement struct {
	place   int
	jumpers []*segment
	// firstJumper and lastJumper are the lowest and highest places that jump here. They
	// are the segment's own if no lower or higher one does.
	firstJumper, lastJumper int
	loops                   bool // a jump comes back here
	behindBranches          bool // it is the first in a region that can be entered elsewhere

	// These serve the search for the order.
	latches []*segment // the jumpers that close a loop
	inLoop  *segment   // the header of the last loop that it was found in
	visits  int
	open    bool
}

// successors returns where the segment can go, with the one that Go put last first.
func (s *segment) successors() []*segment {
	switch {
	case s.next == nil:
		return nil
	case s.taken == nil:
		return []*segment{s.next}
	case s.taken.point > s.next.point:
		return []*segment{s.taken, s.next}
	}
	return []*segment{s.next, s.taken}
}

// order drops the segments that nothing reaches, and sorts the rest so that each loop is
// a run that starts where it is entered: Go puts a loop's test at its end, and
// WebAssembly has no jump into a loop. Otherwise Go's order, with the unlikely last,
// is kept. It reports false if loops nest so deep that the search takes too long.
func (f *function) order() bool {
	const stepsPerSegment = 50
	o := orderer{steps: stepsPerSegment * len(f.segments)}
	entry, resumed := f.segments[0], []*segment(nil)
	o.findLoops(entry)
	for _, s := range f.segments {
		if s.visits == 0 && len(s.resumes) > 0 {
			resumed = append(resumed, s)
			o.findLoops(s)
		}
	}
	o.visit(entry, resumed)
	slices.Reverse(o.finished)
	f.segments = o.finished
	for place, s := range f.segments {
		s.place, s.firstJumper, s.lastJumper = place, place, place
	}
	for _, s := range f.segments {
		for _, jumper := range s.jumpers {
			s.firstJumper, s.lastJumper = min(s.firstJumper, jumper.place), max(s.lastJumper, jumper.place)
			s.loops = s.loops || jumper.place >= s.place
		}
	}
	return o.steps >= 0
}

type orderer struct {
	finished []*segment
	steps    int
}

func (o *orderer) findLoops(s *segment) {
	s.visits, s.open = 1, true
	for _, to := range s.successors() {
		if to.jumpers = append(to.jumpers, s); to.open {
			to.latches = append(to.latches, s)
		} else if to.visits == 0 {
			o.findLoops(to)
		}
	}
	s.open = false
}

// visit finishes a segment after all that it leads to. What is visited first ends up last.
func (o *orderer) visit(s *segment, first []*segment) {
	s.visits = 2
	for _, to := range slices.Concat(first, o.exits(s), s.successors()) {
		if to.visits == 1 {
			o.visit(to, nil)
		}
	}
	o.finished = append(o.finished, s)
}

// exits returns where the loop that starts at header, if one does, can be left for.
func (o *orderer) exits(header *segment) (exits []*segment) {
	if len(header.latches) == 0 {
		return nil
	}
	header.inLoop = header
	members := []*segment{header}
	for due := slices.Clone(header.latches); len(due) > 0 && o.steps >= 0; o.steps-- {
		s := due[len(due)-1]
		if due = due[:len(due)-1]; s.inLoop != header {
			s.inLoop, members, due = header, append(members, s), append(due, s.jumpers...)
		}
	}
	for _, s := range members {
		exits = append(exits, slices.DeleteFunc(s.successors(), func(to *segment) bool { return to.inLoop == header })...)
	}
	slices.SortFunc(exits, func(a, b *segment) int { return b.point - a.point })
	return exits
}
