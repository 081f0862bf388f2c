package tenon

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unsafe"
)

// Key is the name of a key.
type Key string

// inputPlan says how to fill an input struct. It is made once, by reflection,
// so that a call needs none for the usual fields.
type inputPlan struct{ keys, args fieldList }

type fieldList struct {
	noun     string
	fields   []field
	required int // how many of them
}

type field struct {
	name   string
	offset uintptr
	arity  arity
	// These are for one element, if the field is a pointer or a slice.
	parse    parser
	isText   bool // it needs no parser
	size     uintptr
	allocate func(n int) unsafe.Pointer
}

type arity int

const (
	required arity = iota
	optional
	remaining
)

// parser stores text at an address of the type that it was made for. Its error
// completes a sentence about the field.
type parser func(to unsafe.Pointer, text string) error

func planInput(t reflect.Type) (*inputPlan, error) {
	plan := &inputPlan{keys: fieldList{noun: "key"}, args: fieldList{noun: "argument"}}
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("its input is %v, and must be a struct with a field for each key and argument", t)
	}
	for declared := range t.Fields() {
		f, element := field{name: fieldName(declared), offset: declared.Offset}, declared.Type
		if f.parse = parserFor(element); f.parse == nil && (element.Kind() == reflect.Pointer || element.Kind() == reflect.Slice) {
			if f.arity = remaining; element.Kind() == reflect.Pointer {
				f.arity = optional
			}
			element = element.Elem()
			f.parse = parserFor(element)
		}
		if f.parse == nil {
			return nil, fmt.Errorf("input field %s has type %v, which an argument cannot be", declared.Name, declared.Type)
		}
		f.isText, f.size, f.allocate = element.Kind() == reflect.String && !unmarshals(element), element.Size(), allocatorFor(element)
		list := &plan.args
		if element == reflect.TypeFor[Key]() {
			list = &plan.keys
		}
		if n := len(list.fields); n > 0 && (list.fields[n-1].arity == remaining || list.fields[n-1].arity > f.arity) {
			return nil, fmt.Errorf("input field %s cannot follow '%s': required fields come first, then pointers, then one slice",
				declared.Name, list.fields[n-1].name)
		}
		if list.fields = append(list.fields, f); f.arity == required {
			list.required++
		}
	}
	return plan, nil
}

// allocatorFor avoids reflection for the usual types.
func allocatorFor(t reflect.Type) func(n int) unsafe.Pointer {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return func(n int) unsafe.Pointer { return unsafe.Pointer(&stringSlab.take(n)[0]) }
	case reflect.Bool <= kind && kind <= reflect.Float64:
		return func(n int) unsafe.Pointer { return unsafe.Pointer(&wordSlab.take(n)[0]) }
	}
	return func(n int) unsafe.Pointer { return reflect.MakeSlice(reflect.SliceOf(t), n, n).UnsafePointer() }
}

// fieldName turns MaxTTL into max_ttl, unless a tag names the field.
func fieldName(f reflect.StructField) string {
	if name := f.Tag.Get("tenon"); name != "" {
		return name
	}
	var name strings.Builder
	letters := []rune(f.Name)
	for i, r := range letters {
		endsAcronym := i+2 < len(letters) && unicode.IsLower(letters[i+1]) // but not its plural, as in IDs
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(letters[i-1]) || endsAcronym) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(r))
	}
	return name.String()
}

// fill reads a call's input, which is an array of keys and then one of arguments.
func (p *inputPlan) fill(in unsafe.Pointer, input Value) error {
	rest, err := p.keys.fill(in, input.raw)
	if err == nil {
		_, err = p.args.fill(in, rest)
	}
	return err
}

func (l *fieldList) fill(in unsafe.Pointer, raw string) (rest string, err error) {
	given := length(raw)
	rest = raw[headerSize:]
	for i := range min(given, l.required) {
		f, end := &l.fields[i], headerSize+length(rest)
		if to, text := unsafe.Add(in, f.offset), rest[headerSize:end]; f.isText {
			*(*string)(to) = text
		} else if err := f.parse(to, text); err != nil {
			return "", l.invalid(f, err)
		}
		rest = rest[end:]
	}
	if given != l.required {
		return l.fillOthers(in, rest, given)
	}
	return rest, nil
}

