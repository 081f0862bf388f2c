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
	// linkMetatable belongs to the links of a pollChain.
	linkMetatable = new(lua.LTable)
)

func init() {
	events := map[*Key]Value{
		indexEvent:    Index,
		newIndexEvent: SetIndex,
		callEvent:     helper(callObject),
		negateEvent:   helper(func(t *Thread) int { return t.Return(t.negate(t.Arg(1))) }),
		lessEvent:     helper(func(t *Thread) int { return t.Return(Bool(t.Less(t.Arg(1), t.Arg(2)))) }),
		atMostEvent:   helper(func(t *Thread) int { return t.Return(Bool(t.atMost(t.Arg(1), t.Arg(2)))) }),
	}
	for op, event := range arithmeticEvents {
		events[event] = arithmeticHelper(number.Op(op))
	}
	fill := func(metatable *lua.LTable) {
		metatable.Metatable = Nil
		for event, handler := range events {
			metatable.RawSetString(event.text, handler)
		}
	}
	fill(plainMetatable)
	events[equalEvent] = helper(func(t *Thread) int {
		equal, _ := t.compareObjects(t.Arg(1), t.Arg(2), equalEvent)
		return t.Return(Bool(equal))
	})
	fill(objectMetatable)
	events[callEvent] = callFromLua()
	fill(callableMetatable)

	events = map[*Key]Value{indexEvent: Poll}
	fill(linkMetatable)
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
	handler := t.callHandler(t.Arg(1), 0)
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
	return &Function{Env: helperMark, Proto: &lua.FunctionProto{
		NumParameters:      1,
		NumUsedRegisters:   2,
		IsVarArg:           lua.VarArgIsVarArg,
		Code:               code,
		DbgSourcePositions: make([]int, len(code)),
		Constants:          []Value{helper(func(t *Thread) int { return t.Return(t.callHandler(t.Arg(1), 0)) })},
	}}
}
