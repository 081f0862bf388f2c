package vm

import (
	"reflect"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestLayout(t *testing.T) {
	state := reflect.TypeFor[lua.LState]()
	pointee := func(name string) reflect.Type {
		field, _ := state.FieldByName(name)
		return field.Type.Elem()
	}
	for _, c := range []struct {
		ours, theirs reflect.Type
		onlyStart    bool
	}{
		{reflect.TypeFor[tableLayout](), reflect.TypeFor[lua.LTable](), false},
		{reflect.TypeFor[stateLayout](), state, false},
		{reflect.TypeFor[frame](), pointee("currentFrame"), false},
		{reflect.TypeFor[registers](), pointee("reg"), true},
		{reflect.TypeFor[upvalueLayout](), pointee("uvcache"), true},
	} {
		if !c.onlyStart && c.ours.Size() != c.theirs.Size() {
			t.Fatalf("%v has %d bytes, and %v has %d", c.ours, c.ours.Size(), c.theirs, c.theirs.Size())
		}
		for i := range c.ours.NumField() {
			ours, theirs := c.ours.Field(i), c.theirs.Field(i)
			sameKind := ours.Type.Kind() == theirs.Type.Kind() ||
				ours.Type.Kind() == reflect.UnsafePointer && theirs.Type.Kind() == reflect.Pointer
			if ours.Name != "_" && ours.Name != theirs.Name || ours.Offset != theirs.Offset || !sameKind {
				t.Errorf("field %d of %v is %s %v, but that of %v is %s %v", i, c.ours, ours.Name, ours.Type, c.theirs, theirs.Name, theirs.Type)
			}
		}
	}
}

type typeCounter struct {
	site
	calls int
}

func (c *typeCounter) Type() Outcome {
	c.calls++
	return [...]Outcome{proceed, skipNext}[c.calls%2]
}

func TestComparisonAsksForTypeOnce(t *testing.T) {
	const constant = 1 << 8
	counter, state := new(typeCounter), lua.NewState(lua.Options{SkipOpenLibs: true})
	fn := &Function{Proto: &lua.FunctionProto{NumUsedRegisters: 1, Constants: []Value{Nil, counter}, Code: []uint32{
		ABC(lua.OP_EQ, 0, constant|1, constant),
		ABC(lua.OP_LOADBOOL, 0, 1, 0),
		ABC(lua.OP_RETURN, 0, 2, 0),
	}}}
	for i, want := range []Value{Nil, True} {
		state.Push(fn)
		if state.Call(0, 1); state.Get(-1) != want || counter.calls != i+1 {
			t.Errorf("run %d gave %v, after %d calls of Type", i+1, state.Get(-1), counter.calls)
		}
	}
}
