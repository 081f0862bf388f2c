package engine

import (
	"errors"
	"fmt"
)

// Replayer runs writes that were committed earlier, from the log or from a primary.
// They are never refused, and never expire or evict a key.
type Replayer struct {
	session *Session
	woken   chan struct{}

	ran, applied int64 // bytes; the first includes a transaction that is still being queued
	failure      error
}

// NewReplayer returns a Replayer, in database 0. Anyone may call it, and Apply.
func (e *Engine) NewReplayer() *Replayer {
	r := &Replayer{woken: make(chan struct{}, 1)}
	r.session = &Session{
		User: e.Users.Default, DB: e.Store.DB(0), Replies: ReplyOff,
		engine: e, conn: replayerConn(r.woken), replayer: r,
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

// Enlist lists the replayer among the clients, as the link to a primary at peer. The
// caller must Close the session, off the engine.
func (r *Replayer) Enlist(peer Peer) *Session {
	r.session.Peer = peer
	r.session.engine.enlist(r.session)
	return r.session
}

// Applied counts the bytes that have taken effect. It never ends inside a transaction.
func (r *Replayer) Applied() int64 { return r.applied }

// advance counts a request that has run. Like fail, it does nothing for a client's session.
func (r *Replayer) advance(size int) {
	if r == nil {
		return
	}
	r.ran += int64(size)
	if !r.session.tx.open && r.failure == nil {
		r.applied = r.ran
	}
}

// ErrStopped is the error for a replay that was cut short, by a shutdown or by the end
// of its session.
var ErrStopped = errors.New("the replay was stopped")

// Apply runs the requests that data completes, and returns when they are done and
// handed to the log. If one fails, nothing after it is run, then or later.
func (r *Replayer) Apply(data []byte) error {
	s, e := r.session, r.session.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	s.receive(data)
	for !s.idle() && !s.closing {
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
	e.durability.flush()
	if r.failure == nil && (s.closing || e.stopping) {
		return ErrStopped
	}
	return r.failure
}

// fail stops a replay at its first error, so that it never drifts.
func (r *Replayer) fail(err error) {
	if r != nil && r.failure == nil {
		r.failure, r.session.closing = err, true
	}
}

func (c *Call) failReplay(err error) {
	if c.Replayed() {
		c.Session.replayer.fail(fmt.Errorf("%.40q failed: %w", c.Args[0], err))
	}
}

// Replayed reports whether the session is a Replayer's.
func (s *Session) Replayed() bool { return s.replayer != nil }

// Replayed reports whether the command comes from a Replayer. Limits that were
// met when it first ran must not refuse it now.
func (c *Call) Replayed() bool { return c.Session.Replayed() }
