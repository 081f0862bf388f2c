package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// maxDepth bounds chains such as a+b+c, which the parser reads without recursion.
const maxDepth = 50_000

func (f *function) descend() {
	if f.depth++; f.depth > maxDepth {
		f.fail("chunk has too many syntax levels")
	}
}

// register evaluates e and returns a register that holds it: its own if it is a
// local, or else a new one.
func (f *function) register(e syntax.Expr) int {
	if local, ok := syntax.Bare(e).(*syntax.Local); ok {
		return local.Register
	}
	return f.push(e)
}

// operand is register for the operands that may also be constants. As in Lua, a local
// is read only by the instruction, which shows if a later operand assigns to it.
func (f *function) operand(e syntax.Expr) vm.Operand {
	if v, ok := f.known(e); ok {
		return vm.Operand{Constant: v}
	}
	return vm.Operand{Register: f.register(e)}
}

// snapshot is operand for the places where Lua copies a local at once.
func (f *function) snapshot(e syntax.Expr) vm.Operand {
	if operand, ok := f.settled(e); ok {
		return operand
	}
	return vm.Operand{Register: f.push(e)}
}

// push evaluates e into a new register.
func (f *function) push(e syntax.Expr) int {
	register := f.top
	f.evaluate(e, register)
	f.reserve(1)
	return register
}

// evaluate puts the value of e in target, which is a local's register or the top.
// A local is written only by the last instruction, since e may read it.
func (f *function) evaluate(e syntax.Expr, target int) {
	f.descend()
	top := f.top
	if !f.evaluateInPlace(syntax.Bare(e), target) {
		f.evaluateOnTop(syntax.Bare(e))
		f.move(target, top)
	}
	f.top = top
	f.depth--
}

// evaluateInPlace handles the expressions that end in one instruction, and reports
// whether e was one.
func (f *function) evaluateInPlace(e syntax.Expr, target int) bool {
	if v, ok := f.known(e); ok {
		f.load(target, v)
		return true
	}
	switch e := e.(type) {
	case syntax.String:
		f.run(&vm.LoadText{Target: target, Text: vm.String(e)})
	case *syntax.Local:
		f.move(target, e.Register)
	case syntax.Upvalue:
		f.emit(lua.OP_GETUPVAL, target, slices.Index(f.upvalues, e.Local), 0)
	case *syntax.Global:
		f.line = e.Line
		f.run(&vm.GetGlobal{Target: target, Key: vm.FieldKey{Key: f.key(e.Name)}})
	case *syntax.Index:
		f.index(e, target)
	case *syntax.Unary:
		f.unary(e, target)
	case *syntax.Binary:
		switch {
		case e.Op <= syntax.Pow:
			f.arithmetic(e, target)
		case e.Op == syntax.Concat:
			f.concat(e, target)
		default:
			return false
		}
	default:
		return false
	}
	return true
}

// evaluateOnTop puts the value of e in the first free register.
func (f *function) evaluateOnTop(e syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Call, syntax.Varargs:
		f.pushValues(e, 1)
	case *syntax.Table:
		f.table(e)
	case *syntax.Function:
		f.closure(e, f.top, nil)
	case *syntax.Binary:
		if e.Op >= syntax.And {
			f.choice(e)
			return
		}
		whenTrue := f.branch(e, true, nil)
		result := f.reserve(1)
		f.emit(lua.OP_LOADBOOL, result, 0, 1) // and skip the next
		f.land(whenTrue...)
		f.emit(lua.OP_LOADBOOL, result, 1, 0)
	}
}

func (f *function) index(e *syntax.Index, target int) {
	object, key := f.operand(e.Object), f.operand(e.Key)
	f.line = e.Line
	if name, ok := key.Constant.(vm.String); ok {
		f.run(&vm.GetField{Target: target, Object: object, Key: vm.FieldKey{Key: f.key(string(name))}})
	} else if numeric(e.Key) && object.Constant == nil {
		f.emit(lua.OP_GETTABLE, target, object.Register, f.encode(key))
	} else {
		f.run(&vm.GetIndex{Target: target, Object: object, Key: key})
	}
	f.nameOperands(e.Object)
}

func (f *function) unary(e *syntax.Unary, target int) {
	if e.Op == syntax.Length {
		f.length(e, 0, target)
		return
	}
	op, operand := lua.OP_NOT, f.register(e.Operand)
	if f.line = e.Line; e.Op == syntax.Negate {
		op = lua.OP_UNM
	}
	f.emit(op, target, operand, 0)
	f.nameOperands(e.Operand)
}

func (f *function) length(e *syntax.Unary, plus, target int) {
	operand := f.operand(e.Operand)
	f.line = e.Line
	f.run(&vm.Length{Target: target, Operand: operand, Plus: plus})
	f.nameOperands(e.Operand)
}

