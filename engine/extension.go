package engine

import (
	"time"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/functions"
)

// This file is how the parts above the engine, such as persistence, work with it
// from goroutines of their own.

// Extension is such a part. Its methods are called under the engine's lock.
type Extension interface {
	// Reconfigured follows a CONFIG SET of the named settings, which is answered once
	// finish is called.
	Reconfigured(names []string, finish func(error))
	// Info adds its fields to the section of INFO with the given title.
	Info(section string, add func(name string, value any))
}

// Locked runs f under the engine's lock, perhaps in the middle of a long call. So
// f must not touch the store. Anyone may call it.
func (e *Engine) Locked(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
	e.run()
}

// Step runs f under the engine's lock, between top-level commands, and reports
// whether any command has run since the last step. Anyone may call it.
func (e *Engine) Step(f func()) (contended bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.exitOnPanic()
	if e.suspended != nil {
		// The next long call may start before this goroutine could get the lock again.
		done := make(chan struct{})
		e.Between(func() {
			f()
			close(done)
		})
		e.mu.Unlock()
		<-done
		e.mu.Lock()
		return true
	}
	contended, e.turnsAtStep = e.turns != e.turnsAtStep, e.turns
	e.clock.tick()
	e.begin(nil)
	f()
	e.run()
	return contended
}

// Between runs f between top-level commands: now, or else as soon as the one in
// progress has committed.
func (e *Engine) Between(f func()) {
	if e.current == nil {
		f()
	} else {
		e.deferred = append(e.deferred, f)
	}
}

func (e *Engine) runDeferred() {
	for len(e.deferred) > 0 {
		f := e.deferred[0]
		e.deferred[0], e.deferred = nil, e.deferred[1:]
		f()
	}
}

// Await ends a handler whose work goes on elsewhere. start is given a function to
// call, under the engine's lock, when the work is over. Until then, or until a
// positive timeout, the session is parked. Its reply is the error, or else what
// reply writes. A command that may not block gets that reply at once.
func (c *Call) Await(timeout time.Duration, reply func(resp.Writer), start func(finish func(error))) error {
	s := c.Session
	var wait *blocked
	var over bool
	var outcome error
	start(func(err error) {
		if over, outcome = true, err; wait != nil && s.blocked == wait {
			s.endWait(err)
		}
	})
	if over || !c.CanBlock() {
		if outcome == nil {
			reply(c.Reply)
		}
		return outcome
	}
	err := c.Block(Wait{Timeout: timeout, OnTimeout: reply})
	wait = s.blocked
	wait.awaiting = true
	return err
}

// ReplyOK is the reply of most commands that Await.
func ReplyOK(w resp.Writer) { w.Status("OK") }

// SetLoading turns the LOADING error on or off. While it is on no key expires.
func (e *Engine) SetLoading(loading bool) { e.loading = loading }

// Halt stops the running call, if any, and runs no more commands until Resume.
func (e *Engine) Halt() {
	_ = e.Runner.Kill(functions.ErrShutdown) // it fails only if nothing runs
	e.stopping = true
}

// Resume undoes Halt, after a shutdown that was called off.
func (e *Engine) Resume() {
	e.stopping = e.ctx.Err() != nil
	for _, s := range e.Sessions() {
		e.enqueue(s)
	}
}

// Changes counts the changes to keys and libraries.
func (e *Engine) Changes() int64 { return e.Store.Changes() + e.otherChanges }

// Adopt replaces every key and library, or on an error nothing. It makes no record.
// No command may be running, and no snapshot in progress.
func (e *Engine) Adopt(keys *store.Store, libraries functions.Batch) error {
	if err := e.Libraries.InstallAll(libraries, functions.Flush); err != nil {
		return err
	}
	for i := range e.Store.Databases() {
		(*observer)(e).replacing(e.Store.DB(i), keys.DB(i))
	}
	e.Store.Adopt(keys)
	e.otherChanges++
	e.commit(nil)
	e.serveBlocked()
	return nil
}
