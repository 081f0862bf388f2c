package vm

import (
	"math"

	"github.com/tenon-server/tenon/lua/internal/number"
)

// The keys of metamethods.
var (
	indexEvent    = NewKey("__index")
	newIndexEvent = NewKey("__newindex")
	callEvent     = NewKey("__call")
	concatEvent   = NewKey("__concat")
	negateEvent   = NewKey("__unm")
	equalEvent    = NewKey("__eq")
	lessEvent     = NewKey("__lt")
	atMostEvent   = NewKey("__le")
	// arithmeticEvents is indexed by number.Op.
	arithmeticEvents = [...]*Key{
		NewKey("__add"), NewKey("__sub"), NewKey("__mul"), NewKey("__div"), NewKey("__mod"), NewKey("__pow"),
	}
)

// maxIndexChain is how many tables an __index or __newindex may lead through.
const maxIndexChain = 100

// MetaOf returns the metatable of any value, or nil.
func (m *Machine) MetaOf(v Value) *Table {
	if table, ok := AsTable(v); ok {
		return table.meta
	}
	if _, ok := v.(String); ok {
		return m.stringMeta
	}
	return nil
}

// Metamethod returns a field of v's metatable.
func (m *Machine) Metamethod(v Value, event *Key) Value {
	if meta := m.MetaOf(v); meta != nil {
		return meta.GetKey(event)
	}
	return Nil
}

// Index returns object[key].
func (t *Thread) Index(object, key Value) Value {
	if text, ok := key.(String); ok {
		t.Work(len(text))
	}
	for step := range maxIndexChain {
		table, isTable := AsTable(object)
		if isTable {
			if v := table.Get(key); table.meta == nil || !IsNil(v) {
				return v
			}
		}
		switch handler := t.Metamethod(object, indexEvent); {
		case isFunction(handler):
			return t.Apply(handler, object, key)
		case !IsNil(handler):
			object = handler
		case isTable:
			return Nil
		default:
			t.typeError("index", object, -step) // only the first has a name
		}
	}
	t.Fault("loop in gettable")
	return Nil
}

// field is Index for a prepared string, with the usual cases first: a field of a
// table, and a method of a string or of an object's class.
func (t *Thread) field(object Value, key *Key) Value {
	if table, ok := AsTable(object); ok {
		if v := table.GetKey(key); table.meta == nil || !IsNil(v) {
			return v
		}
	}
	if class, ok := AsTable(t.Metamethod(object, indexEvent)); ok {
		if v := class.GetKey(key); !IsNil(v) {
			return v
		}
	}
	return t.Index(object, key.value)
}

// SetIndex does object[key] = v.
func (t *Thread) SetIndex(object, key, v Value) {
	for step := range maxIndexChain {
		table, isTable := AsTable(object)
		handler := t.Metamethod(object, newIndexEvent)
		if isTable {
			if slot := t.writableSlot(table, key); IsNil(handler) || !IsNil(*slot) {
				*slot = v
				return
			}
		}
		switch {
		case isFunction(handler):
			t.Apply(handler, object, key, v)
			return
		case IsNil(handler):
			t.typeError("index", object, -step)
		}
		object = handler
	}
	t.Fault("loop in settable")
}

// RawSet is Table.Set, but raises an error if the table or the key is unfit.
func (t *Thread) RawSet(table *Table, key, v Value) { *t.writableSlot(table, key) = v }

func (t *Thread) writableSlot(table *Table, key Value) *Value {
	t.CheckWritable(table)
	if n, ok := key.(Number); ok && math.IsNaN(float64(n)) {
		t.Fault("table index is NaN")
	} else if IsNil(key) {
		t.Fault("table index is nil")
	}
	return table.slot(t.Machine, key)
}

// CheckWritable raises an error if a table is read-only.
func (t *Thread) CheckWritable(table *Table) {
	if table.readOnly {
		t.Fault("Attempt to modify a readonly table")
	}
}

func isFunction(v Value) bool {
	_, ok := v.(*Function)
	return ok
}

// eitherMetamethod returns the metamethod of a, or else of b.
func (t *Thread) eitherMetamethod(a, b Value, event *Key) Value {
	if handler := t.Metamethod(a, event); !IsNil(handler) {
		return handler
	}
	return t.Metamethod(b, event)
}

