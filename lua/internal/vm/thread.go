package vm

import (
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// The bounds of a thread. All but those of a coroutine are Lua 5.1's.
const (
	// All asks Call for every result.
	All = lua.MultRet

	maxResults         = 8000 // of a function written in Go, with its arguments
	maxDepth           = 200  // calls from Go into Lua
	maxFrames          = 20000
	maxRegisters       = 1 << 20
	coroutineFrames    = 4096
	coroutineRegisters = 1 << 17
)

// Thread is a stack of calls: a machine's main thread, or a coroutine.
type Thread struct {
	*Machine
	state  *lua.LState
	layout *stateLayout
	regs   *registers
	frames frameStack

	boundaries int // calls from Go that are open on this stack; a yield cannot cross one
	coroutine
	mark uint16
}

// Native is a function written in Go. It finds its arguments with Arg, pushes
// its results, and returns their number.
type Native func(*Thread) int

// goFunction is what every Function that is written in Go is the start of.
type goFunction struct {
	Function
	native Native
}

func makeGoFunction(native Native) goFunction {
	return goFunction{Function{IsG: true, GFunction: runNative}, native}
}

func runNative(state *lua.LState) int {
	t := state.Env.Metatable.(*Thread)
	return nativeOf(t.layout.currentFrame.Fn)(t)
}

// NewFunction returns a function that any number of machines may share.
func NewFunction(native Native) *Function { return &new(makeGoFunction(native)).Function }

// Natives returns functions as the entries of a table, in order of name.
func Natives(natives map[string]Native) []Entry {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(natives)) {
		entries = append(entries, Entry{name, NewFunction(natives[name])})
	}
	return entries
}

// NewClosure returns a function that has state of its own, and keeps up to two values
// alive.
func (m *Machine) NewClosure(native Native, first, second Value) *Function {
	m.Reserve(2*closureSize + 2*upvalueSize)
	c := new(struct { // one allocation
		goFunction
		values   [2]lua.Upvalue
		upvalues [2]*lua.Upvalue
	})
	c.values[0].SetValue(first)
	c.values[1].SetValue(second)
	c.upvalues = [...]*lua.Upvalue{&c.values[0], &c.values[1]}
	c.goFunction = makeGoFunction(native)
	c.Upvalues = c.upvalues[:]
	return &c.Function
}

func newMainThread(m *Machine) *Thread {
	state := lua.NewState(lua.Options{
		SkipOpenLibs:        true,
		CallStackSize:       maxFrames,
		MinimizeStackMemory: !m.longLived,
		RegistrySize:        1 << 10,
		RegistryGrowStep:    1 << 15,
		RegistryMaxSize:     maxRegisters,
	})
	t := newThread(m, state)
	for _, sample := range []Value{Nil, True, smallNumbers[0], shortStrings[0], new(Function), Null, t} {
		state.SetMetatable(sample, plainMetatable)
	}
	state.Options.CallStackSize, state.Options.MinimizeStackMemory = coroutineFrames, true // for NewThread
	state.Options.RegistrySize, state.Options.RegistryGrowStep = 64, 1<<10
	state.Options.RegistryMaxSize = coroutineRegisters
	state.G.MainThread = state
	return t
}

func newThread(m *Machine, state *lua.LState) *Thread {
	t := &Thread{Machine: m, state: state}
	t.layout, t.frames = layoutOf(state)
	t.regs = t.layout.reg
	t.layout.hasErrorFunc = true // or an error would close the upvalues of every frame
	state.Env = &lua.LTable{Metatable: t}
	state.Panic = func(*lua.LState) { t.raiseForMachine() }
	return t
}

// Type implements Value.
func (t *Thread) Type() lua.LValueType { return lua.LTThread }

// String implements Value. Machine.String makes a Lua string.
func (t *Thread) String() string { return fmt.Sprintf("thread: %p", t) }

