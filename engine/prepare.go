package engine

import "context"

// Preparer looks at a command on the engine, and returns the slow work, such as
// compiling, to do for it off the engine. The work must not use c, nor its
// arguments unless they were copied. If it returns nil there is none.
//
// The session is parked meanwhile. Inside MULTI that happens as the command is
// queued, so nothing ever waits in the middle of EXEC.
type Preparer func(c *Call) Work

// Work is done off the engine. ctx ends when the engine shuts down.
type Work func(ctx context.Context) (Result, error)

// Result is what Work produces. It is closed if no handler takes it.
type Result interface{ Close() }

type prepared struct {
	result Result
	err    error
}

// Prepared returns the outcome of the command's Work. The result is then the
// handler's to keep or close.
func (c *Call) Prepared() (Result, error) {
	p := *c.prepared
	c.prepared.result = nil
	return p.result, p.err
}

func (p *prepared) discard() {
	if p != nil && p.result != nil {
		p.result.Close()
		p.result = nil
	}
}

// prepare starts the command's work, unless that is done, and reports whether it
// parked the session.
func (e *Engine) prepare(c *Call) bool {
	s := c.Session
	if s.prepared != nil {
		return false
	}
	work := c.Command.Prepare(c)
	if work == nil {
		return false
	}
	e.startWork(s, work)
	return true
}

// Postpone parks the session while more work is done, and then runs the command
// again, with that work as what is Prepared. The command must be NoScript and
// NoMulti. Its handler returns the result, having written and changed nothing.
func (c *Call) Postpone(work Work) error {
	c.Engine.startWork(c.Session, work)
	return errBlocked
}

func (e *Engine) startWork(s *Session, work Work) {
	s.preparing = true
	e.background.Go(func() {
		result, err := work(e.ctx)
		e.mu.Lock()
		defer e.mu.Unlock()
		s.preparing, s.prepared = false, &prepared{result, err}
		if e.ctx.Err() != nil {
			s.prepared.discard()
		}
		e.enqueue(s)
		e.run()
	})
}
