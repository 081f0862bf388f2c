package vm

import "github.com/tenon-server/tenon/lua/internal/number"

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

// Arithmetic is Target = Left Op Right. The machine's own instructions store -0 as 0,
// and are slow to convert a string.
type Arithmetic struct {
	site
	Target      int
	Op          number.Op
	Left, Right Operand
}

// Type implements Helper.
func (h *Arithmetic) Type() Outcome {
	t, registers := h.running()
	a, b := h.Left.in(registers), h.Right.in(registers)
	if x, ok := a.(Number); ok {
		if y, ok := b.(Number); ok {
			return t.set(h.Target, t.Number(number.Apply(h.Op, float64(x), float64(y))))
		}
	}
	return t.set(h.Target, t.arithmetic(h.Op, a, b))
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

// Length is Target = #Operand + Plus.
type Length struct {
	site
	Target  int
	Operand Operand
	Plus    int
}

// Type implements Helper.
func (h *Length) Type() Outcome {
	t, registers := h.running()
	v := h.Operand.in(registers)
	if table, ok := AsTable(v); ok {
		return t.set(h.Target, t.Int(table.Len()+h.Plus))
	}
	s, ok := v.(String)
	if !ok {
		t.typeError("get length of", v, 0)
	}
	return t.set(h.Target, t.Int(len(s)+h.Plus))
}

// Order skips the next instruction unless Left < Right, or with OrEqual Left <= Right,
// has the truth When. Unlike the machine's own comparison, it polls in long strings.
type Order struct {
	site
	Left, Right   Operand
	OrEqual, When bool
}

// Type implements Helper.
func (h *Order) Type() Outcome {
	t, registers := h.running()
	a, b := h.Left.in(registers), h.Right.in(registers)
	if h.OrEqual && t.atMost(a, b) == h.When || !h.OrEqual && t.Less(a, b) == h.When {
		return proceed
	}
	return skipNext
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
			return t.lessText(a, b)
		}
	}
	less, ok := t.compareObjects(a, b, lessEvent)
	if !ok {
		t.compareError(TypeName(a), TypeName(b))
	}
	return less
}

func (t *Thread) atMost(a, b Value) bool {
	switch a := a.(type) {
	case Number:
		if b, ok := b.(Number); ok {
			return a <= b
		}
	case String:
		if b, ok := b.(String); ok {
			return !t.lessText(b, a)
		}
	}
	if result, ok := t.compareObjects(a, b, atMostEvent); ok {
		return result
	}
	greater, ok := t.compareObjects(b, a, lessEvent)
	if !ok {
		t.compareError(TypeName(a), TypeName(b))
	}
	return !greater
}

func (m *Machine) lessText(a, b String) bool {
	for len(a) > piece && len(b) > piece && a[:piece] == b[:piece] {
		a, b = a[piece:], b[piece:]
		m.Work(piece / bytesPerWork)
	}
	m.Work(min(len(a), len(b)) / bytesPerWork)
	return a < b
}
