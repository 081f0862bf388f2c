package vm

import (
	"math"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"
)

// censuses numbers those of all machines, since a library moves from the one that
// loaded it to the engine's.
var censuses atomic.Uint64

func (m *Machine) newCensus() *census {
	return &census{
		machine: m, epoch: uint16(censuses.Add(1)%math.MaxUint16) + 1, token: new(lua.LTable),
		strings: map[*byte]bool{}, stacks: map[*registers]bool{},
	}
}

// Settle ends the loading of the running realm. It becomes transient, unless its roots
// reach something that a call could change unnoticed.
func (t *Thread) Settle() {
	t.Recount()
	c := t.newCensus()
	c.keeps = true
	c.countRealm(t.Realm)
	t.Realm.Transient = !c.mutable
}

func (m *Machine) recount(pending int) {
	c := m.newCensus()
	c.countRealm(m.Realm)
	for _, realm := range m.outer {
		c.countRealm(realm)
	}
	for t := m.current; t != nil; t = t.resumer {
		c.count(t)
	}
	for _, b := range m.buffers[:m.openBuffers] {
		c.bytes += cap(b.Bytes)
	}
	if m.pinned >= 0 {
		pending = max(pending, m.total()-m.pinned)
	}
	m.live, m.counted, m.fresh = c.bytes+pending, m.total(), 0
	if room := m.headroom(); m.live > room {
		m.Realm.overgrown = m.Realm.live > room/2 && m.Realm.live > recountAfter/4
		m.Exhaust()
	}
}

// census adds up what can be reached from some values. It marks a table or thread
// with its epoch, and a closure by its Env, which has no other use.
type census struct {
	machine *Machine
	epoch   uint16
	token   *lua.LTable
	strings map[*byte]bool
	stacks  map[*registers]bool
	queue   []Value
	bytes   int
	visits  int
	longest int
	keeps   bool // it marks each table as kept
	mutable bool // it found a coroutine, or a closure whose state can change
}

func (c *census) countRealm(realm *Realm) {
	before := c.bytes
	c.longest = 0
	for _, root := range realm.Roots {
		c.count(root)
	}
	realm.live, realm.fresh, realm.longest = c.bytes-before, 0, c.longest
}

func (c *census) count(root Value) {
	c.visit(root)
	for len(c.queue) > 0 {
		v := c.queue[len(c.queue)-1]
		c.queue = c.queue[:len(c.queue)-1]
		switch v := v.(type) {
		case *Function:
			c.bytes += upvalueSize * len(v.Upvalues)
			for _, upvalue := range v.Upvalues {
				c.countUpvalue(upvalue)
			}
		case *Thread:
			c.bytes += frameSize * v.frames.Sp()
			c.countStack(v.regs)
		default:
			t, _ := AsTable(v)
			c.countTable(t)
		}
	}
}

// countUpvalue counts the whole stack of an open upvalue, which it keeps alive even
// if its coroutine is lost. A closed one is cut loose from that stack.
func (c *census) countUpvalue(upvalue *lua.Upvalue) {
	layout := layoutOfUpvalue(upvalue)
	if !upvalue.IsClosed() {
		c.countStack(layout.reg)
		return
	}
	layout.next, layout.reg = nil, nil
	c.visit(upvalue.Value())
}

func (c *census) countStack(stack *registers) {
	if c.stacks[stack] {
		return
	}
	c.stacks[stack] = true
	c.bytes += threadSize + valueSize*len(stack.array)
	for _, register := range stack.array[:stack.top] {
		c.visit(register)
	}
}

func (c *census) countTable(t *Table) {
	c.bytes += tableSize + valueSize*cap(t.array) + nodeSize*len(t.nodes)
	if t.meta != nil {
		c.visit(t.meta.Value())
	}
	for _, v := range t.array {
		c.visit(v)
	}
	for i := range t.nodes {
		c.visit(t.nodes[i].key)
		c.visit(t.nodes[i].value)
	}
}

// visit counts a value, or queues it if it is new and holds others.
func (c *census) visit(v Value) {
	if c.visits++; c.visits%4096 == 0 {
		c.machine.Check(c.machine.meter.Poll())
	}
	switch v := v.(type) {
	case Number:
		c.bytes += numberSize
	case String:
		c.visitString(string(v))
	case *Function:
		c.visitFunction(v)
	case *Thread:
		if c.mutable = true; v.mark != c.epoch {
			v.mark = c.epoch
			c.queue = append(c.queue, v)
		}
	case *lua.LTable:
		if t, _ := AsTable(v); t.access != readOnly && t.mark != c.epoch {
			if t.mark = c.epoch; c.keeps {
				t.access = kept
			}
			c.queue = append(c.queue, v)
		}
	}
}

// visitString counts a short string each time, which is cheaper than remembering it.
func (c *census) visitString(s string) {
	const remembered = 128
	if len(s) >= remembered {
		first := &ViewBytes(s)[0]
		if c.strings[first] {
			return
		}
		c.strings[first], c.longest = true, max(c.longest, len(s))
	}
	c.bytes += stringSize + len(s)
}

func (c *census) visitFunction(fn *Function) {
	if fn.Env == c.token || fn.Env == fallbackMark || fn.IsG && len(fn.Upvalues) == 0 {
		return // seen already, or shared by every machine
	}
	fn.Env = c.token
	c.bytes += closureSize
	c.queue = append(c.queue, fn)
	if fn.IsG {
		c.mutable = true
		return
	}
	info := infoOf(fn)
	c.mutable = c.mutable || info.SharesVariable
	if info.Chunk.token != c.token {
		info.Chunk.token = c.token
		c.bytes += info.Chunk.Size
	}
}
