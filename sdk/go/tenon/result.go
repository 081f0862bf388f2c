package tenon

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"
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

var errTooDeep = fmt.Errorf("the result is nested more than %d deep", maxNesting)

// encoder appends the reply for the value at an address. Reflection is slow in
// WebAssembly, so it is used once for each type, to put its encoder together.
type encoder func(out []byte, from unsafe.Pointer, depth int) ([]byte, error)

var (
	encodersMu sync.Mutex
	encoders   = map[reflect.Type]*encoder{}
)

func encoderFor(t reflect.Type) (encoder, error) {
	encodersMu.Lock()
	defer encodersMu.Unlock()
	encode, err := findEncoder(t)
	if err != nil {
		clear(encoders) // some may lead to the one that is missing
	}
	return *encode, err
}

// findEncoder returns a pointer, which a type that contains itself can hold
// before it is filled in.
func findEncoder(t reflect.Type) (encode *encoder, err error) {
	if encode = encoders[t]; encode == nil {
		encode = new(encoder)
		encoders[t] = encode
		*encode, err = newEncoder(t)
	}
	return encode, err
}

func newEncoder(t reflect.Type) (encoder, error) {
	if encode := specialEncoder(t); encode != nil {
		return encode, nil
	}
	switch t.Kind() {
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return func(out []byte, from unsafe.Pointer, depth int) ([]byte, error) {
				return appendAny(out, *(*any)(from), depth)
			}, nil
		}
		return func(out []byte, from unsafe.Pointer, depth int) ([]byte, error) {
			return appendAny(out, reflect.NewAt(t, from).Elem().Interface(), depth)
		}, nil
	case reflect.Pointer:
		element, err := findEncoder(t.Elem())
		return func(out []byte, from unsafe.Pointer, depth int) ([]byte, error) {
			if from = *(*unsafe.Pointer)(from); from == nil {
				return append(out, byte(KindNil)), nil
			} else if depth > maxNesting {
				return out, errTooDeep
			}
			return (*element)(out, from, depth+1)
		}, err
	case reflect.Slice, reflect.Array:
		return sequenceEncoder(t)
	case reflect.Map:
		return mapEncoder(t)
	case reflect.Struct:
		return structEncoder(t)
	}
	if encode := kindEncoders[t.Kind()]; encode != nil {
		return encode, nil
	}
	return nil, fmt.Errorf("a function's result cannot hold a %v", t)
}

// specialEncoder returns nil for a type whose kind decides its reply.
func specialEncoder(t reflect.Type) encoder {
	switch t {
	case reflect.TypeFor[Value]():
		return encodeWith(appendValue)
	case reflect.TypeFor[Error]():
		return encodeWith(func(out []byte, e Error) []byte { return appendText(out, KindError, e) })
	case reflect.TypeFor[Status]():
		return encodeWith(func(out []byte, s Status) []byte { return appendText(out, KindStatus, s) })
	case reflect.TypeFor[BigNumber]():
		return encodeWith(func(out []byte, n BigNumber) []byte { return appendText(out, KindBigNumber, n) })
	case reflect.TypeFor[Verbatim]():
		return encodeWith(func(out []byte, v Verbatim) []byte {
			return appendText(out, KindVerbatim, (cmp.Or(v.Format, "txt") + "  ")[:formatSize-1]+":"+v.Text)
		})
	case reflect.TypeFor[time.Duration]():
		return encodeWith(func(out []byte, d time.Duration) []byte { return appendInt(out, milliseconds(d)) })
	}
	switch pointer := reflect.PointerTo(t); {
	case pointer.Implements(reflect.TypeFor[error]()):
		return func(out []byte, from unsafe.Pointer, _ int) ([]byte, error) {
			return appendError(out, reflect.NewAt(t, from).Interface().(error)), nil
		}
	case pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return func(out []byte, from unsafe.Pointer, _ int) ([]byte, error) {
			text, err := reflect.NewAt(t, from).Interface().(encoding.TextMarshaler).MarshalText()
			return appendText(out, KindString, text), err
		}
	}
	return nil
}

