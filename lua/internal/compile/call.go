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
		base, args := f.pushCall(call)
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

// pushCall pushes a function and its arguments.
func (f *function) pushCall(call *syntax.Call) (base, args int) {
	base = f.top
	if call.Method != "" {
		f.callHelper(f.helper(getMethod, call.Method), 2, call.Line, call.Callee)
	} else {
		f.push(call.Callee)
	}
	if _, builtIn := f.known(call.Callee); !builtIn || call.Method != "" {
		f.calls = true
	}
	if args = f.pushAll(call.Args...); args != vm.All {
		args = f.top - base - 1
	}
	f.line = call.Line
	return base, args
}

func (f *function) nameCallee(call *syntax.Call) {
	if call.Method != "" {
		f.nameOperand(0, vm.Method, call.Method)
	} else {
		f.nameOperands(call.Callee)
	}
}

func (f *function) returnValues(values []syntax.Expr) {
	if len(values) == 1 {
		if call, ok := values[0].(*syntax.Call); ok {
			base, args := f.pushCall(call)
			f.emit(lua.OP_TAILCALL, base, args+1, 0)
			f.nameCallee(call)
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
