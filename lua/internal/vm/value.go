// Package vm runs compiled Lua on gopher-lua's virtual machine.
//
// That machine dispatches the instructions, and keeps the registers, call frames
// and closures. Wherever it would answer otherwise than Lua 5.1, allocate without
// bound or run without polling, control reaches this package instead: through a
// Helper in the compiled code, or through a metatable that no script sees.
package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/number"
)

// The kinds of Value, besides *Table (see AsTable), *Thread and Null.
type (
	// Value is any Lua value.
	Value = lua.LValue
	// Bool is a boolean.
	Bool = lua.LBool
	// Number is a number. Machine.Number makes a Value of one more cheaply than
	// a conversion does.
	Number = lua.LNumber
	// String is a string. One that a script can see comes from Machine.String,
	// which counts its memory, and must be cloned to outlive the call.
	String = lua.LString
	// Function is a function.
	Function = lua.LFunction
)

// The values that are not made anew.
var (
	Nil   = lua.LNil
	True  = Value(Bool(true))
	False = Value(Bool(false))
	// Null is cjson.null, the only userdata.
	Null Value = null{}
)

type null struct{}

func (null) String() string       { return "userdata: (nil)" }
func (null) Type() lua.LValueType { return lua.LTUserData }

// IsNil reports whether v is nil.
func IsNil(v Value) bool {
	_, ok := v.(*lua.LNilType)
	return ok
}

// Truthy reports whether v is neither nil nor false.
func Truthy(v Value) bool {
	b, ok := v.(Bool)
	return bool(b) || !ok && !IsNil(v)
}

// TypeName returns the name of v's type.
func TypeName(v Value) string { return v.Type().String() }

// ToNumber converts a number or a numeric string.
func (m *Machine) ToNumber(v Value) (float64, bool) {
	switch v := v.(type) {
	case Number:
		return float64(v), true
	case String:
		if n, ok := number.ParseDigits(string(v)); ok {
			return n, true
		}
		return Parse(m, string(v), number.Parse)
	}
	return 0, false
}

// Parse applies a parser that cannot poll to a text that may be very long.
func Parse[A, B any](m *Machine, text string, parser func(string) (A, B)) (A, B) {
	if len(text) <= 4*piece {
		m.Work(len(text))
		return parser(text)
	}
	var a A
	var b B
	m.aside(func() { a, b = parser(text) })
	return a, b
}

// ToString converts a string or a number.
func (m *Machine) ToString(v Value) (string, bool) {
	switch v := v.(type) {
	case String:
		return string(v), true
	case Number:
		return string(m.NumberText(v).(String)), true
	}
	return "", false
}

// NumberText is tostring for a number.
func (m *Machine) NumberText(n Number) Value {
	return m.Bytes(number.Append(m.scratch[:0], float64(n)))
}

// MaxNumberLength is room enough for any number as tostring spells it.
const MaxNumberLength = 24

// CString returns s up to its first zero byte, which is all that Redis reads of
// a string in the places where it handles one as C does.
func CString(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}
