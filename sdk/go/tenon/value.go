package tenon

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// Value is a command's reply, or a part of one, in RESP3's terms. It is
// immutable and can be kept, as can all that its methods return. The zero Value
// is nil.
type Value struct {
	raw string // encoded, and whole
}

// Kind is the type of a [Value].
type Kind byte

// The kinds of value.
const (
	KindNil       Kind = '_'
	KindBool      Kind = '#'
	KindInt       Kind = ':'
	KindFloat     Kind = ','
	KindString    Kind = '$'
	KindStatus    Kind = '+'
	KindError     Kind = '-'
	KindBigNumber Kind = '('
	KindVerbatim  Kind = '='
	KindArray     Kind = '*'
	KindMap       Kind = '%'
	KindSet       Kind = '~'
)

const (
	headerSize = 5 // a kind and a length
	wordSize   = 9 // a kind and a number
	formatSize = len("txt:")
)

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if v.raw == "" {
		return KindNil
	}
	return Kind(v.raw[0])
}

// IsNil reports whether v is nil, as the reply for a missing key is.
func (v Value) IsNil() bool { return v.Kind() == KindNil }

// Err returns the error that v holds, or nil. A command's own error is returned
// beside its Value; this is for one nested in a reply.
func (v Value) Err() error {
	if v.Kind() != KindError {
		return nil
	}
	return Error(v.raw[headerSize:])
}

// checked returns a command's reply as a result or an error.
func (v Value) checked() (Value, error) {
	if Kind(v.raw[0]) == KindError {
		return Value{}, Error(v.raw[headerSize:])
	}
	return v, nil
}

// String returns the bytes of a string, without copying them. Nil is "", a number
// or bool is spelled out, and an aggregate is shown as fmt would show it.
func (v Value) String() string {
	switch v.Kind() {
	case KindString, KindStatus, KindError, KindBigNumber:
		return v.raw[headerSize:]
	case KindVerbatim:
		return v.raw[headerSize+formatSize:]
	case KindNil:
		return ""
	case KindBool:
		return strconv.FormatBool(v.raw[1] != 0)
	case KindInt:
		return strconv.FormatInt(int64(word(v.raw)), 10)
	case KindFloat:
		return strconv.FormatFloat(math.Float64frombits(word(v.raw)), 'g', -1, 64)
	case KindMap:
		var pairs []string
		for key, value := range v.Pairs() {
			pairs = append(pairs, key.String()+":"+value.String())
		}
		return "map[" + strings.Join(pairs, " ") + "]"
	}
	return "[" + strings.Join(v.Strings(), " ") + "]"
}

// Bytes returns a copy of what String returns.
func (v Value) Bytes() []byte { return copyBytes(v.String()) }

// Int returns an integer, or the one that a string spells. A bool is 1 or 0, and
// nil is [ErrNil].
func (v Value) Int() (int64, error) {
	switch v.Kind() {
	case KindString:
		if n, ok := plainDigits(v.raw[headerSize:]); ok {
			return n, nil
		}
	case KindInt:
		return int64(word(v.raw)), nil
	case KindBool:
		return int64(v.raw[1]), nil
	case KindNil:
		return 0, ErrNil
	}
	n, err := toInt(v.String())
	if err != nil {
		return 0, v.isNot("an integer")
	}
	return n, nil
}

// Float returns a number, or the one that a string spells. Nil is [ErrNil].
func (v Value) Float() (float64, error) {
	switch v.Kind() {
	case KindString:
		if f, err := toFloat(v.raw[headerSize:]); err == nil {
			return f, nil
		}
	case KindFloat:
		return math.Float64frombits(word(v.raw)), nil
	case KindInt:
		return float64(int64(word(v.raw))), nil
	case KindNil:
		return 0, ErrNil
	}
	f, err := toFloat(v.String())
	if err != nil {
		return 0, v.isNot("a number")
	}
	return f, nil
}

