package vm

import "math"

// FieldKey is the key of one place in the code. That place mostly meets tables of one
// shape, so it first tries the node in which it last found the key.
type FieldKey struct {
	*Key
	node int
}

func (k *FieldKey) slotIn(table *Table) *Value {
	if uint(k.node) >= uint(len(table.nodes)) || !identical(table.nodes[k.node].key, k.value) {
		if k.node = table.findString(k.text, k.hash); k.node < 0 {
			return nil
		}
	}
	return &table.nodes[k.node].value
}

// GetField is Target = Object.Key.
type GetField struct {
	site
	Target int
	Object Operand
	Key    FieldKey
}

// Type implements Helper.
func (h *GetField) Type() Outcome {
	t, registers := h.running()
	return t.set(h.Target, t.field(h.Object.in(registers), &h.Key))
}

// GetMethod is GetField, and also copies Object to the register after Target.
type GetMethod GetField

// Type implements Helper.
func (h *GetMethod) Type() Outcome {
	t, registers := h.running()
	object := h.Object.in(registers)
	t.set(h.Target, t.field(object, &h.Key))
	return t.set(h.Target+1, object)
}

// GetGlobal reads a global.
type GetGlobal struct {
	site
	Target int
	Key    FieldKey
}

// Type implements Helper.
func (h *GetGlobal) Type() Outcome {
	t := h.realm.thread
	return t.set(h.Target, t.field(h.realm.Globals.Value(), &h.Key))
}

// SetGlobal refuses an assignment to a global.
type SetGlobal struct{ site }

// Type implements Helper.
func (h *SetGlobal) Type() Outcome {
	h.realm.thread.BeforeWrite(h.realm.Globals)
	return proceed
}

// GetIndex is Target = Object[Key].
type GetIndex struct {
	site
	Target      int
	Object, Key Operand
}

// Type implements Helper.
func (h *GetIndex) Type() Outcome {
	t, registers := h.running()
	object, key := h.Object.in(registers), h.Key.in(registers)
	if slot := element(object, key); slot != nil && !IsNil(*slot) {
		return t.set(h.Target, *slot)
	}
	return t.set(h.Target, t.Index(object, key))
}

// element returns where object[key] is stored if that is in an array, or else nil.
func element(object, key Value) *Value {
	table, isTable := AsTable(object)
	n, _ := key.(Number)
	if i := int(n); isTable && Number(i) == n && uint(i-1) < uint(len(table.array)) {
		return &table.array[i-1]
	}
	return nil
}

// SetField is Object.Key = Value.
type SetField struct {
	site
	Object, Value Operand
	Key           FieldKey
}

// Type implements Helper.
func (h *SetField) Type() Outcome {
	t, registers := h.running()
	object, v := h.Object.in(registers), h.Value.in(registers)
	table, ok := AsTable(object)
	if !ok || table.access != writable || table.meta != nil && !IsNil(table.meta.GetKey(newIndexEvent)) {
		t.setIndex(object, h.Key.value, v)
	} else if slot := h.Key.slotIn(table); slot != nil {
		*slot = v
	} else {
		*table.add(t.Machine, h.Key.value, h.Key.hash) = v
	}
	return proceed
}

// SetIndex is Object[Key] = Value.
type SetIndex struct {
	site
	Object, Key, Value Operand
}

// Type implements Helper.
func (h *SetIndex) Type() Outcome {
	t, registers := h.running()
	object, key, v := h.Object.in(registers), h.Key.in(registers), h.Value.in(registers)
	table, ok := AsTable(object)
	if !ok || table.meta != nil || table.access != writable {
		t.setIndex(object, key, v)
	} else if slot := element(object, key); slot != nil {
		*slot = v
	} else {
		t.RawSet(table, key, v)
	}
	return proceed
}

// maxIndexChain is how many tables an __index or __newindex may lead through.
const maxIndexChain = 100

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
func (t *Thread) field(object Value, key *FieldKey) Value {
	if table, ok := AsTable(object); ok {
		if slot := key.slotIn(table); slot != nil && !IsNil(*slot) {
			return *slot
		}
		if table.meta == nil {
			return Nil
		}
	}
	if class, ok := AsTable(t.Metamethod(object, indexEvent)); ok {
		if v := class.GetKey(key.Key); !IsNil(v) {
			return v
		}
	}
	return t.Index(object, key.value)
}

// setIndex does object[key] = v.
func (t *Thread) setIndex(object, key, v Value) {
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
	t.BeforeWrite(table)
	if n, ok := key.(Number); ok && math.IsNaN(float64(n)) {
		t.Fault("table index is NaN")
	} else if IsNil(key) {
		t.Fault("table index is nil")
	}
	return table.slot(t.Machine, key)
}

// BeforeWrite must precede any change to a table that a script supplied. It raises an
// error if the table is read-only.
func (t *Thread) BeforeWrite(table *Table) {
	switch table.access {
	case readOnly:
		t.Fault("Attempt to modify a readonly table")
	case kept:
		table.access = writable
		t.arenaKept = t.arenaKept || t.Realm.Transient
		t.Realm.Transient = false
	}
}
