package engine

import (
	"errors"
	"time"

	"github.com/tenon-server/tenon/engine/store"
)

// dispatch takes a client's request from the gate to its commit. It returns false
// if the request has to wait, and be dispatched again.
func (e *Engine) dispatch(s *Session, r *request) bool {
	duringCall := e.suspended != nil
	if duringCall && s.Replayed() { // it is never told BUSY
		e.enqueue(s)
		return false
	}
	c := &e.calls[FromClient]
	if duringCall {
		c = new(Call)
	}
	// Only these fields change between requests. Assigning a whole Call costs more.
	c.Args, c.Reply, c.DB, c.Engine, c.Session, c.Command = r.args, &s.out, s.DB, e, s, r.command
	c.substituted, c.retry, c.inRun = false, false, r.inRun
	s.LastCommand, s.active = c.Command, e.clock.now
	if c.Command == nil && speaksHTTP(r.args) {
		e.Logger.Warn("dropped a client that speaks HTTP, as a web page that attacks the server would", "addr", s.Addr)
		s.Drop()
		return false
	}
	if !duringCall {
		e.begin(s)
		e.makeRoom(s)
	}

	err := e.admit(c)
	if err == nil && duringCall && !c.Command.Flags.Has(AllowBusy) {
		if err = e.Runner.Busy(e.Config.BusyReplyThreshold); err == nil {
			e.enqueue(s)
			return false
		}
	}
	if err == nil && (e.Paused() && e.holdForPause(c) || c.Command.Prepare != nil && e.prepare(c)) {
		return false
	}
	c.prepared, s.prepared = s.prepared, nil

	start := e.startReply(s)
	switch {
	case err != nil:
		s.out.Error(e.reject(c, s.tx.refuse(c, err)).Error())
	case s.tx.open && !c.Command.Flags.Has(Immediate):
		s.tx.enqueue(c)
		s.out.Status("QUEUED")
	default:
		e.execute(c)
	}
	c.prepared.discard()
	if s.preparing { // it was postponed
		e.commit(s)
		return false
	}
	e.endReply(s, start)
	if !duringCall {
		e.commit(s)
	}
	return true
}

// begin starts a top-level command of s, or, if s is nil, work of the engine's own.
func (e *Engine) begin(s *Session) {
	e.effects.began = e.clock.unixNano()
	e.Store.Now = e.effects.began / int64(time.Millisecond)
	e.Store.Reading, e.Store.NoTouch = false, s != nil && s.NoTouch
	switch {
	case s != nil && s.Replayed():
		e.Store.Expiry = store.ExpiryIgnore
	case e.frozen():
		e.Store.Expiry = store.ExpiryHide
	default:
		e.Store.Expiry = store.ExpiryDelete
	}
}

// frozen reports whether the engine may make no write of its own, such as expiring a key.
func (e *Engine) frozen() bool { return e.Paused() || e.Role.IsReplica() }

// startReply returns where the next reply starts in the session's output.
func (e *Engine) startReply(s *Session) int {
	s.out.Limit, s.pushed = s.outputLimit().Hard, 0
	return len(s.out.Bytes)
}

func (e *Engine) endReply(s *Session, start int) {
	if s.Replies != ReplyOn {
		s.out.Bytes = s.out.Bytes[:max(start, s.pushed)]
		switch s.Replies {
		case ReplySkip:
			s.Replies = replySkipThis
		case replySkipThis:
			s.Replies = ReplyOn
		}
	}
	if s.out.Full() {
		s.enforceOutputLimit()
	}
}

// reject counts a command that the gate refused.
func (e *Engine) reject(c *Call, err error) error {
	if c.Command != nil {
		c.Command.Stats.Rejected++
	}
	e.Stats.countError(err)
	c.failReplay(err)
	return err
}

// execute runs a command whose reply goes to its session.
func (e *Engine) execute(c *Call) {
	out := &c.Session.out
	start := len(out.Bytes)
	if err := e.invoke(c); err != nil && !errors.Is(err, errBlocked) {
		out.Bytes = out.Bytes[:start] // a script may fail in the middle of its reply
		out.Error(err.Error())
	}
}

// invoke runs the handler of a command that has passed the gate, and does all
// that every command needs done, whatever its origin.
func (e *Engine) invoke(c *Call) error {
	command := c.Command
	// A script is shown before the commands that it runs. Others are shown
	// afterwards, when the handler has redacted its secrets.
	if len(e.monitors) > 0 && command.Flags.Has(Script) {
		e.showMonitors(c)
	}
	weight := e.startTiming(c)
	began, changes := e.clock.now, e.Store.Changes()
	e.Store.Reading, e.Store.OpenedLarge = command.Flags.Has(ReadOnly), false
	err := command.Run(c)
	e.Store.Settle()
	var took time.Duration
	if weight > 0 || e.mayHaveBeenSlow(c) {
		e.clock.tick()
		took = e.clock.now - began
		command.Stats.Time += weight * took
	}

	if command.Flags.Has(Write) {
		switch changed := e.Store.Changes() != changes; {
		case changed && !c.substituted:
			c.Propagate()
		case !changed && c.substituted: // it changed a library, say
			e.otherChanges++
		}
	}
	if len(e.monitors) > 0 && !command.Flags.Has(Script) && !c.retry {
		e.showMonitors(c)
	}
	if c.Session.tracker != nil {
		e.track(c)
	}
	e.account(c, took, err)
	return err
}

// account counts a command in the statistics and the slow log. One that blocked
// is counted when it ends.
func (e *Engine) account(c *Call, took time.Duration, err error) {
	stats := &c.Command.Stats
	if c.Command.Flags.Has(Script) {
		e.Runner.Timed(took)
	}
	if err != nil {
		if errors.Is(err, errBlocked) {
			return
		}
		stats.Failed++
		c.failReplay(err)
		e.countFailure(c, err)
	}
	stats.Calls++
	e.Stats.Commands++
	if took >= e.noteworthy {
		e.recordTime(c, took)
	}
}

// countFailure counts an error reply, unless it is a script's that only passes on
// the error of a command that it ran.
func (e *Engine) countFailure(c *Call, err error) {
	if !c.Command.Flags.Has(Script) || !e.host.raised(err) {
		e.Stats.countError(err)
	}
}