func (f *function) arithmetic(e *syntax.Binary, target int) {
	if length, ok := e.Left.(*syntax.Unary); ok && length.Op == syntax.Length && e.Op == syntax.Add && e.Right == syntax.Number(1) {
		f.length(length, 1, target)
		return
	}
	left, right := f.operand(e.Left), f.operand(e.Right)
	f.line = e.Line
	if step, _ := right.Constant.(vm.Number); step != 0 && e.Op <= syntax.Sub && !oftenText(e.Left) { // it cannot give -0
		f.emit(lua.OP_ADD+int(e.Op), target, f.encode(left), f.encode(right))
	} else {
		f.run(&vm.Arithmetic{Target: target, Op: number.Op(e.Op), Left: left, Right: right})
	}
	f.nameOperands(e.Left, e.Right)
}

func (f *function) concat(e *syntax.Binary, target int) {
	parts := []syntax.Expr{e}
	for {
		last, ok := syntax.Bare(parts[len(parts)-1]).(*syntax.Binary)
		if !ok || last.Op != syntax.Concat {
			break
		}
		parts = append(parts[:len(parts)-1], last.Left, last.Right)
		e = last
	}
	helper := &vm.Concat{Target: target, Parts: make([]vm.Operand, len(parts))}
	for i, part := range parts {
		helper.Parts[i] = f.snapshot(part)
	}
	f.line = e.Line
	f.run(helper)
	f.nameOperands(parts...)
}

// choice evaluates "and" or "or" for its value.
func (f *function) choice(e *syntax.Binary) {
	left := e.Left
	var toRight []int
	if inner, ok := syntax.Bare(left).(*syntax.Binary); ok && e.Op == syntax.Or && inner.Op == syntax.And {
		// In "a and b or c", a is never the result, so it is only tested.
		toRight, left = f.branch(inner.Left, false, nil), inner.Right
	}
	result := f.push(left)
	f.emit(lua.OP_TEST, result, 0, flag(e.Op == syntax.Or))
	done := f.jump()
	f.land(toRight...)
	f.top = result
	f.push(e.Right)
	f.land(done)
}

// branch tests e, and appends to jumps those that are taken when its truth is
// when. Otherwise the code goes on.
func (f *function) branch(e syntax.Expr, when bool, jumps []int) []int {
	f.descend()
	defer func(top int) { f.top, f.depth = top, f.depth-1 }(f.top)

	switch e := syntax.Bare(e).(type) {
	case syntax.Bool:
		if bool(e) == when {
			jumps = append(jumps, f.jump())
		}
		return jumps
	case *syntax.Unary:
		if e.Op == syntax.Not {
			return f.branch(e.Operand, !when, jumps)
		}
	case *syntax.Binary:
		switch {
		case e.Op == syntax.And && !when, e.Op == syntax.Or && when:
			return f.branch(e.Right, when, f.branch(e.Left, when, jumps))
		case e.Op == syntax.And, e.Op == syntax.Or:
			decided := f.branch(e.Left, !when, nil)
			jumps = f.branch(e.Right, when, jumps)
			f.land(decided...)
			return jumps
		case e.Op >= syntax.Equal:
			f.compare(e, when)
			return append(jumps, f.jump())
		}
	}
	f.emit(lua.OP_TEST, f.register(e), 0, flag(when))
	return append(jumps, f.jump())
}

// compare emits the test that skips the next instruction unless e's truth is when.
func (f *function) compare(e *syntax.Binary, when bool) {
	left, right := f.operand(e.Left), f.operand(e.Right)
	if f.line = e.Line; e.Op <= syntax.NotEqual {
		f.emit(lua.OP_EQ, flag(when == (e.Op == syntax.Equal)), f.encode(left), f.encode(right))
		return
	}
	if e.Op >= syntax.Greater {
		left, right = right, left
	}
	orEqual := e.Op == syntax.LessEqual || e.Op == syntax.GreaterEqual
	if numeric(e.Left) || numeric(e.Right) {
		f.emit(lua.OP_LT+flag(orEqual), flag(when), f.encode(left), f.encode(right))
	} else {
		f.run(&vm.Order{Left: left, Right: right, OrEqual: orEqual, When: when})
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// closure makes a function in target, which no live register is above. If it is
// declared as a local, that is name.
func (f *function) closure(tree *syntax.Function, target int, name *syntax.Local) {
	upvalues := slices.DeleteFunc(tree.Upvalues, func(l *syntax.Local) bool { return l.Constant != 0 })
	onlyItself := len(upvalues) == 1 && upvalues[0] == name && !name.Assigned
	if f.once && f.loop == nil && (len(upvalues) == 0 || onlyItself) {
		// Each run would make one such function, and the same, so they can share it.
		fn := new(vm.Function)
		if name != nil {
			f.remember(name, fn)
		}
		fn.Proto = f.compileFunction(tree, nil, false)
		f.load(target, fn)
		return
	}
	if len(f.inner) >= maxOperand {
		f.fail("constant table overflow")
	}
	f.inner = append(f.inner, f.compileFunction(tree, upvalues, false))
	if len(upvalues) > 0 { // only then can closures pile up outside any table
		f.run(&vm.CountClosure{Upvalues: len(upvalues)})
	}
	f.append(vm.ABx(lua.OP_CLOSURE, target, len(f.inner)-1))
	for _, local := range upvalues {
		if index := slices.Index(f.upvalues, local); index >= 0 {
			f.emit(lua.OP_GETUPVAL, 0, index, 0)
		} else {
			f.emit(lua.OP_MOVE, 0, local.Register, 0)
		}
	}
}
