package engine

import (
	"iter"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"
)

// scheduler runs the sessions that have input, in turn.
//
// They run on a coroutine, the worker, on behalf of whichever goroutine brought
// the work. When a call has had its slice of time the worker is suspended in the
// middle of it, and that goroutine goes back to its sockets. Another resumes the
// worker slice by slice. Between slices the engine answers KILL and its like,
// while all other commands wait, or get BUSY.
type scheduler struct {
	queue              []*Session
	tried              int      // how many in the queue are known to have to wait for the long call
	current            *Session // whose commands the worker is running
	suspended          *Session // current, while the worker is suspended in its call
	wasLong            bool     // current's call has been suspended
	stopping           bool
	deferred           []func() // to run once current's command has committed
	turns, turnsAtStep int
	visits             int // counts the times that others took the engine during a long call

	resume     func() (struct{}, bool)
	yield      func(struct{}) bool
	stopWorker func()
	sliceEnd   time.Duration

	ahead                   lookahead // the worker's
	spareInput, spareOutput spares
}

// A call holds the event loop for one first slice, which few calls outlast. After
// that the engine is offered to others more often.
const (
	firstSlice = 3 * time.Millisecond
	laterSlice = time.Millisecond
)

func (e *Engine) startWorker() {
	e.resume, e.stopWorker = iter.Pull(func(yield func(struct{}) bool) {
		e.yield = yield
		defer e.exitOnPanic()
		for {
			e.drainQueue()
			if !yield(struct{}{}) {
				return
			}
		}
	})
}

// exitOnPanic ends the process, with the lock held, if a bug has left a command half
// done. Nothing of that command can then reach the log, a snapshot or a client.
func (e *Engine) exitOnPanic() {
	if cause := recover(); cause != nil {
		e.Logger.Error("Tenon has a bug, and exits to keep its data whole", "panic", cause, "stack", string(debug.Stack()))
		os.Exit(2)
	}
}

// enqueue gives a session a turn, unless it is waiting for something.
func (e *Engine) enqueue(s *Session) {
	if !s.queued && !s.parked() && e.current != s {
		s.queued = true
		e.queue = append(e.queue, s)
	}
}

func (s *Session) parked() bool { return s.blocked != nil || s.paused || s.preparing }

// run serves the queue, as far as it can. The caller holds the lock and is not the worker.
func (e *Engine) run() {
	e.clock.tick()
	switch {
	case e.stopping:
	case e.suspended != nil:
		e.visits++
		e.serveDuringCall(min(e.tried, len(e.queue)))
	default:
		e.sliceEnd = e.clock.now + firstSlice
		e.resume()
		if e.suspended != nil {
			e.serveDuringCall(0)
			e.background.Go(e.finishLongCall)
		}
	}
}

// drainQueue is the worker's loop.
func (e *Engine) drainQueue() {
	for len(e.queue) > 0 && !e.stopping {
		s := e.queue[0]
		if len(e.queue) == 1 {
			e.queue[0], e.queue = nil, e.queue[:0] // keep the capacity
		} else {
			e.queue[0], e.queue = nil, e.queue[1:]
		}
		s.queued, e.current, e.wasLong = false, s, false
		e.turns++
		e.serve(s, &e.ahead)
		if e.current = nil; e.wasLong { // those who waited go before the rest of its pipeline
			e.enqueue(s)
		}
		if cap(s.input.buffer) > maxSpare { // stale arguments would keep it alive
			e.ahead, e.calls = lookahead{}, callFrames{}
		}
		e.endTurn(s)
	}
}

func (e *Engine) endTurn(s *Session) {
	if s.hungUp {
		s.hangUp()
	}
	s.trimInput()
	if s.closed {
		s.out.Bytes = nil
		s.releaseIfIdle()
	} else if len(s.out.Bytes) > 0 || s.Replayed() {
		s.Wake()
	}
}

// offerEngine suspends the worker if its slice is over. It is called from inside a call.
func (e *Engine) offerEngine() {
	if e.clock.now >= e.sliceEnd {
		e.suspended, e.wasLong = e.current, true
		e.yield(struct{}{})
		e.suspended = nil
	}
}

// finishLongCall resumes the worker until it has nothing left to do.
func (e *Engine) finishLongCall() {
	visits, wasBusy := -1, false
	for {
		// While clients keep coming they get the engine half the time. Otherwise
		// they only need the chance to be scheduled, if there is one processor.
		runtime.Gosched()
		e.mu.Lock()
		if e.visits != visits && visits >= 0 {
			e.mu.Unlock()
			time.Sleep(laterSlice)
			e.mu.Lock()
		}
		e.clock.tick()
		e.sliceEnd = e.clock.now + laterSlice
		call := e.host.serial
		e.resume()
		if e.suspended == nil {
			e.mu.Unlock()
			return
		}
		busy := e.Runner.Busy(e.Config.BusyReplyThreshold) != nil
		if busy && !wasBusy {
			e.Logger.Warn("a call has passed busy-reply-threshold: SCRIPT KILL stops it and undoes its writes",
				"function", e.host.callName(), "client", e.suspended.Addr)
		}
		if busy != wasBusy || call != e.host.serial {
			e.serveDuringCall(0)
		}
		visits, wasBusy = e.visits, busy
		e.mu.Unlock()
	}
}

// serveDuringCall answers what it can for the sessions in the queue from first
// on, while the worker is suspended. Those that have to wait keep their places.
func (e *Engine) serveDuringCall(first int) {
	defer e.exitOnPanic()
	var ahead lookahead
	waiting := slices.Clone(e.queue[first:])
	e.queue = e.queue[:first]
	for _, s := range waiting {
		s.queued = false
		e.serve(s, &ahead)
		e.endTurn(s)
	}
	e.tried = len(e.queue)
}

// serve runs the session's requests until it has to wait, or one has been a long call.
func (e *Engine) serve(s *Session, ahead *lookahead) {
	for e.step(s, ahead) {
		if e.wasLong && s == e.current {
			break
		}
	}
	ahead.reset()
}

// step runs the session's next request, and reports whether to go on to another.
func (e *Engine) step(s *Session, ahead *lookahead) bool {
	if s.closing || s.parked() || s.Fed() || e.stopping {
		return false
	}
	r, err := ahead.next(s)
	if err != nil {
		e.Stats.countError(err)
		s.out.Error(err.Error())
		s.replayer.fail(err)
		s.CloseAfterReply()
		return false
	}
	if r == nil {
		return false
	}
	done := len(r.args) == 0 || e.dispatch(s, r)
	if done {
		s.input.read += r.size
		s.replayer.advance(r.size)
	}
	if e.suspended == nil && len(e.blocking.ready)+len(e.deferred) > 0 {
		e.serveBlocked()
		e.runDeferred()
	}
	return done
}
