package vm

import "github.com/tenon-server/tenon/lua/internal/number"

// ArgError raises the error for a bad argument of the running function.
func (t *Thread) ArgError(n int, problem string) {
	name, ok := t.level(1).operand(Callee)
	if !ok {
		name.Text = "?"
	}
	if name.Kind == Method {
		if n--; n == 0 {
			t.Errorf("calling '%s' on bad self (%s)", name.Text, problem)
		}
	}
	t.Errorf("bad argument #%d to '%s' (%s)", n, name.Text, problem)
}

// ArgCheck raises ArgError unless ok.
func (t *Thread) ArgCheck(ok bool, n int, problem string) {
	if !ok {
		t.ArgError(n, problem)
	}
}

// ArgTypeError raises the error for an argument that is not of the expected type.
func (t *Thread) ArgTypeError(n int, expected string) {
	got := "no value"
	if n <= t.Count() {
		got = TypeName(t.Arg(n))
	}
	t.ArgError(n, expected+" expected, got "+got)
}

// AnyArg returns an argument that must be there, even if it is nil.
func (t *Thread) AnyArg(n int) Value {
	t.ArgCheck(n <= t.Count(), n, "value expected")
	return t.Arg(n)
}

// TableArg returns an argument that must be a table.
func (t *Thread) TableArg(n int) *Table {
	table, ok := AsTable(t.Arg(n))
	if !ok {
		t.ArgTypeError(n, "table")
	}
	return table
}

// FunctionArg returns an argument that must be a function.
func (t *Thread) FunctionArg(n int) *Function {
	fn, ok := t.Arg(n).(*Function)
	if !ok {
		t.ArgTypeError(n, "function")
	}
	return fn
}

// StringArg returns an argument that must be a string or a number.
func (t *Thread) StringArg(n int) string {
	if s, ok := t.Arg(n).(String); ok {
		return string(s)
	}
	s, ok := t.ToString(t.Arg(n))
	if !ok {
		t.ArgTypeError(n, "string")
	}
	return s
}

// OptionalString is StringArg, with a default for nil.
func (t *Thread) OptionalString(n int, otherwise string) string {
	if IsNil(t.Arg(n)) {
		return otherwise
	}
	return t.StringArg(n)
}

// NumberArg returns an argument that must be a number or a numeric string.
func (t *Thread) NumberArg(n int) float64 {
	if f, ok := t.Arg(n).(Number); ok {
		return float64(f)
	}
	f, ok := t.ToNumber(t.Arg(n))
	if !ok {
		t.ArgTypeError(n, "number")
	}
	return f
}

// IntegerArg is NumberArg, truncated.
func (t *Thread) IntegerArg(n int) int { return int(number.Int64(t.NumberArg(n))) }

// OptionalInteger is IntegerArg, with a default for nil.
func (t *Thread) OptionalInteger(n, otherwise int) int {
	if IsNil(t.Arg(n)) {
		return otherwise
	}
	return t.IntegerArg(n)
}

// IntArg is IntegerArg for the arguments that Lua cuts to 32 bits.
func (t *Thread) IntArg(n int) int { return int(int32(t.IntegerArg(n))) }

// OptionalInt is IntArg, with a default for nil.
func (t *Thread) OptionalInt(n, otherwise int) int {
	return int(int32(t.OptionalInteger(n, otherwise)))
}

// OptionArg returns the index in options of a string argument.
func (t *Thread) OptionArg(n int, options ...string) int {
	name := CString(t.StringArg(n))
	for i, option := range options {
		if name == option {
			return i
		}
	}
	t.ArgError(n, "invalid option '"+name+"'")
	return 0
}