// Args returns the running function's arguments, followed by what it has pushed.
// A push or a call may move them.
func (t *Thread) Args() []Value { return t.regs.array[t.layout.currentFrame.LocalBase:t.regs.top] }

// Count returns the length of Args.
func (t *Thread) Count() int { return t.regs.top - t.layout.currentFrame.LocalBase }

// Arg returns an argument, counting from 1, or nil if there are fewer.
func (t *Thread) Arg(n int) Value {
	if i := t.layout.currentFrame.LocalBase + n - 1; i < t.regs.top {
		return t.regs.array[i]
	}
	return Nil
}

// Push pushes a value.
func (t *Thread) Push(v Value) {
	regs := t.regs
	if regs.top == len(regs.array) {
		t.state.Push(v)
		return
	}
	regs.array[regs.top] = v
	regs.top++
}

// Prepend inserts a value at the start of Args.
func (t *Thread) Prepend(v Value) {
	t.Push(v)
	args := t.Args()
	copy(args[1:], args)
	args[0] = v
}

// Discarded reports that the running function's caller wants none of its results.
func (t *Thread) Discarded() bool { return t.layout.currentFrame.NRet == 0 }

// Fits reports whether the running function may push n more values.
func (t *Thread) Fits(n int) bool { return n <= maxResults-t.Count() }

// Peek returns the last value pushed for 1, the one before for 2, and so on.
func (t *Thread) Peek(n int) Value { return t.regs.array[t.regs.top-n] }

// Pop removes the last value pushed.
func (t *Thread) Pop() Value {
	regs := t.regs
	regs.top--
	v := regs.array[regs.top]
	regs.array[regs.top] = nil
	return v
}

// SetCount drops the values of Args after the first n, or adds nils.
func (t *Thread) SetCount(n int) { t.state.SetTop(n) }

func (t *Thread) setTop(top int) {
	if top > t.regs.top {
		t.extend(top)
	} else {
		t.truncate(top)
	}
}

// extend raises the top. The caller writes the new registers before they are read.
func (t *Thread) extend(top int) {
	if top > len(t.regs.array) {
		t.grow(top)
	}
	t.regs.top = top
}

func (t *Thread) grow(size int) {
	for t.regs.top < size {
		t.state.Push(Nil)
	}
}

// truncate lowers the top. There are seldom enough registers to pay for clear.
func (t *Thread) truncate(top int) {
	regs := t.regs
	if top < regs.top {
		for i, used := top, regs.array[:regs.top]; i < len(used); i++ {
			used[i] = nil
		}
		regs.top = top
	}
}

// Return pushes a function's only result, and returns 1.
func (t *Thread) Return(v Value) int {
	t.Push(v)
	return 1
}

// ReturnNumber is Return for a number.
func (t *Thread) ReturnNumber(f float64) int { return t.Return(t.Number(f)) }

// ReturnInt is Return for an integer.
func (t *Thread) ReturnInt(n int) int { return t.Return(t.Int(n)) }

// ReturnString is Return for a copy of a string.
func (t *Thread) ReturnString(s string) int { return t.Return(t.Machine.String(s)) }

// Call calls the function that was pushed before the last args values, and puts
// the given number of its results, or All, in their place.
func (t *Thread) Call(args, results int) {
	if t.depth >= maxDepth {
		t.Fault("C stack overflow")
	}
	if callee := t.Peek(args + 1); !isFunction(callee) {
		t.callHandler(callee, unnamed)
	}
	t.tick(0)
	caller := t.layout.currentFrame
	t.depth++
	t.boundaries++
	t.state.Call(args, results)
	t.layout.currentFrame = caller // which the library does not know of, if it is among natives
	t.boundaries--
	t.depth--
}

// Apply calls a function and returns its first result.
func (t *Thread) Apply(fn Value, args ...Value) Value {
	t.Push(fn)
	for _, arg := range args {
		t.Push(arg)
	}
	t.Call(len(args), 1)
	return t.Pop()
}
