package compile

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// multiple reports whether e can give any number of values.
func multiple(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Call, syntax.Varargs:
		return true
	}
	return false
}

// pushValues pushes n values, or vm.All, of an expression that is multiple.
func (f *function) pushValues(e syntax.Expr, n int) {
	if call, ok := e.(*syntax.Call); ok {
		base, args := f.pushCall(call, n)
		f.call(base, args, n)
		f.nameCallee(call)
		return
	}
	f.emit(lua.OP_VARARG, f.reserve(max(n, 0)), n+1, 0)
}

// pushAll pushes a list of expressions, and returns the number of values, which
// is vm.All if the last one decides it.
func (f *function) pushAll(list ...syntax.Expr) int {
	for i, e := range list {
		if i == len(list)-1 && multiple(e) {
			f.pushValues(e, vm.All)
			return vm.All
		}
		f.push(e)
	}
	return len(list)
}

// pushExactly pushes a list of expressions, cut or padded to n values.
func (f *function) pushExactly(n int, list []syntax.Expr) {
	end := f.top + n
	for i, e := range list {
		if i == len(list)-1 && multiple(e) {
			f.pushValues(e, max(end-f.top, 0))
		} else {
			f.push(e)
		}
	}
	if missing := end - f.top; missing > 0 {
		f.emit(lua.OP_LOADNIL, f.reserve(missing), end-1, 0)
	}
	f.top = end
}

// pushCall pushes a function and its arguments, and calls it if it is written in Go.
// The next instruction must be the call of any other function.
func (f *function) pushCall(call *syntax.Call, results int) (base, args int) {
	helper := &vm.Call{Base: f.top, Results: results, Copies: make([]vm.Copy, 0, len(call.Args))}
	pass := func(e syntax.Expr) {
		if operand, ok := f.settled(e); ok {
			helper.Copies = append(helper.Copies, vm.Copy{From: operand, To: f.reserve(1)})
		} else {
			f.push(e)
		}
	}
	if call.Method != "" {
		f.pushMethod(call)
	} else if callee, ok := f.known(call.Callee); ok && vm.Direct(callee) != nil {
		helper.Direct = vm.Direct(callee)
		f.reserve(1)
	} else {
		pass(call.Callee)
	}
	for i, arg := range call.Args {
		if i == len(call.Args)-1 && multiple(arg) {
			f.pushValues(arg, vm.All)
			helper.Args = vm.All
		} else {
			pass(arg)
		}
	}
	if helper.Args != vm.All {
		helper.Args = f.top - helper.Base - 1
	}
	f.line = call.Line
	f.run(helper)
	f.nameCallee(call)
	return helper.Base, helper.Args
}

// pushMethod pushes a method and its object.
func (f *function) pushMethod(call *syntax.Call) {
	base := f.top
	object := f.operand(call.Callee)
	f.line, f.top = call.Line, base
	f.run(&vm.GetMethod{Target: f.reserve(2), Object: object, Key: vm.FieldKey{Key: f.key(call.Method)}})
	f.nameOperands(call.Callee)
}

func (f *function) returnValues(values []syntax.Expr) {
	if len(values) == 1 {
		if call, ok := values[0].(*syntax.Call); ok {
			base, args := f.pushCall(call, vm.All)
			f.emit(lua.OP_TAILCALL, base, args+1, 0)
			f.nameCallee(call)
			f.emit(lua.OP_RETURN, base, 0, 0)
			return
		}
		if !multiple(values[0]) {
			f.emit(lua.OP_RETURN, f.register(values[0]), 2, 0)
			return
		}
	}
	first := f.top
	f.emit(lua.OP_RETURN, first, f.pushAll(values...)+1, 0)
}
