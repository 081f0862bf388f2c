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
	if i := slices.IndexFunc(f.locals[n:], func(l *syntax.Local) bool { return l.Captured && l.Constant == 0 }); i >= 0 {
		f.emit(lua.OP_CLOSE, f.locals[n+i].Register, 0, 0)
	}
}

func (f *function) statement(s syntax.Stmt) {
	top := f.top
	switch s := s.(type) {
	case *syntax.Declare:
		f.localStatement(s)
		return
	case *syntax.DeclareFunction:
		f.declare(s.Name)
		f.closure(s.Function, s.Name.Register, s.Name)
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

func (f *function) localStatement(s *syntax.Declare) {
	if len(s.Names) == 1 && len(s.Values) == 1 {
		if tree, ok := s.Values[0].(*syntax.Function); ok {
			f.declare(s.Names[0])
			f.closure(tree, s.Names[0].Register, s.Names[0])
			return
		}
	}
	top := f.top
	f.pushExactly(len(s.Names), s.Values)
	f.top = top
	f.declare(s.Names...)
	for i, e := range s.Values[:min(len(s.Names), len(s.Values))] {
		s.Names[i].Numeric = numeric(e)
		if v, ok := f.known(e); ok && v != vm.Number(0) { // each function has a zero of its own
			f.remember(s.Names[i], v)
		}
	}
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
	f.loop = &loop{locals: len(f.locals)}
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
func (f *function) poll(start int) { f.run(&vm.Poll{Work: f.workSince(start)}) }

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
	base := f.push(s.Start)
	f.push(s.Limit)
	f.push(s.Step)
	if f.line = s.Line; !isNumber(s.Start) || !isNumber(s.Limit) || !isNumber(s.Step) {
		f.run(&vm.ForBounds{Base: base})
	}
	s.Name.Numeric = true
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

func (f *function) genericFor(s *syntax.GenericFor) {
	const state = 3 // the iterator, its subject and the control variable
	base := f.top
	first := base + state
	f.pushExactly(state, s.Values)
	enter := f.jump()
	start := len(f.code)

	if items := f.isCallOf("ipairs", s.Values); len(s.Names) <= 2 && (items || f.isCallOf("pairs", s.Values)) {
		f.block(s.Body, s.Names...)
		f.land(enter)
		f.line = s.Line
		f.run(&vm.Iteration{Base: base, Variables: len(s.Names), Work: f.workSince(start), Items: items})
		f.aim(start, f.jump())
		return
	}

	// Any other iterator is called as any function is. The machine's own instruction
	// would recurse in Go, where no depth is counted.
	f.move(first-1, first)
	f.block(s.Body, s.Names...)
	f.poll(start)
	f.land(enter)
	step := &vm.Call{Base: first, Args: state - 1, Results: len(s.Names)}
	for i := range state {
		step.Copies = append(step.Copies, vm.Copy{From: vm.Operand{Register: base + i}, To: f.reserve(1)})
	}
	f.line = s.Line
	f.run(step)
	f.nameOperand(vm.Callee, vm.Iterator, "(for generator)")
	f.call(first, step.Args, step.Results)
	f.nameOperand(vm.Callee, vm.Iterator, "(for generator)")
	f.emit(lua.OP_EQ, 0, first, nilOperand)
	f.aim(start, f.jump())
}

// isCallOf reports whether a list is one call of a function of the standard library.
func (f *function) isCallOf(name string, list []syntax.Expr) bool {
	call, ok := list[0].(*syntax.Call)
	if !ok || len(list) > 1 || call.Method != "" {
		return false
	}
	callee, ok := f.known(call.Callee)
	return ok && callee == f.Globals.Get(vm.String(name))
}