func (t *Thread) arithmetic(op number.Op, a, b Value) Value {
	if x, ok := t.ToNumber(a); ok {
		if y, ok := t.ToNumber(b); ok {
			return t.Number(number.Apply(op, x, y))
		}
	}
	return t.arithmeticOfObjects(arithmeticEvents[op], a, b)
}

func (t *Thread) negate(v Value) Value {
	if x, ok := t.ToNumber(v); ok {
		return t.Number(-x)
	}
	return t.arithmeticOfObjects(negateEvent, v, v)
}

func (t *Thread) arithmeticOfObjects(event *Key, a, b Value) Value {
	handler := t.eitherMetamethod(a, b, event)
	if IsNil(handler) {
		if _, ok := t.ToNumber(a); ok {
			t.typeError("perform arithmetic on", b, 1)
		}
		t.typeError("perform arithmetic on", a, 0)
	}
	return t.Apply(handler, a, b)
}

func (t *Thread) length(v Value) int {
	if table, ok := AsTable(v); ok {
		return table.Len()
	}
	s, ok := v.(String)
	if !ok {
		t.typeError("get length of", v, 0)
	}
	return len(s)
}

// textLength returns a bound on the length of a string or number, or else -1.
func textLength(v Value) int {
	switch v := v.(type) {
	case String:
		return len(v)
	case Number:
		return MaxNumberLength
	}
	return -1
}

// concat joins the arguments from the right: each run of strings and numbers at
// once, and any other value through a metamethod.
func concat(t *Thread) int {
	var scratch [128]byte
	if text, ok := joinShort(scratch[:0], t.Args()); ok {
		return t.Return(t.Bytes(text))
	}
	for count := t.Count(); count > 1; count = t.Count() {
		args := t.Args()
		first, size := count, 0
		for ; first > 0 && textLength(args[first-1]) >= 0; first-- {
			size += textLength(args[first-1])
		}
		var joined Value
		if count-first >= 2 {
			joined = t.join(args[first:], size)
		} else {
			first = count - 2
			joined = t.concatObjects(args[first], args[first+1], first)
		}
		if first == 0 {
			return t.Return(joined)
		}
		t.SetCount(first)
		t.Push(joined)
	}
	return 1
}

// joinShort is the usual concatenation, of strings and numbers that fit in text.
func joinShort(text []byte, parts []Value) ([]byte, bool) {
	for _, part := range parts {
		room := cap(text) - len(text)
		if s, ok := part.(String); ok && len(s) <= room {
			text = append(text, s...)
		} else if n, ok := part.(Number); ok && MaxNumberLength <= room {
			text = number.Append(text, float64(n))
		} else {
			return nil, false
		}
	}
	return text, true
}

func (m *Machine) join(parts []Value, size int) Value {
	text := m.bytes(size)
	for _, part := range parts {
		if s, ok := part.(String); ok {
			text = m.appendString(text, string(s))
		} else {
			text = number.Append(text, float64(part.(Number)))
		}
	}
	return m.box(text)
}

func (t *Thread) concatObjects(a, b Value, operand int) Value {
	handler := t.eitherMetamethod(a, b, concatEvent)
	if IsNil(handler) {
		if textLength(a) >= 0 {
			t.typeError("concatenate", b, operand+1)
		}
		t.typeError("concatenate", a, operand)
	}
	return t.Apply(handler, a, b)
}

// compareObjects calls the metamethod that a and b share, if they do.
func (t *Thread) compareObjects(a, b Value, event *Key) (result, ok bool) {
	handler := t.Metamethod(a, event)
	if IsNil(handler) || handler != t.Metamethod(b, event) {
		return false, false
	}
	return Truthy(t.Apply(handler, a, b)), true
}

// Less returns a < b.
func (t *Thread) Less(a, b Value) bool {
	switch a := a.(type) {
	case Number:
		if b, ok := b.(Number); ok {
			return a < b
		}
	case String:
		if b, ok := b.(String); ok {
			t.Work(len(a) / 8)
			return a < b
		}
	}
	less, ok := t.compareObjects(a, b, lessEvent)
	if !ok {
		t.compareError(TypeName(a), TypeName(b))
	}
	return less
}

// atMost returns a <= b for two values of one type, which is not number or string.
func (t *Thread) atMost(a, b Value) bool {
	if result, ok := t.compareObjects(a, b, atMostEvent); ok {
		return result
	}
	return !t.Less(b, a)
}
