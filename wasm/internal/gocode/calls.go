package gocode

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

const (
	// smallCallee is the size of the largest function that its callers look into.
	smallCallee = 1024
	// maxInlined is the most instructions of one that takes the place of its calls.
	maxInlined = 64
	// temporaries is how many i64 registers are added to every function.
	temporaries = 4
)

// callee is what a caller can use of a function.
type callee struct {
	throws  bool    // it never returns
	inlined []*expr // all that it does, if it is a few statements with no frame
}

func (o *Optimizer) callee(index int64) callee {
	c, known := o.callees[index]
	if known || index >= int64(len(o.functions)) || len(o.functions[index].Body) > smallCallee {
		return c
	}
	if b, ok := o.decode(o.functions[index].Body, new(arena)); ok {
		if f := o.parse(b); f != nil {
			c = callee{throws: !slices.ContainsFunc(f.segments, (*segment).returns), inlined: f.inlined()}
		}
	}
	o.callees[index] = c
	return c
}

func (s *segment) returns() bool { return len(s.code) > 0 && s.code[len(s.code)-1].op == bc.OpReturn }

func (f *function) inlined() []*expr {
	code := f.segments[0].code
	n := len(code) - 2
	if f.frame > 0 || f.hasFloats || len(f.code) > maxInlined || n < 0 || !f.segments[0].returns() ||
		code[n].instruction != with(opSetSP, wordSize) || code[n+1].args[0].instruction != with(bc.OpI32Const, 0) {
		return nil
	}
	var unfit func(e *expr) bool
	unfit = func(e *expr) bool {
		return e.op == opGoCall || isLocal(e.op) && e.n >= firstRegister+temporaries || slices.ContainsFunc(e.args, unfit)
	}
	if slices.ContainsFunc(code[:n], unfit) {
		return nil
	}
	return code[:n]
}

// inline copies a part of a callee into the function, whose temporaries become its registers.
func (p *parser) inline(e *expr) *expr {
	in, args := e.instruction, make([]*expr, len(e.args))
	for i, arg := range e.args {
		args[i] = p.inline(arg)
	}
	if in.op == opFrame || in.op == opSetSP {
		in.n += p.sp - wordSize
	} else if isLocal(in.op) {
		in.n += p.count - firstRegister
	}
	copied := p.expr(in, args...)
	copied.bare = e.bare
	return copied
}

// store returns a statement that puts a code address at the stack pointer plus n.
func (p *parser) store(n, address int64) *expr {
	return p.expr(op(bc.OpI64Store), p.address(n), p.i64(address))
}

func (p *parser) callDirectly(index, returnAddress int64) {
	var c callee
	if p.memory == &p.arena { // and so not itself parsed as a callee
		c = p.callee(index)
	}
	switch {
	case c.throws:
		p.add(p.throw(index, returnAddress)...)
		p.ended = true
	case c.inlined != nil:
		p.add(p.store(-wordSize, returnAddress))
		for _, statement := range c.inlined {
			p.add(p.inline(statement))
		}
	default:
		p.call(with(bc.OpCall, index), returnAddress)
	}
}

// call adds a call that can unwind, after which the function is resumed.
func (p *parser) call(in instruction, returnAddress int64, entry ...*expr) {
	point := returnAddress & (1<<pointBits - 1)
	p.segmentAt(point).resumeAt(point)
	if len(p.at.code) == 0 && len(entry) == 0 {
		// After a recovered panic, Go resumes a function at its call of deferreturn,
		// which has no arguments and starts a segment.
		p.at.resumeAt(point - 1)
	}
	args := slices.Concat([]*expr{p.i32(0)}, entry, []*expr{p.expr(with(opSetSP, p.sp-wordSize))})
	p.require(p.sp == -p.frame)
	p.add(p.store(-wordSize, returnAddress), p.expr(op(opGoCall), p.expr(in, args...)))
}

func (s *segment) resumeAt(point int64) {
	const most = 2 // after a call, and before one
	if s.point > 0 && len(s.resumes) < most && !slices.Contains(s.resumes, int(point)) {
		s.resumes = append(s.resumes, int(point))
	}
}

// throw returns statements that unwind, and have Go's loop enter a function that never
// returns. A function with no other calls is then a leaf, which needs no registers
// saved and little metering.
func (p *parser) throw(index, returnAddress int64) []*expr {
	return []*expr{
		p.store(-wordSize, returnAddress),
		p.store(-2*wordSize, (firstEntry+index-int64(p.imports))<<pointBits),
		p.expr(with(opSetSP, p.sp-wordSize)),
		p.expr(op(bc.OpReturn), p.i32(1)),
	}
}

func (p *parser) throwIf(condition *expr, index, returnAddress int64) {
	if condition.op == bc.OpI32LeU && condition.args[0].op == opFrame {
		sp, limit := condition.args[0], condition.args[1]
		if limit.op == bc.OpI32Add && limit.args[1].op == bc.OpI32Const { // for a large frame
			sp = p.expr(with(opFrame, sp.n-limit.args[1].n))
		}
		condition = p.expr(op(bc.OpI32LeU), sp, p.expr(with(bc.OpGlobalGet, p.guard)))
	}
	p.add(p.expr(op(opUnless), append([]*expr{negation(condition)}, p.throw(index, returnAddress)...)...))
}

// callRaw adds a call that passes values as WebAssembly does, and so cannot be resumed.
func (p *parser) callRaw(in instruction) {
	if in.n >= int64(len(p.functions)) || p.functions[in.n].Results > 1 {
		p.require(false)
		return
	}
	called := p.functions[in.n]
	args := p.pop(called.Params)
	switch {
	case called.is(divide, 2) && args[1].op == bc.OpI64Const && args[1].n != -1:
		in = op(bc.OpI64DivS)
	case called.Body != nil:
		args = append(args, p.expr(with(opSetSP, p.sp)))
	}
	if called.Results == 0 {
		p.add(p.expr(in, args...))
	} else {
		p.push(p.expr(in, args...))
	}
}
