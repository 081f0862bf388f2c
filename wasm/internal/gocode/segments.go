package gocode

import bc "github.com/tenon-server/tenon/wasm/internal/bytecode"

// function is a body as Go lays it out. It is cut into segments at each jump
// target and after each call, and a table in front leads to any of them:
//
//	block                          left to unwind the stack
//	  loop                         absent if nothing jumps
//	    block block block
//	      local.get 0  br_table 0 1 2
//	    end  segment 0
//	    end  segment 1: … i32.const 2  local.set 0  br <the loop> …
//	    end  segment 2
//	  end
//	  unreachable
//	end
type function struct {
	head, tail sequence // before the loop and the segments' blocks, and after them
	// table gives the segment for each resume point, in rising order. Its last
	// entry is for all higher points too.
	table    []int
	segments []segment
}

// segment is code in which each jump is an opJump, and each branch to a label
// around the segments is an opLeave or opLeaveIf.
type segment struct {
	code sequence
	// point is the first resume point that leads here.
	point int
	// resumable says that the function can be entered here.
	resumable bool
	// firstJumper and lastJumper are the lowest and highest segments that jump
	// here. They are the segment itself if no lower or higher one does.
	firstJumper, lastJumper int
	loops                   bool // a jump comes back here
}

// parseFunction returns nil for a body of another shape.
func parseFunction(code sequence) *function {
	start := len(loadSP)
	blocks := start
	for code[blocks:].startsWith(opens(bc.OpBlock)) || code[blocks:].startsWith(opens(bc.OpLoop)) {
		blocks++
	}
	if !code[blocks:].startsWith(with(bc.OpLocalGet, localResume), with(bc.OpBrTable, anyN)) {
		return nil
	}
	f, rest := new(function), code[blocks+2:]
	labels := code[blocks+1].n + 1
	if !f.readTable(rest[:labels]) || !rest[labels:].startsWith(op(bc.OpEnd)) || blocks-len(f.segments) < start {
		return nil
	}
	first := blocks - len(f.segments)
	looped := first > start && code[first-1].op == bc.OpLoop
	if f.head = code[:first]; looped {
		f.head = code[:first-1]
	}
	for i := start; i < blocks; i++ {
		if code[i].op == bc.OpLoop && i != first-1 {
			return nil
		}
	}
	rest, ok := rest[labels+1:], true
	room := make(sequence, 0, len(rest)+len(rest)/8) // for all the segments
	for i := 0; i < len(f.segments) && ok; i++ {
		s := &f.segments[i]
		s.code = room
		rest, ok = f.readSegment(i, rest, looped)
		room = s.code[len(s.code):]
	}
	if f.tail = rest; !ok {
		return nil
	}
	return f
}

func (f *function) readTable(labels sequence) bool {
	for point, label := range labels {
		target := int(label.n)
		if target == len(f.segments) {
			f.segments = append(f.segments, segment{point: point, firstJumper: target, lastJumper: target})
		} else if target != len(f.segments)-1 {
			return false
		}
		f.table = append(f.table, target)
	}
	f.segments[0].resumable = true
	return true
}

func (f *function) segmentAt(point int64) int {
	return f.table[min(int(uint32(point)), len(f.table)-1)]
}

// readSegment takes segment i from the start of code.
func (f *function) readSegment(i int, code sequence, looped bool) (rest sequence, ok bool) {
	s := &f.segments[i]
	ahead := int64(len(f.segments) - 1 - i) // the blocks of later segments, which are still open
	outside := ahead
	if looped {
		outside++
	}
	// After a recovered panic, Go resumes a function at its call of deferreturn,
	// which has no arguments and starts a segment.
	s.resumable = s.resumable || code.startsWith(pushReturn...)

	for depth := int64(0); len(code) > 0; code = code[1:] {
		switch in := code[0]; {
		case in.op == bc.OpEnd && depth == 0:
			if outside == 0 { // this end is not the segment's own, and nothing falls through to it
				return append(sequence{op(bc.OpUnreachable)}, code...), true
			}
			return code[1:], true
		case in.op == bc.OpEnd:
			depth--
		case opensLabel(in.op):
			depth++
		case in.op == bc.OpBrTable:
			return nil, false
		case depth == 0 && code.startsWith(pushReturn...):
			const pointBits = 0xffff
			f.segments[f.segmentAt(code[len(pushReturn)-2].n&pointBits)].resumable = true
		case looped && code.startsWith(with(bc.OpI32Const, anyN), with(bc.OpLocalSet, localResume), with(bc.OpBr, depth+ahead)):
			s.code = append(s.code, f.jump(i, f.segmentAt(in.n)))
			code = code[2:]
			continue
		case in.op != bc.OpBr && in.op != bc.OpBrIf || in.n < depth:
		case in.n < depth+outside:
			return nil, false
		case in.op == bc.OpBr:
			s.code = append(s.code, with(opLeave, in.n-depth-outside))
			continue
		default:
			s.code = append(s.code, with(opLeaveIf, in.n-depth-outside))
			if depth > 0 {
				// A call that can unwind from inside an if has no resume point after
				// it. It is morestack or sigpanic, and never returns. Saying so keeps
				// what the compiler knows on the other path.
				s.code = append(s.code, op(bc.OpUnreachable))
			}
			continue
		}
		s.code = append(s.code, code[0])
	}
	return nil, false
}

func (f *function) jump(from, to int) instruction {
	target := &f.segments[to]
	target.firstJumper, target.lastJumper = min(target.firstJumper, from), max(target.lastJumper, from)
	target.loops = target.loops || to <= from
	return with(opJump, to)
}
