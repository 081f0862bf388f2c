package vm

import "math/bits"

// Constructor stores a run of the fields of a table constructor.
type Constructor struct {
	site
	// Target is the table's register.
	Target int
	Fields []Initializer
	// Continues reports that this is not the first run, so the table exists.
	Continues bool
	// Rest, unless it is zero, is the register from which all values are items too.
	Rest int
	// Items and Keyed count the fields of the whole constructor, and Offset the
	// items before this run.
	Items, Keyed, Offset int
}

// Initializer is a field of a Constructor. An item of its list has no Key.
type Initializer struct {
	Key   *Operand
	Value Operand
}

// Type implements Helper.
func (h *Constructor) Type() Outcome {
	t, registers := h.running()
	var table *Table
	if h.Continues {
		table, _ = AsTable(registers[h.Target])
	} else {
		table = t.NewTable(roundSize(h.Items), roundSize(h.Keyed))
	}
	items := h.fill(t, table, registers)
	if h.Rest > 0 {
		rest := t.Args()[h.Rest:]
		if last := items + len(rest); last > len(table.array) {
			table.resize(t.Machine, last, len(table.nodes))
		}
		copy(table.array[items:], rest)
	}
	return t.set(h.Target, table.Value())
}

// fill stores the fields, and returns the number of items so far. Lua stores items
// fifty at a time, so an item wins over a later key that names its place, unless its
// batch was complete by then.
func (h *Constructor) fill(t *Thread, table *Table, registers []Value) (items int) {
	const batch = 50
	items = h.Offset
	for i := range h.Fields {
		field := &h.Fields[i]
		if field.Key == nil {
			table.array[items] = field.Value.in(registers)
			items++
			continue
		}
		key := field.Key.in(registers)
		if index := integerKey(key); index <= items-items%batch || index > items {
			t.RawSet(table, key, field.Value.in(registers))
		}
	}
	return items
}

// roundSize rounds a size up to four significant bits, as Lua's instruction for a
// new table does.
func roundSize(n int) int {
	shift := max(0, bits.Len(uint(n))-4)
	return (n + 1<<shift - 1) >> shift << shift
}

// Record makes a table from a whole constructor that has only names as its keys, such
// as {id = 1, at = now}. Where each goes in the hash part is worked out once.
type Record struct {
	site
	target int
	fields []recordField
	empty  Table // has the keys
}

type recordField struct {
	key   *Key
	value Operand
	node  int
}

// NewRecord returns the helper that puts a table of names and values in target.
func NewRecord(target int, names []*Key, values []Operand) *Record {
	h := &Record{target: target, fields: make([]recordField, len(names))}
	h.empty.nodes = make([]node, powerOfTwo(roundSize(len(names))))
	h.empty.free = int32(len(h.empty.nodes))
	for i, name := range names {
		h.fields[i] = recordField{key: name, value: values[i]}
		h.empty.SetKey(nil, name, True) // there is room, so it needs no machine
	}
	for i, name := range names {
		h.fields[i].node = h.empty.findString(name.text, name.hash)
	}
	return h
}

// Type implements Helper.
func (h *Record) Type() Outcome {
	t, registers := h.running()
	table := t.NewTable(0, len(h.empty.nodes))
	copy(table.nodes, h.empty.nodes)
	table.free = h.empty.free
	for i := range h.fields {
		v := h.fields[i].value.in(registers)
		if IsNil(v) { // a later key may take its node
			h.fillInTurn(t, table, registers)
			break
		}
		table.nodes[h.fields[i].node].value = v
	}
	return t.set(h.target, table.Value())
}

func (h *Record) fillInTurn(t *Thread, table *Table, registers []Value) {
	clear(table.nodes)
	table.free = int32(len(table.nodes))
	for i := range h.fields {
		table.SetKey(t.Machine, h.fields[i].key, h.fields[i].value.in(registers))
	}
}
