package vm

import lua "github.com/yuin/gopher-lua"

// Helper does one operation for which the virtual machine has no instruction that
// agrees with Lua 5.1, such as reading a field or joining strings.
//
// The machine's way to call Go builds a frame, which takes several times as long as
// most of these operations. So a helper is a constant of the code, which compares it
// with nil. To do that the machine asks for its Type, and that method does the work.
// Its result decides the comparison, and so whether the next instruction is skipped.
// TestComparisonAsksForTypeOnce fails if a new version of the library does otherwise.
//
// No script can get hold of a helper.
type Helper interface {
	Value
	bind(*Realm)
}

// Outcome is the result of a helper.
type Outcome = lua.LValueType

const (
	proceed  Outcome = lua.LTUserData
	skipNext Outcome = lua.LTNil
)

// Bind makes a helper part of the realm's code, and returns it as a constant.
func (r *Realm) Bind(h Helper) Value {
	h.bind(r)
	return h
}

// site is the start of every helper. Type has no arguments, so the running thread is
// found through the realm.
type site struct{ realm *Realm }

func (s *site) bind(r *Realm) { s.realm = r }

func (*site) String() string { return "helper" }

// running returns the thread, and the registers of its function. A push or a call
// may move them.
func (s *site) running() (*Thread, []Value) {
	t := s.realm.thread
	return t, t.regs.array[t.layout.currentFrame.LocalBase:]
}

// Operand is a constant or, if that is Go's nil, a register.
type Operand struct {
	Constant Value
	Register int
}

func (o Operand) in(registers []Value) Value {
	if o.Constant != nil {
		return o.Constant
	}
	return registers[o.Register]
}

// set writes a register of the running function.
func (t *Thread) set(register int, v Value) Outcome {
	i := t.layout.currentFrame.LocalBase + register
	if i >= t.regs.top {
		t.extend(i + 1)
	}
	t.regs.array[i] = v
	return proceed
}

// Poll counts the work of a function or of one iteration of a loop.
type Poll struct {
	site
	Work int
}

// Type implements Helper.
func (h *Poll) Type() Outcome {
	h.realm.thread.tick(h.Work)
	return proceed
}

// LongText is the length from which a literal is loaded by LoadText.
const LongText = 1 << 10

// LoadText loads a literal that is long enough for its comparisons to count as work.
type LoadText struct {
	site
	Target int
	Text   Value
}

// Type implements Helper.
func (h *LoadText) Type() Outcome {
	t := h.realm.thread
	t.longest = max(t.longest, textLength(h.Text))
	return t.set(h.Target, h.Text)
}

// CountClosure counts the memory of a closure that is about to be made.
type CountClosure struct {
	site
	Upvalues int
}

// Type implements Helper.
func (h *CountClosure) Type() Outcome {
	h.realm.thread.Reserve(closureSize + h.Upvalues*upvalueSize)
	return proceed
}