var kindEncoders = map[reflect.Kind]encoder{
	reflect.String: func(out []byte, from unsafe.Pointer, _ int) ([]byte, error) {
		return appendString(out, *(*string)(from)), nil
	},
	reflect.Bool:    encodeWith(func(out []byte, b bool) []byte { return append(out, byte(KindBool), bit(b)) }),
	reflect.Float32: encodeWith(appendFloat32),
	reflect.Float64: encodeWith(appendFloat),
	reflect.Int: func(out []byte, from unsafe.Pointer, _ int) ([]byte, error) {
		return appendInt(out, int64(*(*int)(from))), nil
	},
	reflect.Int8:  encodeInt[int8](),
	reflect.Int16: encodeInt[int16](),
	reflect.Int32: encodeInt[int32](),
	reflect.Int64: func(out []byte, from unsafe.Pointer, _ int) ([]byte, error) {
		return appendInt(out, *(*int64)(from)), nil
	},
	reflect.Uint8:  encodeInt[uint8](),
	reflect.Uint16: encodeInt[uint16](),
	reflect.Uint32: encodeInt[uint32](),
	reflect.Uint:   encodeWith(func(out []byte, n uint) []byte { return appendUint(out, uint64(n), KindBigNumber) }),
	reflect.Uint64: encodeWith(func(out []byte, n uint64) []byte { return appendUint(out, n, KindBigNumber) }),
}

func encodeWith[T any](appendT func([]byte, T) []byte) encoder {
	return func(out []byte, from unsafe.Pointer, _ int) ([]byte, error) { return appendT(out, *(*T)(from)), nil }
}

func encodeInt[T int8 | int16 | int32 | uint8 | uint16 | uint32]() encoder {
	return func(out []byte, from unsafe.Pointer, _ int) ([]byte, error) {
		return appendInt(out, int64(*(*T)(from))), nil
	}
}

func appendValue(out []byte, v Value) []byte {
	if v.raw == "" {
		return append(out, byte(KindNil))
	}
	return append(out, v.raw...)
}

// appendAny appends the reply for a value whose type is known only now.
func appendAny(out []byte, value any, depth int) ([]byte, error) {
	switch v := value.(type) {
	case nil:
		return append(out, byte(KindNil)), nil
	case string:
		return appendString(out, v), nil
	case int:
		return appendInt(out, int64(v)), nil
	case int64:
		return appendInt(out, v), nil
	case float64:
		return appendFloat(out, v), nil
	case bool:
		return append(out, byte(KindBool), bit(v)), nil
	case Key:
		return appendString(out, string(v)), nil
	case Value:
		return appendValue(out, v), nil
	case Status:
		return appendText(out, KindStatus, v), nil
	}
	t := reflect.TypeOf(value)
	encode, err := encoderFor(t)
	if err != nil {
		return out, err
	}
	if t.Kind() == reflect.Slice { // an interface holds a slice by its address
		return encode(out, (*[2]unsafe.Pointer)(unsafe.Pointer(&value))[1], depth)
	}
	copied := reflect.New(t)
	copied.Elem().Set(reflect.ValueOf(value))
	return encode(out, copied.UnsafePointer(), depth)
}

