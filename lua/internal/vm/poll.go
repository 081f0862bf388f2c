package vm

import "errors"

// ErrStopped is the result of a call that its Meter stopped.
var ErrStopped = errors.New("lua: the call was stopped")

// Amounts of work, in about a nanosecond each.
const (
	pollInterval = 100_000
	enterWork    = 2000 // a function, with the first iterations of its loops
	callWork     = 200  // a call from Go
)

// Work counts about n nanoseconds of work, and polls if that is due.
func (m *Machine) Work(n int) {
	if m.fuel -= n; m.fuel < 0 {
		m.poll()
	}
}

func (m *Machine) poll() {
	if m.fuel = pollInterval; m.paused {
		return
	}
	m.Check(m.meter.Poll())
	m.checkMemory(0)
}

// Check unwinds the call, past every pcall, if stop is not nil.
func (m *Machine) Check(stop error) {
	if stop != nil {
		panic(ErrStopped)
	}
}

// longString is the length from which comparing two strings, which the virtual
// machine does in one instruction, takes about as long as pollInterval.
const longString = 256 << 10

// pollChain lets a loop poll for one instruction an iteration, with no branch and
// no call. The loop holds a link in a register, and replaces it with link[1]. The
// last link has no successor, so the read falls to its __index, which polls and
// returns the first.
type pollChain struct {
	links [64]Table
	next  [64]Value
	cut   bool
}

func (c *pollChain) join() {
	for i := range c.links {
		c.links[i] = Table{tableLayout: tableLayout{Metatable: linkMetatable, array: c.next[i : i+1]}, readOnly: true}
		if c.next[i] = Nil; i+1 < len(c.links) {
			c.next[i] = c.links[i+1].Value()
		}
	}
	c.cut = false
}

// noteLongest records the length of the call's longest string. A long one makes
// every link the last, until the call ends.
func (m *Machine) noteLongest(length int) {
	if m.longest = length; length < longString {
		return
	}
	m.chain.cut = true
	for i := range m.chain.next {
		m.chain.next[i] = Nil
	}
}

// tick counts work, and a comparison of the longest string, and returns the first
// link of the chain.
func (t *Thread) tick(work int) int {
	t.Work(work + t.longest)
	return t.Return(t.chain.links[0].Value())
}
