package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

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

// known returns the value of a literal, or of a global or a library's field that
// is not a table. A table stays a look-up, because a library's functions can also
// run while it loads, when redis is another table.
func (f *function) known(e syntax.Expr) (vm.Value, bool) {
	var v vm.Value
	switch e := syntax.Bare(e).(type) {
	case syntax.Nil:
		return vm.Nil, true
	case syntax.Bool:
		return vm.Bool(e), true
	case syntax.Number:
		return vm.Number(e), true
	case syntax.String:
		return vm.String(e), true
	case *syntax.Global:
		v = f.Globals.Get(vm.String(e.Name))
	case *syntax.Index:
		global, isGlobal := e.Object.(*syntax.Global)
		key, isString := e.Key.(syntax.String)
		if !isGlobal || !isString {
			return nil, false
		}
		library, ok := vm.AsTable(f.Globals.Get(vm.String(global.Name)))
		if !ok || !library.ReadOnly() {
			return nil, false
		}
		v = library.Get(vm.String(key))
	default:
		return nil, false
	}
	_, isTable := vm.AsTable(v)
	return v, f.binds && !isTable && !vm.IsNil(v)
}

// register evaluates e and returns a register that holds it: its own if it is a
// local, or else a new one.
func (f *function) register(e syntax.Expr) int {
	if local, ok := syntax.Bare(e).(*syntax.Local); ok {
		return local.Register
	}
	return f.push(e)
}

// operand is register for the operands that may also be constants.
func (f *function) operand(e syntax.Expr) int {
	if v, ok := f.known(e); ok {
		return f.constantOperand(v)
	}
	return f.register(e)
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

// evaluateInPlace handles the expressions that end in one instruction of the
// machine's own, and reports whether e was one.
func (f *function) evaluateInPlace(e syntax.Expr, target int) bool {
	if v, ok := f.known(e); ok {
		f.load(target, v)
		return true
	}
	switch e := e.(type) {
	case *syntax.Local:
		f.move(target, e.Register)
	case *syntax.Upvalue:
		f.emit(lua.OP_GETUPVAL, target, e.Index, 0)
	case *syntax.Index:
		if !likelyInArray(e.Key) {
			return false
		}
		object, key := f.register(e.Object), f.operand(e.Key)
		f.line = e.Line
		f.emit(lua.OP_GETTABLE, target, object, key)
		f.nameOperands(e.Object)
	case *syntax.Unary:
		if e.Op == syntax.Length {
			return false
		}
		op, operand := lua.OP_NOT, f.register(e.Operand)
		if f.line = e.Line; e.Op == syntax.Negate {
			op = lua.OP_UNM
		}
		f.emit(op, target, operand, 0)
		f.nameOperands(e.Operand)
	case *syntax.Binary:
		if e.Op > syntax.Div {
			return false
		}
		f.arithmetic(e, target)
	default:
		return false
	}
	return true
}

// arithmetic evaluates +, -, * or /. The machine stores -0 as 0, so where the
// result could be -0, a zero is worked out again by a helper.
func (f *function) arithmetic(e *syntax.Binary, target int) {
	left, right := f.operand(e.Left), f.operand(e.Right)
	signed := e.Op >= syntax.Mul || !isNonzero(e.Left) && !isNonzero(e.Right)
	result := target
	if signed && (target == left || target == right || target == f.top) {
		result = f.reserve(1)
	}
	f.line = e.Line
	f.emit(lua.OP_ADD+int(e.Op), result, left, right)
	if f.nameOperands(e.Left, e.Right); !signed {
		return
	}
	f.emit(lua.OP_EQ, 0, result, f.constantOperand(zero))
	nonzero := f.jump()
	base := f.pushConstant(vm.SignedZero[e.Op])
	for _, operand := range [...]int{result, left, right} {
		if operand&constantBit != 0 {
			f.pushConstant(f.constants[operand&^constantBit])
		} else {
			f.move(f.reserve(1), operand)
		}
	}
	f.call(base, 3, 1)
	f.move(result, base)
	f.land(nonzero)
	f.move(target, result)
}

func isNonzero(e syntax.Expr) bool {
	n, ok := syntax.Bare(e).(syntax.Number)
	return ok && n != 0
}

// likelyInArray guesses whether a key is in a table's array. If so, the machine's
// own instruction is fastest; if not, it reaches the helper by a detour.
func likelyInArray(key syntax.Expr) bool {
	switch key := syntax.Bare(key).(type) {
	case syntax.String:
		return false
	case *syntax.Binary:
		return key.Op != syntax.Concat
	}
	return true
}

// evaluateOnTop puts the value of e in the first free register.
func (f *function) evaluateOnTop(e syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Call, syntax.Varargs:
		f.pushValues(e, 1)
	case *syntax.Global:
		f.callHelper(f.helper(getGlobal, e.Name), 1, e.Line)
	case *syntax.Index:
		if name, ok := syntax.Bare(e.Key).(syntax.String); ok {
			f.callHelper(f.helper(getField, string(name)), 1, e.Line, e.Object)
		} else {
			f.callHelper(vm.Index, 1, e.Line, e.Object, e.Key)
		}
	case *syntax.Unary:
		f.callHelper(vm.Length, 1, e.Line, e.Operand)
	case *syntax.Binary:
		f.binary(e)
	case *syntax.Table:
		f.table(e)
	case *syntax.Function:
		f.closure(e, f.top)
	}
}