// fillOthers goes on after the required fields.
func (l *fieldList) fillOthers(in unsafe.Pointer, rest string, given int) (string, error) {
	if given < l.required {
		return "", fmt.Errorf("%s '%s' is missing", l.noun, l.fields[given].name)
	}
	left := given - l.required
	for i := l.required; i < len(l.fields) && left > 0; i++ {
		f, count := &l.fields[i], 1
		if f.arity == remaining {
			count = left
		}
		elements := f.allocate(count)
		if to := unsafe.Add(in, f.offset); f.arity == remaining {
			*(*[]byte)(to) = unsafe.Slice((*byte)(elements), count) // every slice has the same header
		} else {
			*(*unsafe.Pointer)(to) = elements
		}
		for n := range uintptr(count) {
			end := headerSize + length(rest)
			if err := f.parse(unsafe.Add(elements, n*f.size), rest[headerSize:end]); err != nil {
				return "", l.invalid(f, err)
			}
			rest = rest[end:]
		}
		left -= count
	}
	if left > 0 {
		return "", fmt.Errorf("too many %ss: it takes %d, and got %d", l.noun, given-left, given)
	}
	return rest, nil
}

func (l *fieldList) invalid(f *field, err error) error {
	return fmt.Errorf("%s '%s' %w", l.noun, f.name, err)
}

func unmarshals(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// parserFor returns nil for a type that is not a single argument.
func parserFor(t reflect.Type) parser {
	if unmarshals(t) {
		return func(to unsafe.Pointer, text string) error {
			if err := reflect.NewAt(t, to).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
				return errors.New("is invalid: " + err.Error())
			}
			return nil
		}
	}
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return parseDuration
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return func(to unsafe.Pointer, text string) error { *(*[]byte)(to) = copyBytes(text); return nil }
	}
	return kindParsers[t.Kind()]
}

var kindParsers = map[reflect.Kind]parser{
	reflect.String:  func(to unsafe.Pointer, text string) error { *(*string)(to) = text; return nil },
	reflect.Bool:    parseBool,
	reflect.Float32: parseFloat32,
	reflect.Float64: parseFloat64,
	reflect.Int:     parseInt[int],
	reflect.Int8:    parseInt[int8],
	reflect.Int16:   parseInt[int16],
	reflect.Int32:   parseInt[int32],
	reflect.Int64:   parseInt64,
	reflect.Uint:    parseUint[uint],
	reflect.Uint8:   parseUint[uint8],
	reflect.Uint16:  parseUint[uint16],
	reflect.Uint32:  parseUint[uint32],
	reflect.Uint64:  parseUint[uint64],
}

func mustBe(what, text string) error { return fmt.Errorf("must be %s, not %.64q", what, text) }

func parseInt[T int | int8 | int16 | int32 | int64](to unsafe.Pointer, text string) error {
	n, err := toInt(text)
	if err != nil || int64(T(n)) != n {
		return mustBe(integerRange("an integer", err), text)
	}
	*(*T)(to) = T(n)
	return nil
}

// parseInt64 spares the commonest type two calls.
func parseInt64(to unsafe.Pointer, text string) error {
	n, ok := plainDigits(text)
	if !ok {
		return parseInt[int64](to, text)
	}
	*(*int64)(to) = n
	return nil
}

func parseUint[T uint | uint8 | uint16 | uint32 | uint64](to unsafe.Pointer, text string) error {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || uint64(T(n)) != n {
		return mustBe(integerRange("an integer of 0 or more", err), text)
	}
	*(*T)(to) = T(n)
	return nil
}

func integerRange(what string, err error) string {
	if errors.Is(err, strconv.ErrSyntax) {
		return what
	}
	return "a smaller integer"
}

func parseFloat64(to unsafe.Pointer, text string) error {
	if n, ok := plainDigits(text); ok {
		*(*float64)(to) = float64(n)
		return nil
	}
	f, err := toFloat(text)
	if err != nil || math.IsNaN(f) {
		return mustBe("a number", text)
	}
	*(*float64)(to) = f
	return nil
}

func parseFloat32(to unsafe.Pointer, text string) error {
	var f float64
	err := parseFloat64(unsafe.Pointer(&f), text)
	*(*float32)(to) = float32(f)
	return err
}

func parseBool(to unsafe.Pointer, text string) error {
	yes := text == "1" || strings.EqualFold(text, "true")
	if !yes && text != "0" && !strings.EqualFold(text, "false") {
		return mustBe("1, 0, true or false", text)
	}
	*(*bool)(to) = yes
	return nil
}

func parseDuration(to unsafe.Pointer, text string) error {
	n, err := toInt(text)
	if err != nil || n < 0 || n > int64(math.MaxInt64/time.Millisecond) {
		return mustBe("a number of milliseconds", text)
	}
	*(*time.Duration)(to) = time.Duration(n) * time.Millisecond
	return nil
}
