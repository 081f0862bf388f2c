package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/number"
)

// The hidden metatables. Whenever the virtual machine cannot finish an operation
// from numbers and array elements alone, it finds one of these, which applies
// Lua's rules and the script's own metatable.
var (
	// plainMetatable is that of every value but a table with a metatable.
	plainMetatable = new(lua.LTable)
	// objectMetatable adds __eq, which would slow every comparison of tables.
	objectMetatable = new(lua.LTable)
	// callableMetatable calls __call from Lua, so that it can recurse and yield.
	callableMetatable = new(lua.LTable)
)

// fallbackMark is the Env of a function of those metatables. It is no level of an
// error, and its operands are named by its caller.
var fallbackMark = new(lua.LTable)

func fallback(native Native) *Function {
	fn := NewFunction(native)
	fn.Env = fallbackMark
	return fn
}

func init() {
	events := map[*Key]Value{
		indexEvent:  fallback(func(t *Thread) int { return t.Return(t.Index(t.Arg(1), t.Arg(2))) }),
		callEvent:   fallback(callObject),
		negateEvent: fallback(func(t *Thread) int { return t.Return(t.negate(t.Arg(1))) }),
		lessEvent:   fallback(func(t *Thread) int { return t.Return(Bool(t.Less(t.Arg(1), t.Arg(2)))) }),
		atMostEvent: fallback(func(t *Thread) int { return t.Return(Bool(t.atMost(t.Arg(1), t.Arg(2)))) }),
	}
	for _, op := range []number.Op{number.Add, number.Subtract} {
		events[arithmeticEvents[op]] = fallback(func(t *Thread) int { return t.Return(t.arithmetic(op, t.Arg(1), t.Arg(2))) })
	}
	fill := func(metatable *lua.LTable) {
		metatable.Metatable = Nil
		for event, handler := range events {
			metatable.RawSetString(event.text, handler)
		}
	}
	fill(plainMetatable)
	events[equalEvent] = fallback(func(t *Thread) int {
		equal, _ := t.compareObjects(t.Arg(1), t.Arg(2), equalEvent)
		return t.Return(Bool(equal))
	})
	fill(objectMetatable)
	events[callEvent] = callFromLua()
	fill(callableMetatable)
}

func (t *Thread) callHandler(object Value, operand int) Value {
	handler := t.Metamethod(object, callEvent)
	if !isFunction(handler) {
		t.typeError("call", object, operand)
	}
	return handler
}

// callObject calls a value whose metatable had no __call when it was set.
func callObject(t *Thread) int {
	handler := t.callHandler(t.Arg(1), Callee)
	object, _ := AsTable(t.Arg(1))
	object.Metatable = callableMetatable
	t.Prepend(handler)
	t.Call(t.Count()-1, All)
	return t.Count()
}

// callFromLua is function(self, ...) return handlerOf(self)(self, ...) end. It
// makes no tail call, so that the handler's error levels reach its caller.
func callFromLua() *Function {
	code := []uint32{
		ABx(lua.OP_LOADK, 1, 0),
		ABC(lua.OP_MOVE, 2, 0, 0),
		ABC(lua.OP_CALL, 1, 2, 2),
		ABC(lua.OP_MOVE, 2, 0, 0),
		ABC(lua.OP_VARARG, 3, 0, 0),
		ABC(lua.OP_CALL, 1, 0, 0),
		ABC(lua.OP_RETURN, 1, 0, 0),
	}
	return &Function{Env: fallbackMark, Proto: &lua.FunctionProto{
		NumParameters:      1,
		NumUsedRegisters:   2,
		IsVarArg:           lua.VarArgIsVarArg,
		Code:               code,
		DbgSourcePositions: make([]int, len(code)),
		Constants:          []Value{fallback(func(t *Thread) int { return t.Return(t.callHandler(t.Arg(1), Callee)) })},
	}}
}
