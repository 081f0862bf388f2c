package tenon

import (
	"cmp"
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Status is a short reply of one line, such as [OK].
type Status string

// OK is the reply of a function that has nothing else to say.
const OK Status = "OK"

// Set is a reply of distinct values.
type Set []any

// Map is a reply of keys and values in turn. Unlike a Go map, it keeps their order.
type Map []any

// BigNumber is an integer reply of any size, in decimal digits.
type BigNumber string

// Verbatim is a reply of text to be shown as it is.
type Verbatim struct {
	// Format is three letters, such as "txt" or "mkd".
	Format, Text string
}

// maxNesting is the server's limit, and also ends a value that contains itself.
const maxNesting = 1000

func appendHeader(out []byte, kind Kind, n int) []byte {
	return append(out, byte(kind), byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
}

func appendText[T ~string | ~[]byte](out []byte, kind Kind, text T) []byte {
	return append(appendHeader(out, kind, len(text)), text...)
}

func appendWord(out []byte, kind Kind, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(out, byte(kind)), bits)
}

func appendInt(out []byte, n int64) []byte { return appendWord(out, KindInt, uint64(n)) }

func appendFloat(out []byte, f float64) []byte {
	return appendWord(out, KindFloat, math.Float64bits(f))
}

// appendFloat32 sends 0.1 as 0.1, and not with the digits that widening adds.
func appendFloat32(out []byte, f float64) []byte {
	f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'g', -1, 32), 64)
	return appendFloat(out, f)
}

