package gocode

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// function is a parsed body. Go cuts one into segments at each jump target and after
// each call, and a table in front leads to any of them:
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
	body
	frame    int64 // its size
	segments []*segment
}

// segment is statements that run in turn. Then it goes to taken if there is a condition
// and that holds, and otherwise to next, unless its last statement has left the function.
type segment struct {
	code        []*expr
	condition   *expr
	taken, next *segment
	// point is the first resume point that leads here, and resumes are those that the
	// function can really be entered at.
	point   int
	resumes []int

	placement
	anchored anchors // as it starts
}

// expr is an instruction with its operands. A statement is one that yields nothing.
type expr struct {
	instruction
	args  []*expr
	depth int
	// bare marks an opFrame that is the stack pointer as it is. Go reaches through that
	// only for spilled registers and for arguments, to which nothing else points.
	bare bool
}

const (
	// maxFrame is below the address of any stack, so that the frame of a call which
	// has yet to grow its stack is still in memory.
	maxFrame    = 1 << 17
	maxDepth    = 2000
	maxLocals   = 50 // Go has 48 registers
	maxSegments = 1 << pointBits
)

var (
	getSP  = with(bc.OpLocalGet, localSP)
	loadSP = sequence{with(bc.OpGlobalGet, globalSP), with(bc.OpLocalSet, localSP)}
	setSP  = sequence{with(bc.OpLocalTee, localSP), with(bc.OpGlobalSet, globalSP)}
	// pushReturn starts every call: it stores the return address below the frame.
	pushReturn = slices.Concat(sequence{getSP, with(bc.OpI32Const, wordSize), op(bc.OpI32Sub)}, setSP,
		sequence{getSP, with(bc.OpI64Const, anyN), op(bc.OpI64Store)})
	directCall   = slices.Concat(sequence{with(bc.OpI32Const, 0), with(bc.OpCall, anyN)}, loadSP, sequence{with(bc.OpBrIf, anyN)})
	indirectCall = slices.Concat(sequence{
		with(bc.OpI64Const, pointBits), op(bc.OpI64ShrU), op(bc.OpI32WrapI64), with(bc.OpLocalSet, localResume),
		with(bc.OpI32Const, 0), with(bc.OpLocalGet, localResume), with(bc.OpCallIndirect, anyN),
	}, loadSP, sequence{with(bc.OpBrIf, anyN)})
	// throwIf is a stack check or a nil check. It calls morestack or sigpanic, which never return.
	throwIf = slices.Concat(sequence{opens(bc.OpIf)}, pushReturn, directCall, sequence{op(bc.OpEnd)})
	jump    = sequence{with(bc.OpI32Const, anyN), with(bc.OpLocalSet, localResume), with(bc.OpBr, anyN)}
	jumpIf  = slices.Concat(sequence{opens(bc.OpIf)}, jump, sequence{op(bc.OpEnd)})
)

// Where the constants are in those.
var returnAddressAt, calleeAt = len(pushReturn) - 2, len(pushReturn) + 1

type parser struct {
	*Optimizer
	*function
	table []*segment // for each resume point; the last is for all higher ones too

	at     *segment
	stack  []*expr
	sp     int64 // the stack pointer, as an offset
	ended  bool  // the segment can have no more statements
	budget int   // of exprs; below zero, the body is given up
}

// parse returns nil for a body of another shape.
func (o *Optimizer) parse(b body) *function {
	if !b.code.startsWith(loadSP...) || b.count < firstRegister || b.count > maxLocals {
		return nil
	}
	p := parser{Optimizer: o, function: &function{body: b}, budget: maxGrowth*len(b.code) + smallCallee}
	code := p.readTable(b.code[len(loadSP):])
	for i, s := range p.segments {
		p.at, p.ended, p.sp = s, false, -p.frame
		for p.budget >= 0 && len(code) > 0 && code[0].op != bc.OpEnd {
			code = code[p.read(code):]
		}
		if p.require(len(code) > 0 && len(p.stack) == 0); p.budget < 0 {
			return nil
		}
		if code = code[1:]; !p.ended && i+1 < len(p.segments) {
			s.next = p.jumpTo(p.segments[i+1])
		} else if !p.ended {
			p.add(p.expr(op(bc.OpUnreachable)))
		}
	}
	if p.budget < 0 {
		return nil
	}
	return p.function
}

func (p *parser) require(holds bool) {
	if !holds {
		p.budget = -1
	}
}

func (p *parser) readTable(code sequence) (rest sequence) {
	rest = code
	for rest.startsWith(opens(bc.OpBlock)) || rest.startsWith(opens(bc.OpLoop)) {
		rest = rest[1:]
	}
	if !rest.startsWith(with(bc.OpLocalGet, localResume), with(bc.OpBrTable, anyN), with(opLabel, 0)) {
		p.segments = []*segment{{}}
		p.table = p.segments
		return code
	}
	for rest = rest[2:]; rest.startsWith(with(opLabel, anyN)); rest = rest[1:] {
		if rest[0].n == int64(len(p.segments)) {
			p.segments = append(p.segments, &segment{point: len(p.table)})
		}
		p.require(rest[0].n == int64(len(p.segments)-1) && len(p.segments) <= maxSegments)
		p.table = append(p.table, p.segments[len(p.segments)-1])
	}
	p.require(rest.startsWith(op(bc.OpEnd)))
	return rest[min(1, len(rest)):]
}

func (p *parser) segmentAt(point int64) *segment {
	return p.table[min(int(uint32(point)), len(p.table)-1)]
}

// jumpTo checks that the frame is as every segment but the first expects it.
func (p *parser) jumpTo(target *segment) *segment {
	p.require(p.sp == -p.frame && (target.point > 0 || p.frame == 0))
	return target
}

