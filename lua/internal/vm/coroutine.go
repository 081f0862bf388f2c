package vm

import "errors"

// Status is the state of a coroutine, in the words of coroutine.status.
type Status string

// The states of a coroutine.
const (
	Suspended Status = "suspended"
	Running   Status = "running"
	Normal    Status = "normal"
	Dead      Status = "dead"
)

// coroutine is the part of a Thread that the main thread does not use.
type coroutine struct {
	status   Status
	realm    *Realm
	resumer  *Thread
	started  bool
	wanted   int // how many results the call of yield expects
	reserved int // of its size
}

// NewCoroutine returns a suspended coroutine that will run a Lua function.
func (t *Thread) NewCoroutine(body *Function) *Thread {
	state, _ := t.state.NewThread()
	co := newThread(t.Machine, state)
	co.layout.wrapped = true // or the machine would add a status to the results
	co.realm, co.status = t.Realm, Suspended
	co.Push(body)
	t.reserveStack(co)
	return co
}

// size returns the memory of the thread's own stacks.
func (t *Thread) size() int {
	return threadSize + valueSize*len(t.regs.array) + frameSize*t.frames.Sp()
}

// reserveStack counts what a coroutine's stacks have grown by.
func (t *Thread) reserveStack(co *Thread) {
	if grown := co.size() - co.reserved; grown > 0 {
		co.reserved += grown
		t.Reserve(grown)
	}
}

// InCoroutine reports whether the thread is a coroutine of the running realm. One
// that called into another library is hidden from that library.
func (t *Thread) InCoroutine() bool { return t.realm == t.Realm }

// Status returns the state of a coroutine.
func (t *Thread) Status() Status { return t.status }

// Resume runs a suspended coroutine, and gives it the last args values pushed. It
// puts what the coroutine yields or returns in their place, or returns its error.
func (t *Thread) Resume(co *Thread, args int) *Failure {
	if t.depth >= maxDepth {
		return &Failure{Value: String("C stack overflow")}
	}
	t.Work(callWork)
	if co.started && co.frames.Sp() == 0 { // it ended in "return coroutine.yield()"
		co.status = Dead
		return nil
	}
	status := t.status
	if status == Running {
		t.status = Normal
	}
	co.Machine, co.resumer, co.status, co.state.Parent = t.Machine, t, Running, t.state
	t.current, t.Realm.thread = co, co
	t.depth++

	err := co.protect(0, func(co *Thread) { co.proceed(args) })

	t.depth--
	t.current, t.Realm.thread = t, t
	t.status, co.resumer, co.status = status, nil, Suspended
	if err != nil || co.state.Dead {
		co.status = Dead
		co.truncate(0)
	}
	failure, failed := errors.AsType[*Failure](err)
	if !failed {
		t.Check(err)
		t.reserveStack(co)
	}
	return failure
}

// proceed takes a coroutine's arguments from its resumer, and runs it until the
// machine has moved its results there.
func (t *Thread) proceed(args int) {
	from := t.resumer.regs
	wanted := args
	if t.started && t.wanted != All {
		wanted = t.wanted
	}
	for i := range wanted {
		if i < args {
			t.Push(from.array[from.top-args+i])
		} else {
			t.Push(Nil)
		}
	}
	t.resumer.truncate(from.top - args)
	if t.started {
		t.layout.mainLoop(t.state, nil)
		return
	}
	t.started = true
	t.state.Call(args, All)
}

// Yield is coroutine.yield. Only the virtual machine's own call can leave a
// coroutine, which it does on a negative result.
var Yield = NewFunction(func(t *Thread) int {
	if t.resumer == nil || t.boundaries > 0 {
		t.Fault("attempt to yield across metamethod/C-call boundary")
	}
	t.wanted = t.layout.currentFrame.NRet
	return -1
})