func sequenceEncoder(t reflect.Type) (encoder, error) {
	kind := KindArray
	switch {
	case isBytes(t):
		kind = KindString
	case t == reflect.TypeFor[Set]():
		kind = KindSet
	case t == reflect.TypeFor[Map]():
		kind = KindMap
	}
	fixed, stride := -1, t.Elem().Size()
	if t.Kind() == reflect.Array {
		fixed = t.Len()
	}
	element, err := findEncoder(t.Elem())
	ofInts, ofStrings := t.Elem() == reflect.TypeFor[int64](), t.Elem() == reflect.TypeFor[string]()
	return func(out []byte, from unsafe.Pointer, depth int) (_ []byte, err error) {
		n := fixed
		if n < 0 {
			slice := *(*[]byte)(from) // every slice has the same header
			from, n = unsafe.Pointer(unsafe.SliceData(slice)), len(slice)
		}
		switch {
		case kind == KindString:
			return appendText(out, kind, unsafe.Slice((*byte)(from), n)), nil
		case depth > maxNesting:
			return out, errTooDeep
		case kind == KindMap && n%2 != 0:
			return out, errors.New("a tenon.Map has a key with no value")
		}
		entries := n
		if kind == KindMap {
			entries /= 2
		}
		switch out = appendHeader(out, kind, entries); {
		case ofInts: // the usual elements need no call each
			for _, number := range unsafe.Slice((*int64)(from), n) {
				out = appendInt(out, number)
			}
		case ofStrings:
			for _, text := range unsafe.Slice((*string)(from), n) {
				out = appendString(out, text)
			}
		default:
			for i := 0; i < n && err == nil; i++ {
				out, err = (*element)(out, unsafe.Add(from, uintptr(i)*stride), depth+1)
			}
		}
		return out, err
	}, err
}

func mapEncoder(t reflect.Type) (encoder, error) {
	switch t {
	case reflect.TypeFor[map[string]any]():
		return textMapEncoder[any]()
	case reflect.TypeFor[map[string]string]():
		return textMapEncoder[string]()
	case reflect.TypeFor[map[string]int64]():
		return textMapEncoder[int64]()
	case reflect.TypeFor[map[string]Value]():
		return textMapEncoder[Value]()
	}
	_, keyErr := findEncoder(t.Key())
	_, valueErr := findEncoder(t.Elem())
	return func(out []byte, from unsafe.Pointer, depth int) ([]byte, error) {
		var pairs [][2]reflect.Value
		for entry := reflect.NewAt(t, from).Elem().MapRange(); entry.Next(); {
			pairs = append(pairs, [2]reflect.Value{entry.Key(), entry.Value()})
		}
		slices.SortFunc(pairs, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })
		flat := make(Map, 0, 2*len(pairs))
		for _, pair := range pairs {
			flat = append(flat, pair[0].Interface(), pair[1].Interface())
		}
		return appendAny(out, flat, depth)
	}, cmp.Or(keyErr, valueErr)
}

// textMapEncoder is mapEncoder without reflection, for the usual maps.
func textMapEncoder[V any]() (encoder, error) {
	element, err := findEncoder(reflect.TypeFor[V]())
	type entry struct {
		key   string
		value V
	}
	return func(out []byte, from unsafe.Pointer, depth int) (_ []byte, err error) {
		if depth > maxNesting {
			return out, errTooDeep
		}
		entries := make([]entry, 0, len(*(*map[string]V)(from)))
		for key, value := range *(*map[string]V)(from) {
			entries = append(entries, entry{key, value})
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
		out = appendHeader(out, KindMap, len(entries))
		for i := 0; i < len(entries) && err == nil; i++ {
			out, err = (*element)(appendString(out, entries[i].key), unsafe.Pointer(&entries[i].value), depth+1)
		}
		return out, err
	}, err
}

func compareKeys(a, b reflect.Value) int {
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
}

func structEncoder(t reflect.Type) (encoder, error) {
	type member struct {
		name   string
		offset uintptr
		encode *encoder
	}
	var members []member
	for f := range t.Fields() {
		if f.IsExported() && f.Tag.Get("tenon") != "-" {
			encode, err := findEncoder(f.Type)
			if err != nil {
				return nil, err
			}
			members = append(members, member{fieldName(f), f.Offset, encode})
		}
	}
	return func(out []byte, from unsafe.Pointer, depth int) (_ []byte, err error) {
		out = appendHeader(out, KindMap, len(members))
		for i := 0; i < len(members) && err == nil; i++ {
			m := &members[i]
			out, err = (*m.encode)(appendString(out, m.name), unsafe.Add(from, m.offset), depth+1)
		}
		return out, err
	}, nil
}