// read takes an instruction or a pattern, and returns its length.
func (p *parser) read(code sequence) int {
	switch in := code[0]; {
	case in.op == bc.OpLocalGet && in != getSP || in.op == bc.OpLocalSet || in.op > bc.OpI32Const || isAccess(in.op): // no pattern's start
	case code.startsWith(loadSP...): // a stack moves only while its functions are unwound
		return len(loadSP)
	case code.startsWith(setSP...):
		p.moveSP(p.pop(1)[0])
		return len(setSP)
	case code.startsWith(pushReturn...) && code[len(pushReturn):].startsWith(directCall...):
		p.callDirectly(code[calleeAt].n, code[returnAddressAt].n)
		return len(pushReturn) + len(directCall)
	case code.startsWith(pushReturn...) && code[len(pushReturn):].startsWith(indirectCall...):
		entry := p.simple(op(bc.OpI32WrapI64), p.expr(op(bc.OpI64ShrU), p.pop(1)[0], p.i64(pointBits)))
		p.call(code[len(pushReturn)+len(indirectCall)-len(loadSP)-2], code[returnAddressAt].n, entry)
		return len(pushReturn) + len(indirectCall)
	case code.startsWith(throwIf...):
		p.throwIf(p.pop(1)[0], code[1+calleeAt].n, code[1+returnAddressAt].n)
		return len(throwIf)
	case code.startsWith(jumpIf...):
		p.require(p.at.condition == nil && !p.ended)
		p.at.condition, p.at.taken = p.pop(1)[0], p.jumpTo(p.segmentAt(code[1].n))
		return len(jumpIf)
	case code.startsWith(jump...):
		if !p.ended {
			p.at.next, p.ended = p.jumpTo(p.segmentAt(code[0].n)), true
		}
		return len(jump)
	}
	p.instruction(code[0])
	return 1
}

func (p *parser) moveSP(to *expr) {
	p.require(to.op == opFrame)
	if p.sp = to.n; p.at.point == 0 && p.frame == 0 && to.n < 0 {
		p.frame = -to.n
		p.require(p.frame <= maxFrame)
	}
}

func (p *parser) instruction(in instruction) {
	switch {
	case in == getSP:
		sp := p.address(0)
		sp.bare = true
		p.push(sp)
	case isLocal(in.op):
		p.require(firstRegister <= in.n && in.n < p.count)
		if in.op != bc.OpLocalGet {
			p.add(p.expr(with(bc.OpLocalSet, in.n), p.pop(1)...))
		}
		if in.op != bc.OpLocalSet {
			p.push(p.expr(with(bc.OpLocalGet, in.n)))
		}
	case in.op == bc.OpReturn:
		p.leave(p.pop(1)[0])
	case in.op == bc.OpUnreachable:
		p.add(p.expr(in))
		p.ended = true
	case in.op == bc.OpCall:
		p.callRaw(in)
	case in.op == bc.OpMisc && in.n > bc.MiscLastTruncate:
		p.bulk(in, p.pop(3))
	case in.op == bc.OpGlobalSet && in.n != globalSP:
		p.add(p.expr(in, p.pop(1)...))
	case isAccess(in.op) && in.op >= bc.OpFirstStore:
		p.add(p.expr(in, p.pop(2)...))
	case in.op == bc.OpGlobalGet && in.n != globalSP || in.op == bc.OpMemorySize || bc.OpI32Const <= in.op && in.op <= bc.OpF64Const:
		p.push(p.expr(in))
	case isAccess(in.op) || bc.IsUnary(in.op) || in.op == bc.OpMisc || in.op == bc.OpMemoryGrow:
		p.push(p.simple(in, p.pop(1)...))
	case bc.OpFirstNumeric <= in.op && in.op <= bc.OpLastNumeric:
		p.push(p.simple(in, p.pop(2)...))
	case in.op == bc.OpSelect:
		p.push(p.expr(in, p.pop(3)...))
	default:
		p.require(false)
	}
}

func (p *parser) expr(in instruction, args ...*expr) *expr {
	e := &p.memory.exprs.take(1)[0]
	*e = expr{instruction: in, args: p.memory.args.take(len(args))}
	copy(e.args, args)
	for _, arg := range args {
		e.depth = max(e.depth, arg.depth+1)
	}
	p.budget--
	p.require(e.depth <= maxDepth)
	return e
}

func (p *parser) i32(n int64) *expr { return p.expr(with(bc.OpI32Const, n)) }
func (p *parser) i64(n int64) *expr { return p.expr(with(bc.OpI64Const, n)) }

// address returns the stack pointer plus n.
func (p *parser) address(n int64) *expr { return p.expr(with(opFrame, p.sp+n)) }

func (p *parser) push(e *expr) { p.stack = append(p.stack, e) }

// pop returns operands that are valid until the next push.
func (p *parser) pop(n int) []*expr {
	for len(p.stack) < n {
		p.require(false)
		p.push(p.i32(0))
	}
	operands := p.stack[len(p.stack)-n:]
	p.stack = p.stack[:len(p.stack)-n]
	return operands
}

// add appends statements. No operand may be waiting, as they could change its value.
func (p *parser) add(statements ...*expr) {
	p.require(len(p.stack) == 0 && p.at.condition == nil)
	if !p.ended {
		p.at.code = append(p.at.code, statements...)
	}
}

func (p *parser) leave(result *expr) {
	if result.op != bc.OpCall { // which would be a tail call, and set it
		p.add(p.expr(with(opSetSP, p.sp)))
	}
	p.add(p.expr(op(bc.OpReturn), result))
	p.ended = true
}
