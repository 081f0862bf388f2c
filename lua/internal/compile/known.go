package compile

import (
	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// known returns the value of a short literal, of a local that never changes from a known
// value, or of a global or a library's field that is not a table. A table stays a
// look-up, because a library's functions can also run while it loads, when redis is
// another table.
func (f *function) known(e syntax.Expr) (vm.Value, bool) {
	var v vm.Value
	switch e := syntax.Bare(e).(type) {
	case syntax.Nil:
		return vm.Nil, true
	case syntax.Bool:
		return vm.Bool(e), true
	case syntax.Number:
		if e != 0 {
			return vm.Number(e), true
		}
		if f.zero == nil {
			f.zero = vm.Number(e)
		}
		return f.zero, true
	case syntax.String:
		return vm.String(e), len(e) < vm.LongText
	case *syntax.Local:
		return f.valueOf(e)
	case syntax.Upvalue:
		return f.valueOf(e.Local)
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

func (c *chunk) valueOf(local *syntax.Local) (vm.Value, bool) {
	if local.Constant == 0 {
		return nil, false
	}
	return c.values[local.Constant-1], true
}

// remember notes the value that a local is declared with, in case it never changes.
func (c *chunk) remember(local *syntax.Local, v vm.Value) {
	if !local.Assigned {
		c.values = append(c.values, v)
		local.Constant = len(c.values)
	}
}

// settled returns e as an operand if it can be read after the expressions that follow
// it: it is known, or a local that no function can change meanwhile.
func (f *function) settled(e syntax.Expr) (vm.Operand, bool) {
	f.info.Size += operandSize
	if v, ok := f.known(e); ok {
		return vm.Operand{Constant: v}, true
	}
	if local, ok := syntax.Bare(e).(*syntax.Local); ok && (!local.Captured || !local.Assigned) {
		return vm.Operand{Register: local.Register}, true
	}
	return vm.Operand{}, false
}

// key returns a name as a key. All its uses share one, so that a table can tell it by
// its address.
func (c *chunk) key(name string) *vm.Key {
	key := c.keys[name]
	if key == nil {
		key = vm.NewKey(name)
		c.keys[name] = key
	}
	return key
}

// numeric guesses whether e is a number. The machine's own instructions are fastest for
// numbers, and reach the rules for other values by a detour.
func numeric(e syntax.Expr) bool {
	switch e := syntax.Bare(e).(type) {
	case syntax.Number:
		return true
	case *syntax.Local:
		return e.Numeric
	case syntax.Upvalue:
		return e.Numeric
	case *syntax.Unary:
		return e.Op != syntax.Not
	case *syntax.Binary:
		return e.Op <= syntax.Pow
	}
	return false
}

// oftenText guesses whether e is a string that stands for a number, as ARGV[1] and
// the fields of a hash are.
func oftenText(e syntax.Expr) bool {
	index, ok := syntax.Bare(e).(*syntax.Index)
	if !ok {
		return false
	}
	_, isLiteral := index.Key.(syntax.Number)
	return isLiteral || !numeric(index.Key)
}