// Bool returns a bool, or whether an integer is other than 0. A status such as OK
// is true, and nil is false.
func (v Value) Bool() (bool, error) {
	switch v.Kind() {
	case KindInt:
		return word(v.raw) != 0, nil
	case KindNil:
		return false, nil
	case KindStatus:
		return true, nil
	}
	n, err := v.Int()
	return n != 0, err
}

// IntOr returns fallback where Int returns an error.
func (v Value) IntOr(fallback int64) int64 {
	if n, err := v.Int(); err == nil {
		return n
	}
	return fallback
}

// FloatOr returns fallback where Float returns an error.
func (v Value) FloatOr(fallback float64) float64 {
	if f, err := v.Float(); err == nil {
		return f
	}
	return fallback
}

func (v Value) isNot(what string) error {
	if err := v.Err(); err != nil {
		return err
	}
	return fmt.Errorf("the reply %.64q is not %s", v.String(), what)
}

// Len returns how many elements All yields.
func (v Value) Len() int {
	switch v.Kind() {
	case KindArray, KindSet:
		return length(v.raw)
	case KindMap:
		return 2 * length(v.raw)
	}
	return 0
}

// All yields the elements of an array or set, or a map's keys and values in turn.
// Other values have none.
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		var element Value
		for n, rest := v.Len(), v.contents(); n > 0; n-- {
			if element, rest = split(rest); !yield(element) {
				return
			}
		}
	}
}

// Pairs yields the keys and values of a map, or an array's elements two by two.
func (v Value) Pairs() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		var key, value Value
		for n, rest := v.Len()/2, v.contents(); n > 0; n-- {
			key, rest = split(rest)
			if value, rest = split(rest); !yield(key, value) {
				return
			}
		}
	}
}

var (
	valueSlab  slab[Value]
	stringSlab slab[string]
	scoredSlab slab[Scored]
	wordSlab   slab[uint64]
	byteSlab   slab[byte]
)

// Array returns what All yields, as a slice.
func (v Value) Array() []Value {
	elements, rest := valueSlab.take(v.Len()), v.contents()
	for i := range elements {
		if end := stringEnd(rest); end > 0 {
			elements[i], rest = Value{rest[:end]}, rest[end:]
		} else {
			elements[i], rest = split(rest)
		}
	}
	return elements
}

// Strings returns the String of each element.
func (v Value) Strings() []string {
	texts, rest := stringSlab.take(v.Len()), v.contents()
	for i := range texts {
		if end := stringEnd(rest); end > 0 {
			texts[i], rest = rest[headerSize:end], rest[end:]
		} else {
			var element Value
			element, rest = split(rest)
			texts[i] = element.String()
		}
	}
	return texts
}

// stringEnd returns where the first value of raw ends if it is a string, and otherwise 0.
// Unlike split, it is inlined.
func stringEnd(raw string) int {
	if Kind(raw[0]) != KindString {
		return 0
	}
	return headerSize + length(raw)
}

func (v Value) contents() string { return v.raw[min(headerSize, len(v.raw)):] }

// split cuts the first value from raw.
func split(raw string) (Value, string) {
	end := 0
	for due := 1; due > 0; due-- {
		switch Kind(raw[end]) {
		case KindNil:
			end++
		case KindBool:
			end += 2
		case KindInt, KindFloat:
			end += wordSize
		case KindArray, KindSet, KindMap:
			due += Value{raw[end:]}.Len()
			end += headerSize
		default:
			end += headerSize + length(raw[end:])
		}
	}
	return Value{raw[:end]}, raw[end:]
}

// length and word read the number that follows a value's kind. Compiled to
// WebAssembly, encoding/binary would read it a byte at a time.
func length(raw string) int  { return int(*(*uint32)(afterKind(raw[:headerSize]))) }
func word(raw string) uint64 { return *(*uint64)(afterKind(raw[:wordSize])) }

func afterKind(raw string) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.StringData(raw)), 1)
}

func copyBytes(text string) []byte {
	bytes := byteSlab.take(len(text))
	copy(bytes, text)
	return bytes
}
