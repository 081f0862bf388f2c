package vm

import (
	"context"
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// This file holds all of the runtime's unsafe code. gopher-lua's API cannot
// count what a stack holds, catch an error without detaching shared upvalues,
// resume a coroutine with the right number of values, size a table, or reach a Lua
// function's registers. So these types repeat the layout of its own, and TestLayout
// fails if a new version of the library changes one.

type tableLayout struct {
	Metatable Value
	array     []Value
	_         map[Value]Value
	_         map[string]Value
	_         []Value
	_         map[Value]int
}

type stateLayout struct {
	_            *lua.Global
	_            *lua.LState
	_            *lua.LTable
	_            func(*lua.LState)
	_            bool
	_            lua.Options
	_            int32
	reg          *registers
	stack        interface{ Sp() int }
	_            unsafe.Pointer
	currentFrame *frame
	wrapped      bool
	uvcache      *upvalueLayout
	hasErrorFunc bool
	mainLoop     func(*lua.LState, *frame)
	_            context.Context
	_            context.CancelFunc
}

// registers is the start of the library's type. It is never copied.
type registers struct {
	array []Value
	top   int
}

type frame struct {
	_         int
	Fn        *Function
	Parent    *frame
	Pc        int
	_         int
	LocalBase int
	_         int
	_         int
	NRet      int
	TailCall  int
}

// upvalueLayout is the start of the library's type. It is never copied.
type upvalueLayout struct {
	next  *upvalueLayout
	reg   *registers
	index int
}

// frameStack is what this package needs of the library's stack of frames.
type frameStack interface {
	Sp() int
	SetSp(int)
}

func layoutOf(state *lua.LState) (*stateLayout, frameStack) {
	layout := (*stateLayout)(unsafe.Pointer(state))
	field, _ := reflect.TypeFor[lua.LState]().FieldByName("stack")
	return layout, reflect.NewAt(field.Type, unsafe.Pointer(&layout.stack)).Elem().Interface().(frameStack)
}

func layoutOfUpvalue(u *lua.Upvalue) *upvalueLayout { return (*upvalueLayout)(unsafe.Pointer(u)) }

func (u *upvalueLayout) close() { (*lua.Upvalue)(unsafe.Pointer(u)).Close() }

// AsTable returns the table that v is, if it is one. Every table that a script
// can reach is the start of a Table.
func AsTable(v Value) (*Table, bool) {
	native, ok := v.(*lua.LTable)
	return (*Table)(unsafe.Pointer(native)), ok
}

// Value returns the table as a Value.
func (t *Table) Value() Value { return (*lua.LTable)(unsafe.Pointer(t)) }

// nativeOf returns the code of a function that is written in Go.
func nativeOf(fn *Function) Native { return (*goFunction)(unsafe.Pointer(fn)).native }

// pointing returns a value of like's type that is stored at box. A conversion
// would allocate a box of its own.
func pointing[T Number | String](like Value, box *T) Value {
	(*[2]unsafe.Pointer)(unsafe.Pointer(&like))[1] = unsafe.Pointer(box)
	return like
}

// viewString returns bytes, which must not change afterwards, as a string.
func viewString(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// ViewBytes returns s as bytes, which must not be changed.
func ViewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// identical reports whether one value is a copy of the other, without looking at
// what they point to.
func identical(a, b Value) bool {
	return *(*[2]unsafe.Pointer)(unsafe.Pointer(&a)) == *(*[2]unsafe.Pointer)(unsafe.Pointer(&b))
}

// address identifies a table, function or thread.
func address(v Value) uintptr {
	if v == Null {
		return 0
	}
	return uintptr((*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1])
}
