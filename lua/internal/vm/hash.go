package vm

import (
	"hash/maphash"
	"math"
	"math/bits"
)

// maxArrayBits bounds a table's array, here and in the virtual machine.
const maxArrayBits = 26

// node is an entry of a table's hash part. Keys with the same home are chained,
// and each chain starts at that home. A key whose value is set to nil keeps its
// node, so that a traversal can go on from it.
type node struct {
	key, value Value // both are Go's nil until the node is used
	hash       uint32
	next       int32 // one more than the index of the next node in the chain
}

func (n *node) live() bool { return n.key != nil && !IsNil(n.value) }

var longStringSeed = maphash.MakeSeed()

// hashString is Redis's hash of a Lua string. Redis computes it once for each
// string and we on each use, so a very long string gets a much faster one.
func hashString(s string) uint32 {
	if len(s) > 4<<10 {
		return uint32(maphash.String(longStringSeed, s))
	}
	hash := uint32(len(s))
	for i := len(s) - 1; i >= 0; i-- {
		hash ^= hash<<5 + hash>>2 + uint32(s[i])
	}
	return hash
}

func hashNumber(n Number) uint32 {
	if n == 0 { // of either sign
		return 0
	}
	pattern := math.Float64bits(float64(n))
	return uint32(pattern) + uint32(pattern>>32)
}

func hashValue(key Value) uint32 {
	switch key := key.(type) {
	case String:
		return hashString(string(key))
	case Number:
		return hashNumber(key)
	case Bool:
		if key {
			return 1
		}
		return 0
	}
	return uint32(address(key))
}

// home returns where a key's chain starts. Numbers and addresses end in many
// zero bits, so they are divided by an odd number.
func (t *Table) home(key Value, hash uint32) int {
	mask := uint32(len(t.nodes) - 1)
	if _, ok := key.(String); ok {
		return int(hash & mask)
	}
	if _, ok := key.(Bool); ok {
		return int(hash & mask)
	}
	return int(hash % (mask | 1))
}

func (t *Table) valueAt(i int) Value {
	if i < 0 {
		return Nil
	}
	return t.nodes[i].value
}

// find returns the index of a key's node, or -1.
func (t *Table) find(key Value) int {
	if len(t.nodes) == 0 {
		return -1
	}
	switch key := key.(type) {
	case String:
		return t.findString(string(key), hashString(string(key)))
	case Number:
		return t.findNumber(key)
	}
	i := t.home(key, hashValue(key))
	for i >= 0 && t.nodes[i].key != key {
		i = int(t.nodes[i].next) - 1
	}
	return i
}

func (t *Table) findString(text string, hash uint32) int {
	nodes := t.nodes
	for i := int(hash) & (len(nodes) - 1); uint(i) < uint(len(nodes)); i = int(nodes[i].next) - 1 {
		if nodes[i].hash == hash {
			if key, ok := nodes[i].key.(String); ok && string(key) == text {
				return i
			}
		}
	}
	return -1
}

func (t *Table) findNumber(n Number) int {
	if len(t.nodes) == 0 {
		return -1
	}
	for i := int(hashNumber(n) % uint32((len(t.nodes)-1)|1)); i >= 0; i = int(t.nodes[i].next) - 1 {
		if key, ok := t.nodes[i].key.(Number); ok && key == n {
			return i
		}
	}
	return -1
}

// add makes room for a new key, and returns where to store its value.
func (t *Table) add(m *Machine, key Value, hash uint32) *Value {
	if slot := t.place(key, hash); slot != nil {
		return slot
	}
	t.rehash(m, key)
	if i := t.arrayIndex(key); i >= 0 {
		return &t.array[i]
	}
	return t.place(key, hash)
}

