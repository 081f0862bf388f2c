package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// loop is the innermost loop being compiled.
type loop struct {
	locals int // in scope outside it
	breaks []int
}

func (f *function) statements(block syntax.Block) {
	for _, statement := range block {
		f.statement(statement)
	}
}

// block compiles statements in a scope that starts with the given locals.
func (f *function) block(block syntax.Block, locals ...*syntax.Local) {
	outer, top := len(f.locals), f.top
	f.declare(locals...)
	f.statements(block)
	f.closeLocals(outer)
	f.locals, f.top = f.locals[:outer], top
}

// closeLocals gives closures their own copy of all but the first n locals.
func (f *function) closeLocals(n int) {
	if i := slices.IndexFunc(f.locals[n:], func(l *syntax.Local) bool { return l.Captured }); i >= 0 {
		f.emit(lua.OP_CLOSE, f.locals[n+i].Register, 0, 0)
	}
}

func (f *function) statement(s syntax.Stmt) {
	top := f.top
	switch s := s.(type) {
	case *syntax.Declare:
		f.pushExactly(len(s.Names), s.Values)
		f.top = top
		f.declare(s.Names...)
		return
	case *syntax.DeclareFunction:
		f.declare(s.Name)
		f.closure(s.Function, s.Name.Register)
		return
	case *syntax.Call:
		f.pushValues(s, 0)
	case *syntax.Assign:
		f.assign(s)
	case *syntax.Return:
		f.returnValues(s.Values)
	case *syntax.If:
		f.ifStatement(s)
	case syntax.Block:
		f.block(s)
	case syntax.Break:
		f.closeLocals(f.loop.locals)
		f.loop.breaks = append(f.loop.breaks, f.jump())
	default:
		f.loopStatement(s)
	}
	f.top = top
}

func (f *function) ifStatement(s *syntax.If) {
	var done []int
	for i, condition := range s.Conditions {
		otherwise := f.branch(condition, false, nil)
		f.block(s.Blocks[i])
		if i < len(s.Conditions)-1 || len(s.Else) > 0 {
			done = append(done, f.jump())
		}
		f.land(otherwise...)
	}
	f.block(s.Else)
	f.land(done...)
}

func (f *function) loopStatement(s syntax.Stmt) {
	outer := f.loop
	f.loop, f.loops = &loop{locals: len(f.locals)}, true
	switch s := s.(type) {
	case *syntax.While:
		start := len(f.code)
		f.loop.breaks = f.branch(s.Condition, false, nil)
		f.block(s.Body)
		f.poll(start)
		f.aim(start, f.jump())
	case *syntax.Repeat:
		f.repeatLoop(s)
	case *syntax.NumericFor:
		f.numericFor(s)
	case *syntax.GenericFor:
		f.genericFor(s)
	}
	f.land(f.loop.breaks...)
	f.loop = outer
}

// poll ends an iteration of the loop that begins at start.
func (f *function) poll(start int) {
	if len(f.code)-start > shortLoop {
		f.callHelper(vm.Poll, 0, f.line)
		return
	}
	top := f.top
	f.emit(lua.OP_GETTABLE, f.link, f.link, f.constantOperand(vm.Number(1)))
	f.top = top
}

func (f *function) repeatLoop(s *syntax.Repeat) {
	start, outer := len(f.code), len(f.locals)
	f.statements(s.Body)
	done := f.branch(s.Until, true, nil)
	f.closeLocals(outer)
	f.poll(start)
	f.aim(start, f.jump())
	f.land(done...)
	f.closeLocals(outer)
	f.locals = f.locals[:outer]
}

func (f *function) numericFor(s *syntax.NumericFor) {
	base, bounds := f.top, []syntax.Expr{s.Start, s.Limit, s.Step}
	convert := !isNumber(s.Start) || !isNumber(s.Limit) || !isNumber(s.Step)
	if convert {
		f.pushConstant(vm.ForBounds)
	}
	for _, bound := range bounds {
		f.push(bound)
	}
	if f.line = s.Line; convert {
		f.call(base, len(bounds), len(bounds))
	}
	prepare := f.append(vm.ABx(lua.OP_FORPREP, base, 0))
	start := len(f.code)
	f.block(s.Body, s.Name)
	f.poll(start)
	f.land(prepare)
	f.aim(start, f.append(vm.ABx(lua.OP_FORLOOP, base, 0)))
}

// isNumber reports that e can only give a number.
func isNumber(e syntax.Expr) bool {
	switch e := syntax.Bare(e).(type) {
	case syntax.Number:
		return true
	case *syntax.Unary:
		return e.Op == syntax.Length
	}
	return false
}

// genericFor calls the iterator as any function is called. The machine's own
// instruction would recurse in Go, where no depth is counted.
func (f *function) genericFor(s *syntax.GenericFor) {
	const state = 3 // the iterator, its subject and the control variable
	base := f.top
	first := base + state
	f.pushExactly(state, s.Values)
	enter := f.jump()

	start := len(f.code)
	f.move(first-1, first)
	f.block(s.Body, s.Names...)
	f.poll(start)

	f.land(enter)
	for i := range state {
		f.move(f.reserve(1), base+i)
	}
	f.line = s.Line
	f.call(first, state-1, len(s.Names))
	f.nameOperand(0, vm.Iterator, "(for generator)")
	f.emit(lua.OP_EQ, 0, first, f.constantOperand(vm.Nil))
	f.aim(start, f.jump())
}
