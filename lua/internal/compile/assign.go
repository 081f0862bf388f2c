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
	} else if upvalue, ok := target.(syntax.Upvalue); ok {
		f.emit(lua.OP_SETUPVAL, register, slices.Index(f.upvalues, upvalue.Local), 0)
	} else {
		f.line = line
		f.run(new(vm.SetGlobal))
	}
}

func (f *function) assignIndex(target *syntax.Index, value syntax.Expr, line int) {
	top := f.top
	object, key, v := f.operand(target.Object), f.operand(target.Key), f.operand(value)
	f.line, f.top = line, top
	if name, ok := key.Constant.(vm.String); ok {
		f.run(&vm.SetField{Object: object, Key: vm.FieldKey{Key: f.key(string(name))}, Value: v})
	} else {
		f.run(&vm.SetIndex{Object: object, Key: key, Value: v})
	}
	f.nameOperands(target.Object)
}