func (f *function) binary(e *syntax.Binary) {
	switch e.Op {
	case syntax.Mod:
		f.callHelper(vm.Modulo, 1, e.Line, e.Left, e.Right)
	case syntax.Pow:
		f.callHelper(vm.Power, 1, e.Line, e.Left, e.Right)
	case syntax.Concat:
		f.concat(e)
	case syntax.And, syntax.Or:
		f.choice(e)
	default:
		whenTrue := f.branch(e, true, nil)
		result := f.reserve(1)
		f.emit(lua.OP_LOADBOOL, result, 0, 1) // and skip the next
		f.land(whenTrue...)
		f.emit(lua.OP_LOADBOOL, result, 1, 0)
	}
}

func (f *function) concat(e *syntax.Binary) {
	parts := []syntax.Expr{e}
	for {
		last, ok := syntax.Bare(parts[len(parts)-1]).(*syntax.Binary)
		if !ok || last.Op != syntax.Concat {
			break
		}
		parts = append(parts[:len(parts)-1], last.Left, last.Right)
		e = last
	}
	base := f.pushConstant(vm.Concat)
	for _, part := range parts {
		f.push(part)
	}
	f.line = e.Line
	f.call(base, len(parts), 1)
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
	switch f.line = e.Line; e.Op {
	case syntax.Equal, syntax.NotEqual:
		f.emit(lua.OP_EQ, flag(when == (e.Op == syntax.Equal)), left, right)
	case syntax.Less:
		f.emit(lua.OP_LT, flag(when), left, right)
	case syntax.LessEqual:
		f.emit(lua.OP_LE, flag(when), left, right)
	case syntax.Greater:
		f.emit(lua.OP_LT, flag(when), right, left)
	default:
		f.emit(lua.OP_LE, flag(when), right, left)
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// closure makes a function in target, which no live register is above.
func (f *function) closure(tree *syntax.Function, target int) {
	if len(f.inner) >= maxOperand {
		f.fail("constant table overflow")
	}
	f.inner = append(f.inner, f.compileFunction(tree, false))
	if len(tree.Upvalues) > 0 { // only then can closures pile up outside any table
		f.callHelper(vm.CountClosure(len(tree.Upvalues)), 0, tree.Line)
	}
	f.append(vm.ABx(lua.OP_CLOSURE, target, len(f.inner)-1))
	for _, local := range tree.Upvalues {
		if index := slices.Index(f.upvalues, local); index >= 0 {
			f.emit(lua.OP_GETUPVAL, 0, index, 0)
		} else {
			f.emit(lua.OP_MOVE, 0, local.Register, 0)
		}
	}
}
