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
