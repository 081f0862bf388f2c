package vm

import "math/bits"

// What each kind of object is counted as, in bytes.
const (
	tableSize   = 128
	valueSize   = 16
	nodeSize    = 40
	stringSize  = 16 // and its length
	numberSize  = 16 // twice its own, as one number keeps a block of them alive
	closureSize = 48
	upvalueSize = 56
	threadSize  = 7 << 10 // and its registers and frames
	frameSize   = 80
)

var smallNumbers, shortStrings = func() (numbers [1024]Value, strings [256]Value) {
	for i := range numbers {
		numbers[i] = Number(i)
	}
	for i := range strings {
		strings[i] = String([]byte{byte(i)})
	}
	return numbers, strings
}()

// Int returns an integer as a Value.
func (m *Machine) Int(n int) Value {
	if uint(n) < uint(len(smallNumbers)) {
		return smallNumbers[n]
	}
	return m.Number(float64(n))
}

// Number returns a number as a Value.
func (m *Machine) Number(f float64) Value {
	boxes := &m.arena.numbers
	if boxes.used == len(boxes.items) {
		if n := int(f); float64(n) == f && 0 < n && n < len(smallNumbers) {
			return smallNumbers[n]
		}
		if boxes = &m.numbers; boxes.used == len(boxes.items) {
			*boxes = slab[Number]{items: make([]Number, 32)}
		}
	}
	box := &boxes.items[boxes.used]
	boxes.used++
	m.budget -= numberSize
	*box = Number(f)
	return pointing(smallNumbers[0], box)
}

// String returns a copy of s as a Value. Since it is a copy, a part of a string
// never keeps the whole alive.
func (m *Machine) String(s string) Value {
	if len(s) == 1 {
		return shortStrings[s[0]]
	}
	if a := m.arena; len(s) <= 256 && len(s) < len(a.bytes.items)-a.bytes.used && a.strings.used < len(a.strings.items) {
		// The usual case, in one step. The arena is too small to matter to the limit.
		text, box := a.bytes.items[a.bytes.used:][:len(s)], &a.strings.items[a.strings.used]
		a.bytes.used += copy(text, s)
		a.strings.used++
		m.budget -= stringSize + len(s)
		*box = String(viewString(text))
		return pointing(shortStrings[0], box)
	}
	if m.arena == noArena && len(s) <= len(tinyString{}.bytes) {
		m.Reserve(2 * stringSize)
		tiny := new(tinyString)
		tiny.text = String(viewString(append(tiny.bytes[:0], s...)))
		return pointing(shortStrings[0], &tiny.text)
	}
	return m.box(m.appendString(m.bytes(len(s)), s))
}

// tinyString makes one allocation of a string and its bytes.
type tinyString struct {
	text  String
	bytes [16]byte
}

// Bytes is String for bytes.
func (m *Machine) Bytes(b []byte) Value { return m.String(viewString(b)) }

// box makes a Value of bytes that are counted already, and will not change.
func (m *Machine) box(text []byte) Value {
	m.longest = max(m.longest, len(text))
	m.budget -= stringSize
	if len(text) <= 1<<10 { // the arena would keep a long one alive
		if box := m.arena.strings.take(1); box != nil {
			box[0] = String(viewString(text))
			return pointing(shortStrings[0], &box[0])
		}
	}
	return String(viewString(text))
}

// bytes returns an empty slice with room for n bytes.
func (m *Machine) bytes(n int) []byte {
	m.Reserve(n)
	if room := m.arena.bytes.take(n); room != nil {
		return room[:0]
	}
	return allocate[byte](m, n, 1)[:0]
}

// appendString is append, with polls if s is long.
func (m *Machine) appendString(dst []byte, s string) []byte {
	for ; len(s) > piece; s = s[piece:] {
		dst = append(dst, s[:piece]...)
		m.Work(piece)
	}
	return append(dst, s...)
}

// NewTable returns an empty table, with an array of the given size and room for
// hashSize other entries.
func (m *Machine) NewTable(arraySize, hashSize int) *Table {
	m.Reserve(tableSize)
	var t *Table
	if room := m.arena.tables.take(1); room != nil {
		t = &room[0]
	} else {
		t = new(Table)
	}
	t.Metatable = plainMetatable
	if arraySize > 0 {
		t.array = m.values(arraySize, nil)
	}
	if hashSize > 0 {
		t.nodes = m.nodes(hashSize)
		t.free = int32(len(t.nodes))
	}
	return t
}

// NewList returns a table that is to get n values, for the keys 1 to n. Its array
// has the size that adding them one by one would give it.
func (m *Machine) NewList(n int) *Table { return m.NewTable(powerOfTwo(n), 0) }

func powerOfTwo(atLeast int) int {
	if atLeast == 0 {
		return 0
	}
	return 1 << bits.Len(uint(atLeast-1))
}

// leastValues is the room that an array from the arena has, so that a short list grows
// in place.
const leastValues = 4

// values returns n values: those of first, and then nils.
func (m *Machine) values(n int, first []Value) []Value {
	m.Reserve(n * valueSize)
	if values := m.arena.values.take(max(n, leastValues)); values != nil {
		fill(values[:n], first)
		return values[:n]
	}
	const step = piece / valueSize
	values := allocate[Value](m, n, valueSize)
	for from := 0; from < n; from += step {
		part := values[from:min(n, from+step)]
		m.Work(4 * len(part))
		fill(part, first[min(from, len(first)):])
	}
	return values
}

func fill(values, first []Value) {
	if len(first) > 0 {
		values = values[copy(values, first):]
	}
	for i := range values {
		values[i] = Nil
	}
}

func (m *Machine) nodes(atLeast int) []node {
	if atLeast == 0 {
		return nil
	}
	n := powerOfTwo(atLeast)
	m.Reserve(n * nodeSize)
	if nodes := m.arena.nodes.take(n); nodes != nil {
		return nodes
	}
	return allocate[node](m, n, nodeSize)
}

// allocate is make, for n items of a size. Clearing a huge block takes long.
func allocate[T any](m *Machine, n, size int) []T {
	if n*size < 16<<20 || m.paused || n > 1<<40 { // the last may panic, which only this goroutine recovers
		return make([]T, n)
	}
	var items []T
	m.aside(func() { items = make([]T, n) })
	return items
}
