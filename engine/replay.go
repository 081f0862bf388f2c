package engine

import (
	"errors"
	"fmt"
)

// Replayer runs writes that were committed earlier. They are never refused, and never
// expire or evict a key.
type Replayer struct {
	session *Session
	woken   chan struct{}
}

// NewReplayer returns a Replayer, in database 0. Anyone may call it, and its methods.
func (e *Engine) NewReplayer() *Replayer {
	r := &Replayer{woken: make(chan struct{}, 1)}
	r.session = &Session{
		User: e.Users.Default, DB: e.Store.DB(0), Replies: ReplyOff,
		engine: e, conn: replayerConn(r.woken), replaying: true,
	}
	return r
}

type replayerConn chan struct{}

func (woken replayerConn) Wake() {
	select {
	case woken <- struct{}{}:
	default:
	}
}

// ErrStopped is the error for work that a shutdown cut short.
var ErrStopped = errors.New("the server is shutting down")

// Apply runs whole requests, and returns when they are done. If one fails, nothing
// after it is run, then or later.
func (r *Replayer) Apply(requests []byte) error {
	s, e := r.session, r.session.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	s.receive(requests)
	for s.queued || s.parked() {
		s.woken = false
		e.mu.Unlock()
		select {
		case <-r.woken:
		case <-e.Done():
		}
		if e.mu.Lock(); e.ctx.Err() != nil {
			return ErrStopped
		}
	}
	switch {
	case s.replayFailure != nil:
		return s.replayFailure
	case e.stopping:
		return ErrStopped
	case s.closing || len(s.input.pending()) > 0:
		return errors.New("a request is malformed")
	}
	return nil
}

// failReplay stops a session from the log at its first error, so that it never drifts.
func (c *Call) failReplay(err error) {
	if s := c.Session; s.replaying && s.replayFailure == nil {
		s.replayFailure = fmt.Errorf("%.40q failed: %w", c.Args[0], err)
		s.closing = true
	}
}

// Replayed reports whether the command comes from a Replayer. Limits that were
// met when it first ran must not refuse it now.
func (c *Call) Replayed() bool { return c.Session.replaying }