// place gives a new key a node, or returns nil if there is none left.
func (t *Table) place(key Value, hash uint32) *Value {
	if len(t.nodes) == 0 {
		return nil
	}
	home := t.home(key, hash)
	n := &t.nodes[home]
	if n.live() {
		for t.free > 0 && t.nodes[t.free-1].key != nil {
			t.free--
		}
		if t.free == 0 {
			return nil
		}
		spare := &t.nodes[t.free-1]
		if owner := t.home(n.key, n.hash); owner == home {
			spare.next, n.next = n.next, t.free
			n = spare
		} else { // the occupant belongs to another chain, and moves out
			previous := &t.nodes[owner]
			for int(previous.next)-1 != home {
				previous = &t.nodes[previous.next-1]
			}
			previous.next = t.free
			*spare, n.next = *n, 0
		}
	}
	n.key, n.value, n.hash = key, Nil, hash
	return &n.value
}

// extend is rehash for the key that follows a list: an array with no gaps, in a table
// with no hash part. It reports whether the table is such a list.
func (t *Table) extend(m *Machine) bool {
	if len(t.nodes) > 0 || len(t.array) >= 1<<maxArrayBits {
		return false
	}
	for _, v := range t.array {
		if m.Work(1); IsNil(v) {
			return false
		}
	}
	size := powerOfTwo(len(t.array) + 1)
	if size > cap(t.array) {
		t.array = m.values(size, t.array)
		return true
	}
	for len(t.array) < size {
		t.array = append(t.array, Nil)
	}
	return true
}

// rehash resizes a full table for its entries and one more key. The array gets
// the largest power of two that it would fill more than half of.
func (t *Table) rehash(m *Machine, extra Value) {
	if names, ok := t.countNames(m); ok && len(t.array) == 0 && integerKey(extra) == 0 {
		t.resize(m, 0, names+1)
		return
	}
	var upTo [maxArrayBits + 1]int32 // integer keys, by the power of two that they need
	entries, integers := 0, 0
	count := func(integer int) {
		if entries++; integer > 0 {
			integers++
			upTo[bits.Len(uint(integer-1))]++
		}
	}
	for i, v := range t.array {
		if m.Work(2); !IsNil(v) {
			count(i + 1)
		}
	}
	for i := range t.nodes {
		if m.Work(4); t.nodes[i].live() {
			count(integerKey(t.nodes[i].key))
		}
	}
	count(integerKey(extra))

	size, inArray, fitting := 0, 0, 0
	for power := 0; power <= maxArrayBits && 1<<power/2 < integers; power++ {
		if fitting += int(upTo[power]); upTo[power] > 0 && fitting > 1<<power/2 {
			size, inArray = 1<<power, fitting
		}
	}
	t.resize(m, size, entries-inArray)
}

// countNames returns the number of entries in the hash part, unless one has a number
// as its key.
func (t *Table) countNames(m *Machine) (count int, ok bool) {
	for i := range t.nodes {
		if m.Work(2); !t.nodes[i].live() {
			continue
		}
		if _, ok := t.nodes[i].key.(Number); ok {
			return 0, false
		}
		count++
	}
	return count, true
}

// resize moves the entries to an array and a hash part of the given sizes. It
// builds them aside, so that a stop leaves the table whole.
func (t *Table) resize(m *Machine, arraySize, hashSize int) {
	var built Table
	built.array = t.array
	if arraySize != len(t.array) {
		built.array = m.values(arraySize, t.array)
	}
	built.nodes = m.nodes(hashSize)
	built.free = int32(len(built.nodes))
	for i := arraySize; i < len(t.array); i++ {
		if m.Work(10); !IsNil(t.array[i]) {
			*built.place(m.Int(i+1), hashNumber(Number(i+1))) = t.array[i]
		}
	}
	for i := range t.nodes {
		n := &t.nodes[len(t.nodes)-1-i] // backwards, as in Lua
		if m.Work(50); !n.live() {
			continue
		}
		if index := built.arrayIndex(n.key); index >= 0 {
			built.array[index] = n.value
		} else {
			*built.place(n.key, n.hash) = n.value
		}
	}
	t.array, t.nodes, t.free = built.array, built.nodes, built.free
}
