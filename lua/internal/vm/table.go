package vm

import "iter"

// Table is a Lua table. Its array is the virtual machine's own, which reads elements
// directly; any other access arrives through a helper or the hidden metatable.
//
// It grows by the same rules as a table of Lua 5.1. Scripts can see those rules,
// in the order of pairs, in the text of cjson.encode, and in the length of a
// table with gaps.
type Table struct {
	tableLayout
	nodes  []node // empty, or a power of two long
	meta   *Table
	free   int32 // no node from here on is unused
	mark   uint16
	access access
}

// access says what a write to a table must do first.
type access uint8

const (
	writable access = iota
	kept            // by a transient realm, which the write ends
	readOnly
)

// Key is a string with its hash.
type Key struct {
	value Value
	text  string
	hash  uint32
}

// NewKey prepares a string for repeated use as a key.
func NewKey(text string) *Key { return &Key{String(text), text, hashString(text)} }

// Entry is a key and value for NewReadOnly.
type Entry struct {
	Name  string
	Value Value
}

// NewReadOnly returns a table that no script can change, so that any number of
// machines may share it. Later entries replace earlier ones; meta may be nil.
func NewReadOnly(meta *Table, entries ...Entry) *Table {
	t := &Table{tableLayout: tableLayout{Metatable: plainMetatable}, meta: meta, access: readOnly}
	for _, entry := range entries {
		t.Define(entry.Name, entry.Value)
	}
	return t
}

// Define sets a field of a read-only table, which no other goroutine may be using.
func (t *Table) Define(name string, v Value) { *t.Field(name) = v }

// Field returns where a field of a read-only table is stored, until the next
// one is added.
func (t *Table) Field(name string) *Value {
	return t.slot(&Machine{paused: true, arena: noArena}, String(name))
}

// ReadOnly reports whether the table came from NewReadOnly.
func (t *Table) ReadOnly() bool { return t.access == readOnly }

// SetMeta sets the metatable, or removes it.
func (t *Table) SetMeta(meta *Table) {
	switch t.meta = meta; {
	case meta == nil:
		t.Metatable = plainMetatable
	case IsNil(meta.GetKey(callEvent)):
		t.Metatable = objectMetatable
	default:
		t.Metatable = callableMetatable
	}
}

// Array returns the slots of keys 1 to n, where some may hold nil. The caller may
// fill them in. Any other change to the table may move them.
func (t *Table) Array() []Value { return t.array }

// HasFields reports whether the table may have keys outside its array.
func (t *Table) HasFields() bool { return len(t.nodes) > 0 }

// Get returns the value of a key, without metamethods.
func (t *Table) Get(key Value) Value {
	if slot := t.lookup(key); slot != nil {
		return *slot
	}
	return Nil
}

// GetInt is Get for an integer.
func (t *Table) GetInt(i int) Value {
	if uint(i-1) < uint(len(t.array)) {
		return t.array[i-1]
	}
	return t.getNumber(i)
}

func (t *Table) getNumber(i int) Value { return t.valueAt(t.findNumber(Number(i))) }

// GetKey is Get for a prepared string.
func (t *Table) GetKey(key *Key) Value { return t.valueAt(t.findString(key.text, key.hash)) }

// Set sets the value of a key, which is neither nil nor NaN, without metamethods.
// The table must be new, or have passed BeforeWrite.
func (t *Table) Set(m *Machine, key, v Value) { *t.slot(m, key) = v }

// SetInt is Set for an integer.
func (t *Table) SetInt(m *Machine, i int, v Value) {
	if uint(i-1) < uint(len(t.array)) || i == len(t.array)+1 && t.extend(m) {
		t.array[i-1] = v
	} else {
		t.Set(m, m.Int(i), v)
	}
}

// SetKey is Set for a prepared string.
func (t *Table) SetKey(m *Machine, key *Key, v Value) {
	*t.stringSlot(m, key.value, key.text, key.hash) = v
}

