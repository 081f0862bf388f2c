package codec

import (
	"fmt"
	"math"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

type jsonEncoder struct {
	*jsonOptions
	thread *vm.Thread
	out    *vm.Buffer
}

func encodeJSON(t *vm.Thread, options *jsonOptions) int {
	e := jsonEncoder{options, t, t.OpenBuffer()}
	e.value(t.Arg(1), 1)
	return t.Return(e.out.Close())
}

func (e *jsonEncoder) refuse(v vm.Value, reason string) {
	e.thread.Errorf("Cannot serialise %s: %s", vm.TypeName(v), reason)
}

func (e *jsonEncoder) value(v vm.Value, depth int) {
	e.thread.Work(valueWork)
	switch v := v.(type) {
	case vm.String:
		e.string(string(v))
		return
	case vm.Number:
		e.number(float64(v))
		return
	case vm.Bool:
		e.out.Add(v.String())
		return
	}
	table, ok := vm.AsTable(v)
	switch {
	case vm.IsNil(v) || v == vm.Null:
		e.out.Add("null")
	case !ok:
		e.refuse(v, "type not supported")
	case depth > min(e.encodeDepth, maxNesting):
		e.thread.Errorf("Cannot serialise, excessive nesting (%d)", depth)
	case vm.Truthy(e.thread.Metamethod(v, arrayMark)):
		e.array(table, table.Len(), depth)
	default:
		if length := e.arrayLength(table); length > 0 {
			e.array(table, length, depth)
		} else {
			e.object(table, depth)
		}
	}
}

// arrayLength returns the largest key of a table that is to be an array, or else
// nothing positive.
func (e *jsonEncoder) arrayLength(table *vm.Table) int {
	largest, items := 0, 0
	for key := range table.All(e.thread.Machine) {
		n, ok := key.(vm.Number)
		if !ok || n < 1 || math.Floor(float64(n)) != float64(n) {
			return 0
		}
		if items++; n > vm.Number(largest) {
			largest = int(number.Int32(float64(n)))
		}
	}
	if e.sparseRatio > 0 && largest > items*e.sparseRatio && largest > e.sparseSafe {
		if e.convertSparse == off {
			e.refuse(table.Value(), "excessively sparse array")
		}
		return 0
	}
	return largest
}

func (e *jsonEncoder) array(table *vm.Table, length, depth int) {
	e.out.AddByte('[')
	for i := range length {
		if i > 0 {
			e.out.AddByte(',')
		}
		e.value(table.GetInt(i+1), depth+1)
	}
	e.out.AddByte(']')
}

func (e *jsonEncoder) object(table *vm.Table, depth int) {
	e.out.AddByte('{')
	first := true
	for key, v := range table.All(e.thread.Machine) {
		if !first {
			e.out.AddByte(',')
		}
		first = false
		switch key := key.(type) {
		case vm.String:
			e.string(string(key))
		case vm.Number:
			e.out.AddByte('"')
			e.number(float64(key))
			e.out.AddByte('"')
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.out.AddByte(':')
		e.value(v, depth+1)
	}
	e.out.AddByte('}')
}

func (e *jsonEncoder) number(f float64) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		switch {
		case e.encodeInvalid == off:
			e.refuse(vm.Number(f), "must not be NaN or Inf")
		case e.encodeInvalid == asNull:
			e.out.Add("null")
			return
		case math.IsNaN(f):
			f = number.NaN
		}
	}
	if e.out.Grow(vm.MaxNumberLength); e.precision == number.Digits {
		e.out.Bytes = number.Append(e.out.Bytes, f)
	} else {
		e.out.Bytes = number.AppendFormat(e.out.Bytes, f, 'g', e.precision, false)
	}
}

// jsonEscapes has the escape of each byte that needs one.
var jsonEscapes = func() (escapes [256]string) {
	for c := range ' ' {
		escapes[c] = fmt.Sprintf(`\u%04x`, c)
	}
	escapes[0x7f] = `\u007f`
	for i := range len(escapedBytes) {
		escapes[escapedBytes[i]] = `\` + escapeLetters[i:i+1]
	}
	return escapes
}()

// The bytes that have a short escape, and the letter of each.
const (
	escapedBytes  = "\"\\/\b\f\n\r\t"
	escapeLetters = `"\/bfnrt`
)

func (e *jsonEncoder) string(s string) {
	e.out.Grow(len(s) + len(`""`))
	if len(s) <= 64 && plainPrefix(s) == len(s) {
		e.out.Bytes = append(append(append(e.out.Bytes, '"'), s...), '"')
		return
	}
	e.out.AddByte('"')
	for s != "" {
		most := min(len(s), piece)
		plain := plainPrefix(s[:most])
		e.thread.Work(10 + plain)
		if e.out.Add(s[:plain]); plain < most {
			e.out.Add(jsonEscapes[s[plain]])
			plain++
		}
		s = s[plain:]
	}
	e.out.AddByte('"')
}

// plainPrefix returns how many bytes at the start of s need no escape.
func plainPrefix(s string) int {
	for i := range len(s) {
		if jsonEscapes[s[i]] != "" {
			return i
		}
	}
	return len(s)
}
