package tenon

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"
)

// appendArgs appends a command's arguments. It calls no method of theirs, so
// they stay on the caller's stack.
//
// Compiled to WebAssembly, a function call costs more than most arguments do, so
// the usual ones are written with none: not even to copy a short string.
func appendArgs(out []byte, args []any) (_ []byte, err error) {
	for _, arg := range args {
		var text string
		var bits uint64
		kind := KindString
		if s, ok := arg.(string); ok { // each test is one comparison, where a switch would read the type
			text = s
		} else if key, ok := arg.(Key); ok {
			text = string(key)
		} else if n, ok := arg.(int64); ok {
			kind, bits = KindInt, uint64(n)
		} else if n, ok := arg.(int); ok {
			kind, bits = KindInt, uint64(n)
		} else if f, ok := arg.(float64); ok {
			kind, bits = KindFloat, math.Float64bits(f)
		} else if bytes, ok := arg.([]byte); ok {
			text = unsafe.String(unsafe.SliceData(bytes), len(bytes))
		} else {
			if out, err = appendListArg(out, arg); err != nil {
				return out, err
			}
			continue
		}
		if kind == KindString {
			out = appendString(out, text)
		} else {
			out = appendWord(out, kind, bits)
		}
	}
	return out, nil
}

func appendListArg(out []byte, arg any) ([]byte, error) {
	switch list := arg.(type) {
	case []any:
		return appendArgs(out, list)
	case []string:
		for _, text := range list {
			out = appendString(out, text)
		}
	case []Key:
		for _, key := range list {
			out = appendString(out, string(key))
		}
	default:
		return appendOtherArg(out, reflect.ValueOf(arg))
	}
	return out, nil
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