// appendUint sends a number too large for an integer as digits of the given kind.
func appendUint(out []byte, n uint64, large Kind) []byte {
	if n > math.MaxInt64 {
		return appendText(out, large, strconv.FormatUint(n, 10))
	}
	return appendInt(out, int64(n))
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// milliseconds rounds up, so that a short wait never becomes none.
func milliseconds(d time.Duration) int64 {
	if d%time.Millisecond > 0 {
		return d.Milliseconds() + 1
	}
	return d.Milliseconds()
}

// appendArgs appends a command's arguments. It calls no method of theirs, so
// they stay on the caller's stack.
func appendArgs(out []byte, args []any) ([]byte, error) {
	for _, arg := range args {
		var err error
		switch arg := arg.(type) {
		case string:
			out = appendText(out, KindString, arg)
		case Key:
			out = appendText(out, KindString, arg)
		case []byte:
			out = appendText(out, KindString, arg)
		case int:
			out = appendInt(out, int64(arg))
		case int64:
			out = appendInt(out, arg)
		case float64:
			out = appendFloat(out, arg)
		case []string:
			for _, text := range arg {
				out = appendText(out, KindString, text)
			}
		case []any:
			out, err = appendArgs(out, arg)
		default:
			out, err = appendOtherArg(out, reflect.ValueOf(arg))
		}
		if err != nil {
			return out, err
		}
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
	case kind == reflect.Interface:
		return appendOtherArg(out, v.Elem())
	}
	if out, ok := appendScalar(out, v); ok {
		return out, nil
	}
	if v.Kind() != reflect.Slice && v.Kind() != reflect.Array {
		return out, fmt.Errorf("a %v cannot be a command's argument: turn it into text first", v.Type())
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

// appendScalar appends what is sent in the same way as an argument and as a reply.
func appendScalar(out []byte, v reflect.Value) (_ []byte, ok bool) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return appendText(out, KindString, v.String()), true
	case v.CanInt():
		return appendInt(out, v.Int()), true
	case kind == reflect.Float32:
		return appendFloat32(out, v.Float()), true
	case kind == reflect.Float64:
		return appendFloat(out, v.Float()), true
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return appendText(out, KindString, v.Bytes()), true
	case kind == reflect.Array && v.Type().Elem().Kind() == reflect.Uint8: // such as a hash
		out = appendHeader(out, KindString, v.Len())
		for i := range v.Len() {
			out = append(out, byte(v.Index(i).Uint()))
		}
		return out, true
	}
	return out, false
}

// appendValue appends a reply. The usual types need no reflection.
func appendValue(out []byte, value any, depth int) ([]byte, error) {
	if depth > maxNesting {
		return out, fmt.Errorf("the result is nested more than %d deep", maxNesting)
	}
	switch v := value.(type) {
	case nil:
		return append(out, byte(KindNil)), nil
	case string:
		return appendText(out, KindString, v), nil
	case []byte:
		return appendText(out, KindString, v), nil
	case int:
		return appendInt(out, int64(v)), nil
	case int64:
		return appendInt(out, v), nil
	case float64:
		return appendFloat(out, v), nil
	case bool:
		return append(out, byte(KindBool), bit(v)), nil
	case time.Duration:
		return appendInt(out, milliseconds(v)), nil
	case Value:
		return append(out, cmp.Or(v.raw, string(KindNil))...), nil
	case Status:
		return appendText(out, KindStatus, v), nil
	case BigNumber:
		return appendText(out, KindBigNumber, v), nil
	case Verbatim:
		return appendText(out, KindVerbatim, (cmp.Or(v.Format, "txt") + "  ")[:formatSize-1]+":"+v.Text), nil
	case []string:
		out = appendHeader(out, KindArray, len(v))
		for _, text := range v {
			out = appendText(out, KindString, text)
		}
		return out, nil
	case []int64:
		return appendInts(out, v), nil
	case []int:
		return appendInts(out, v), nil
	case []any:
		return appendValues(appendHeader(out, KindArray, len(v)), v, depth)
	case Set:
		return appendValues(appendHeader(out, KindSet, len(v)), v, depth)
	case Map:
		if len(v)%2 != 0 {
			return out, errors.New("a tenon.Map has a key with no value")
		}
		return appendValues(appendHeader(out, KindMap, len(v)/2), v, depth)
	}
	return appendReflected(out, value, depth)
}

func appendInts[T int | int64](out []byte, numbers []T) []byte {
	out = appendHeader(out, KindArray, len(numbers))
	for _, n := range numbers {
		out = appendInt(out, int64(n))
	}
	return out
}

func appendValues(out []byte, values []any, depth int) (_ []byte, err error) {
	for i := 0; i < len(values) && err == nil; i++ {
		out, err = appendValue(out, values[i], depth+1)
	}
	return out, err
}

func appendReflected(out []byte, value any, depth int) (_ []byte, err error) {
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return append(out, byte(KindNil)), nil
	}
	switch value := value.(type) {
	case error:
		return appendError(out, value), nil
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		return appendText(out, KindString, text), err
	}
	if out, ok := appendScalar(out, v); ok {
		return out, nil
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return appendValue(out, v.Bool(), depth)
	case v.CanUint():
		return appendUint(out, v.Uint(), KindBigNumber), nil
	case kind == reflect.Pointer:
		return appendValue(out, v.Elem().Interface(), depth+1)
	case kind == reflect.Slice || kind == reflect.Array:
		out = appendHeader(out, KindArray, v.Len())
		for i := 0; i < v.Len() && err == nil; i++ {
			out, err = appendValue(out, v.Index(i).Interface(), depth+1)
		}
		return out, err
	case kind == reflect.Map:
		return appendValue(out, sortedPairs(v), depth)
	case kind == reflect.Struct:
		fields := exportedFields(v.Type())
		out = appendHeader(out, KindMap, len(fields))
		for i := 0; i < len(fields) && err == nil; i++ {
			out, err = appendValue(appendText(out, KindString, fields[i].name), v.Field(fields[i].index).Interface(), depth+1)
		}
		return out, err
	}
	return out, fmt.Errorf("a %v cannot be a function's result", v.Type())
}

func sortedPairs(m reflect.Value) Map {
	keys := m.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		switch {
		case a.Kind() == reflect.String:
			return cmp.Compare(a.String(), b.String())
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		case a.CanUint():
			return cmp.Compare(a.Uint(), b.Uint())
		case a.CanFloat():
			return cmp.Compare(a.Float(), b.Float())
		}
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})
	pairs := make(Map, 0, 2*len(keys))
	for _, key := range keys {
		pairs = append(pairs, key.Interface(), m.MapIndex(key).Interface())
	}
	return pairs
}

type exportedField struct {
	name  string
	index int
}

var fieldsByType sync.Map // of reflect.Type to []exportedField

func exportedFields(t reflect.Type) []exportedField {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]exportedField)
	}
	var fields []exportedField
	for i := range t.NumField() {
		if f := t.Field(i); f.IsExported() && f.Tag.Get("tenon") != "-" {
			fields = append(fields, exportedField{fieldName(f), i})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
