package tenon

import (
	"errors"
	"fmt"
	"reflect"
	"time"
)

// appendArgs appends a command's arguments. It calls no method of theirs, so
// they stay on the caller's stack.
func appendArgs(out []byte, args []any) (_ []byte, err error) {
	for i := 0; i < len(args) && err == nil; i++ {
		switch arg := args[i].(type) {
		case string:
			out = appendString(out, arg)
		case int64:
			out = appendInt(out, arg)
		case []any:
			out, err = appendArgs(out, arg)
		case []string:
			for _, text := range arg {
				out = appendString(out, text)
			}
		default:
			out, err = appendOtherArg(out, reflect.ValueOf(arg))
		}
	}
	return out, err
}

func appendOtherArg(out []byte, v reflect.Value) (_ []byte, err error) {
	switch kind := v.Kind(); {
	case !v.IsValid():
		return out, errors.New("nil cannot be a command's argument")
	case v.Type() == reflect.TypeFor[time.Duration]():
		return appendInt(out, milliseconds(time.Duration(v.Int()))), nil
	case v.Type() == reflect.TypeFor[Value]():
		return appendValueArg(out, Value{v.Field(0).String()})
	case kind == reflect.Bool:
		return appendInt(out, int64(bit(v.Bool()))), nil
	case v.CanUint():
		return appendUint(out, v.Uint(), KindString), nil
	case v.CanInt():
		return appendInt(out, v.Int()), nil
	case kind == reflect.Float32:
		return appendFloat32(out, float32(v.Float())), nil
	case kind == reflect.Float64:
		return appendFloat(out, v.Float()), nil
	case kind == reflect.String:
		return appendText(out, KindString, v.String()), nil
	case kind == reflect.Interface:
		return appendOtherArg(out, v.Elem())
	case kind != reflect.Slice && kind != reflect.Array:
		return out, fmt.Errorf("a %v cannot be a command's argument: turn it into text first", v.Type())
	case isBytes(v.Type()) && kind == reflect.Slice:
		return appendText(out, KindString, v.Bytes()), nil
	case isBytes(v.Type()): // such as a hash
		out = appendHeader(out, KindString, v.Len())
		for i := range v.Len() {
			out = append(out, byte(v.Index(i).Uint()))
		}
		return out, nil
	}
	for i := 0; i < v.Len() && err == nil; i++ {
		out, err = appendOtherArg(out, v.Index(i))
	}
	return out, err
}

func appendValueArg(out []byte, v Value) (_ []byte, err error) {
	switch v.Kind() {
	case KindNil:
		return out, errors.New("a nil Value cannot be a command's argument")
	case KindInt, KindFloat:
		return append(out, v.raw...), nil
	case KindBool:
		return appendInt(out, int64(v.raw[1])), nil
	case KindArray, KindSet, KindMap:
		var element Value
		for rest := v.contents(); rest != "" && err == nil; {
			element, rest = split(rest)
			out, err = appendValueArg(out, element)
		}
		return out, err
	case KindVerbatim:
		return appendText(out, KindString, v.contents()[formatSize:]), nil
	}
	return appendText(out, KindString, v.contents()), nil
}

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}
