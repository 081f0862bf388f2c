package engine

import (
	"errors"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// errBlocked is what a handler returns through Block. It is never a reply.
var errBlocked = errors.New("the command is blocked")

// Wait is what a blocked command waits for.
type Wait struct {
	// Keys are in the selected database. The command is run again whenever one of
	// them has changed and holds a value of Kind.
	Keys [][]byte
	Kind store.Kind
	// OrGone runs it again when one is deleted, or changes type, too.
	OrGone bool
	// Timeout is how long to wait. Zero is forever.
	Timeout time.Duration
	// OnTimeout writes the reply when the time runs out. If it is nil that is a null array.
	OnTimeout func(resp.Writer)
	// OnEnd, if set, is called when the wait ends, for whatever reason.
	OnEnd func()
}

// blocking is the sessions that wait for keys.
type blocking struct {
	waiters keyLists[*Session]
	ready   []dbKey // keys with waiters that a commit has changed
	isReady map[dbKey]bool
	orGone  int // how many sessions wait with OrGone
}

// blocked is one session's waiting command.
type blocked struct {
	command  *Command
	args     [][]byte
	kind     store.Kind
	orGone   bool
	awaiting bool // see Await: only the work's end, or the timeout, can answer it
	giveUp   func(resp.Writer)
	onEnd    func()
	places   []place
	timer    *time.Timer
}

// CanBlock reports whether the command may wait. Inside a transaction or a script
// it may not, and replies as if its time had run out.
func (c *Call) CanBlock() bool { return c.Origin == FromClient && !c.Replayed() }

// Block parks the session, and returns the error with which the handler must end,
// having written nothing. The handler is later run again with c.Args as they are
// now. If it blocks again it keeps its place and its deadline.
func (c *Call) Block(w Wait) error {
	e, s := c.Engine, c.Session
	if c.retry {
		return errBlocked
	}
	b := &blocked{command: c.Command, kind: w.Kind, orGone: w.OrGone, giveUp: w.OnTimeout, onEnd: w.OnEnd}
	if b.giveUp == nil {
		b.giveUp = resp.Writer.NullArray
	}
	b.args, _ = cloneArgs(c.Args)
	seen := make(map[string]bool, len(w.Keys))
	for _, key := range w.Keys {
		if !seen[string(key)] {
			p := e.blocking.waiters.add(c.DB.Index(), key, s)
			b.places, seen[p.key] = append(b.places, p), true
		}
	}
	if w.Timeout > 0 {
		b.timer = time.AfterFunc(w.Timeout, func() { e.timeOut(s, b) })
	}
	s.blocked = b
	e.blocking.count(b, +1)
	return errBlocked
}

// Wake runs again the commands that wait on key, after a change that the store
// does not report. Every other change wakes them by itself.
func (c *Call) Wake(key []byte) { c.Engine.effects.addKey(effectWake, c.DB, "", key) }

func (b *blocking) count(waiting *blocked, delta int) {
	if waiting.orGone {
		b.orGone += delta
	}
}

func (b *blocking) signal(db int, key []byte) {
	if !b.waiters.has(db, key) || b.isReady[dbKey{db, string(key)}] {
		return
	}
	if b.isReady == nil {
		b.isReady = map[dbKey]bool{}
	}
	name := dbKey{db, string(key)}
	b.ready, b.isReady[name] = append(b.ready, name), true
}

// serveBlocked retries those who wait on the keys that have changed, first come
// first served. It follows a commit, and each retry commits by itself.
func (e *Engine) serveBlocked() {
	b := &e.blocking
	if e.Paused() { // a retry may write
		return
	}
	for len(b.ready) > 0 { // a retry can add to the list
		name := b.ready[0]
		b.ready = b.ready[1:]
		delete(b.isReady, name)
		db, key := e.Store.DB(name.db), []byte(name.key)
		for s := range b.waiters.waiters(db.Index(), key) {
			if s.blocked == nil { // the last retry had it dropped, which cut the list short
				b.signal(db.Index(), key)
				break
			}
			kind, _ := db.Inspect(key)
			if kind == s.blocked.kind || s.blocked.orGone {
				e.retry(s)
			} else if kind == store.KindNone && b.orGone == 0 {
				break
			}
		}
	}
}

func (e *Engine) retry(s *Session) {
	defer e.exitOnPanic() // a timer may have brought us here, and not the worker
	b, c := s.blocked, &e.calls[FromClient]
	*c = Call{Args: b.args, Reply: &s.out, DB: s.DB, Engine: e, Session: s, Command: b.command, retry: true}
	e.begin(s)
	start := e.startReply(s)
	if err := e.checkUser(c); err != nil { // the rules may have changed meanwhile
		s.out.Error(e.reject(c, err).Error())
	} else {
		e.execute(c)
	}
	if len(s.out.Bytes) > start {
		e.endReply(s, start)
		e.resumeSession(s)
	}
	e.commit(s)
}

func (e *Engine) timeOut(s *Session, b *blocked) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s.blocked == b {
		s.endWait(nil)
		e.run()
	}
}

// Unblock ends the session's wait with err, or, if that is nil, as if its time had
// run out. It reports whether the session was blocked.
func (s *Session) Unblock(err error) bool {
	if s.blocked == nil || s.blocked.awaiting {
		return false
	}
	s.endWait(err)
	return true
}

// UnblockAll ends every blocked command with err, and then its session.
func (e *Engine) UnblockAll(err error) {
	for _, s := range e.sessions {
		if s.Unblock(err) {
			s.CloseAfterReply()
		}
	}
}

func (s *Session) endWait(err error) {
	e, b := s.engine, s.blocked
	start := e.startReply(s)
	if err != nil {
		s.out.Error(err.Error())
	} else {
		b.giveUp(&s.out)
	}
	e.account(&Call{Args: b.args, Session: s, Command: b.command}, 0, err)
	e.endReply(s, start)
	e.resumeSession(s)
}

// resumeSession ends the session's wait, and goes on with its pipeline.
func (e *Engine) resumeSession(s *Session) {
	if s.blocked != nil {
		e.stopBlocking(s)
	}
	s.active = e.clock.now
	s.Wake()
	e.enqueue(s)
}

func (e *Engine) stopBlocking(s *Session) {
	b := s.blocked
	for _, p := range b.places {
		e.blocking.waiters.remove(p)
	}
	if b.timer != nil {
		b.timer.Stop()
	}
	e.blocking.count(b, -1)
	if s.blocked = nil; b.onEnd != nil {
		b.onEnd()
	}
}

// Waiting counts the keys that clients wait on.
type Waiting struct{ BlockedKeys, BlockedKeysOrGone, WatchedKeys int }

// Waiting returns the counts for INFO.
func (e *Engine) Waiting() Waiting {
	orGone := map[dbKey]bool{}
	for _, s := range e.sessions {
		if s.blocked != nil && s.blocked.orGone {
			for _, p := range s.blocked.places {
				orGone[p.dbKey] = true
			}
		}
	}
	return Waiting{e.blocking.waiters.len, len(orGone), e.watchers.len}
}
