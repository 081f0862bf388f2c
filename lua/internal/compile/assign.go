package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// assign follows Lua's order: the tables and keys of the targets, then the
// values, then the stores from right to left.
func (f *function) assign(s *syntax.Assign) {
	if len(s.Targets) == 1 && len(s.Values) == 1 {
		f.assignOne(s.Targets[0], s.Values[0], s.Line)
		return
	}
	held := make([]*syntax.Index, len(s.Targets))
	for i, target := range s.Targets {
		if index, ok := target.(*syntax.Index); ok {
			later := s.Targets[i+1:]
			held[i] = &syntax.Index{Object: f.hold(index.Object, later), Key: f.hold(index.Key, later)}
		}
	}
	first := f.top
	f.pushExactly(len(s.Targets), s.Values)
	for i, target := range slices.Backward(s.Targets) {
		if held[i] == nil {
			f.store(target, first+i, s.Line)
			continue
		}
		f.assignIndex(held[i], &syntax.Local{Register: first + i}, s.Line)
		f.nameOperands(target.(*syntax.Index).Object) // which hold may have replaced
	}
}

// hold evaluates a target's table or key, and returns an expression for the result.
// A local is copied only if it is itself assigned first.
func (f *function) hold(e syntax.Expr, assignedFirst []syntax.Expr) syntax.Expr {
	switch e := syntax.Bare(e).(type) {
	case syntax.String:
		return e
	case *syntax.Local:
		if !slices.Contains(assignedFirst, syntax.Expr(e)) {
			return e
		}
	}
	return &syntax.Local{Register: f.push(e)}
}

func (f *function) assignOne(target, value syntax.Expr, line int) {
	switch target := target.(type) {
	case *syntax.Index:
		f.assignIndex(target, value, line)
		return
	case *syntax.Local:
		if !target.Global {
			f.evaluate(value, target.Register)
			return
		}
	}
	f.store(target, f.register(value), line)
}

// store assigns a register to a variable.
func (f *function) store(target syntax.Expr, register, line int) {
	if local, ok := target.(*syntax.Local); ok && !local.Global {
		f.move(local.Register, register)
	} else if upvalue, ok := target.(*syntax.Upvalue); ok && !upvalue.Global {
		f.emit(lua.OP_SETUPVAL, register, upvalue.Index, 0)
		f.SetsUpvalues = true
	} else {
		f.callHelper(vm.SetGlobal, 0, line)
	}
}

func (f *function) assignIndex(target *syntax.Index, value syntax.Expr, line int) {
	name, isName := syntax.Bare(target.Key).(syntax.String)
	switch appends := isNextIndex(target.Key, target.Object); {
	case isName:
		f.callHelper(f.helper(setField, string(name)), 0, line, target.Object, value)
	case appends && isVariableOrLiteral(value):
		f.callHelper(vm.Append, 0, line, target.Object, value)
	case appends || !likelyInArray(target.Key):
		f.callHelper(vm.SetIndex, 0, line, target.Object, target.Key, value)
	default:
		object, key, v := f.register(target.Object), f.operand(target.Key), f.operand(value)
		f.line = line
		f.emit(lua.OP_SETTABLE, object, key, v)
		f.nameOperands(target.Object)
	}
}

// isNextIndex reports whether key is #object+1, for a local object.
func isNextIndex(key, object syntax.Expr) bool {
	sum, ok := key.(*syntax.Binary)
	if !ok || sum.Op != syntax.Add || sum.Right != syntax.Number(1) {
		return false
	}
	length, ok := sum.Left.(*syntax.Unary)
	return ok && length.Op == syntax.Length && length.Operand == object
}

// isVariableOrLiteral reports that e can be evaluated out of turn.
func isVariableOrLiteral(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Local, *syntax.Upvalue, syntax.String, syntax.Number, syntax.Bool:
		return true
	}
	return false
}