// Len is the # operator: an index whose value is not nil and whose successor's is.
func (t *Table) Len() int {
	array := t.array
	present, absent := 0, len(array)
	if absent == 0 || !IsNil(array[absent-1]) {
		if len(t.nodes) == 0 {
			return absent
		}
		return t.lenBeyondArray()
	}
	for absent-present > 1 {
		if middle := (present + absent) >> 1; IsNil(array[middle-1]) {
			absent = middle
		} else {
			present = middle
		}
	}
	return present
}

func (t *Table) lenBeyondArray() int {
	present, absent := len(t.array), len(t.array)+1
	for ; !IsNil(t.GetInt(absent)); present, absent = absent, 2*absent {
		if absent >= 1<<30 {
			return t.firstGap() - 1
		}
	}
	for absent-present > 1 {
		if middle := (present + absent) / 2; IsNil(t.GetInt(middle)) {
			absent = middle
		} else {
			present = middle
		}
	}
	return present
}

func (t *Table) firstGap() int {
	i := 1
	for !IsNil(t.GetInt(i)) {
		i++
	}
	return i
}

// Next returns the first entry at or after a position, and the position to go on
// from. The first position is 0, and next is 0 when there are no more entries.
func (t *Table) Next(m *Machine, position int) (key, v Value, next int) {
	for ; position < len(t.array); position++ {
		if !IsNil(t.array[position]) {
			return m.Int(position + 1), t.array[position], position + 1
		}
		m.Work(2)
	}
	for i := position - len(t.array); i < len(t.nodes); i++ {
		if n := &t.nodes[i]; n.live() {
			return n.key, n.value, len(t.array) + i + 1
		}
		m.Work(2)
	}
	return Nil, Nil, 0
}

// All iterates over a table that does not change meanwhile.
func (t *Table) All(m *Machine) iter.Seq2[Value, Value] {
	return func(yield func(key, v Value) bool) {
		for key, v, next := t.Next(m, 0); next != 0 && yield(key, v); {
			m.Work(4)
			key, v, next = t.Next(m, next)
		}
	}
}

// after returns the position that follows a key, or false if the table never
// had that key. A right guess saves hashing the key.
func (t *Table) after(m *Machine, key Value, guess int) (position int, ok bool) {
	if i := guess - len(t.array) - 1; uint(i) < uint(len(t.nodes)) && identical(t.nodes[i].key, key) {
		return guess, true
	}
	if IsNil(key) {
		return 0, true
	}
	if i := t.arrayIndex(key); i >= 0 {
		return i + 1, true
	}
	m.Work(max(textLength(key), 0))
	i := t.find(key)
	return len(t.array) + i + 1, i >= 0
}

// arrayIndex returns the index in the array of a key, or -1.
func (t *Table) arrayIndex(key Value) int {
	if i := integerKey(key); i <= len(t.array) {
		return i - 1
	}
	return -1
}

// integerKey returns key if it is an integer that an array could hold, or else 0.
func integerKey(key Value) int {
	if n, ok := key.(Number); ok && n >= 1 && n <= 1<<maxArrayBits && Number(int(n)) == n {
		return int(n)
	}
	return 0
}

// lookup returns where a key's value is stored, or nil.
func (t *Table) lookup(key Value) *Value {
	if i := t.arrayIndex(key); i >= 0 {
		return &t.array[i]
	}
	if i := t.find(key); i >= 0 {
		return &t.nodes[i].value
	}
	return nil
}

// slot returns where a key's value is stored, and adds the key if it is new.
func (t *Table) slot(m *Machine, key Value) *Value {
	if text, ok := key.(String); ok {
		m.Work(len(text))
		return t.stringSlot(m, key, string(text), hashString(string(text)))
	}
	if slot := t.lookup(key); slot != nil {
		return slot
	}
	if i := len(t.array); integerKey(key) == i+1 && t.extend(m) {
		return &t.array[i]
	}
	return t.add(m, key, hashValue(key))
}

func (t *Table) stringSlot(m *Machine, key Value, text string, hash uint32) *Value {
	if i := t.findString(text, hash); i >= 0 {
		return &t.nodes[i].value
	}
	return t.add(m, key, hash)
}
