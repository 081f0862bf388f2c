package engine

import (
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// transaction is a session's state between MULTI and EXEC, and its watched keys.
type transaction struct {
	open    bool
	refused bool // a command could not be queued
	broken  bool // a watched key changed
	queue   []queued
	flags   Flags // of all the queued commands
	bytes   int
	watches map[dbKey]*watch
}

type queued struct {
	command  *Command
	args     [][]byte
	prepared *prepared
}

type watch struct {
	place
	session *Session
	// stale means that the key had expired, unnoticed, when it was watched. Its
	// removal is then no change.
	stale bool
}

// InMulti reports whether the session is between MULTI and EXEC.
func (s *Session) InMulti() bool { return s.tx.open }

// Multi starts queueing commands.
func (s *Session) Multi() { s.tx.open = true }

// Discard ends the transaction, if there is one, and forgets the watched keys.
func (s *Session) Discard() {
	for _, q := range s.tx.queue {
		q.prepared.discard()
	}
	s.Unwatch()
	s.tx = transaction{}
}

// Watch makes the next EXEC fail if key, in the selected database, changes first.
func (s *Session) Watch(key []byte) {
	name := dbKey{s.DB.Index(), string(key)}
	if s.tx.watches[name] != nil {
		return
	}
	if s.tx.watches == nil {
		s.tx.watches = map[dbKey]*watch{}
	}
	w := &watch{session: s, stale: s.engine.expiredUnnoticed(name.db, key)}
	w.place = s.engine.watchers.add(name.db, key, w)
	s.tx.watches[name] = w
}

// Unwatch forgets the watched keys.
func (s *Session) Unwatch() {
	for _, w := range s.tx.watches {
		s.engine.watchers.remove(w.place)
	}
	s.tx.watches, s.tx.broken = nil, false
}

func (e *Engine) expiredUnnoticed(db int, key []byte) bool {
	_, expireAt := e.Store.DB(db).Inspect(key)
	return expireAt != 0 && expireAt < e.Store.Now
}

func (e *Engine) breakWatches(db int, key []byte) {
	for w := range e.watchers.waiters(db, key) {
		kind, _ := e.Store.DB(db).Inspect(key)
		absent := kind == store.KindNone || e.expiredUnnoticed(db, key)
		if w.stale && absent {
			w.stale = kind != store.KindNone
		} else {
			w.session.tx.broken = true
		}
	}
}

func (tx *transaction) enqueue(c *Call) {
	if tx.refused || tx.broken { // it will not run
		return
	}
	const perCommand, perArg = 64, 24
	args, size := cloneArgs(c.Args)
	tx.queue = append(tx.queue, queued{c.Command, args, c.prepared})
	tx.flags |= c.Command.Flags
	tx.bytes += size + perCommand + perArg*len(args)
	c.prepared = nil
}

// refuse notes that the gate refused a command, and returns the error to reply with.
func (tx *transaction) refuse(c *Call, err error) error {
	if !c.isExec() {
		tx.refused = tx.open
		return err
	}
	c.Session.Discard()
	return resp.Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(err.Error(), "ERR "))
}

// Exec runs the session's queued commands as one.
func (c *Call) Exec() error {
	e, s := c.Engine, c.Session
	defer s.Discard()
	if s.tx.refused {
		return resp.Error("EXECABORT Transaction discarded because of previous errors.")
	}
	for name, w := range s.tx.watches {
		s.tx.broken = s.tx.broken || !w.stale && e.expiredUnnoticed(name.db, []byte(name.key))
	}
	if s.tx.broken {
		c.Reply.NullArray()
		return nil
	}

	if c.Replayed() {
		c.replayQueue()
	} else {
		c.runQueue()
	}
	return nil
}

// replayQueue undoes the writes to keys if any of a primary's transaction fails, so that
// nobody sees half a call.
func (c *Call) replayQueue() {
	e := c.Engine
	undo, effects := e.Store.Begin(), e.effects.mark()
	if c.runQueue(); c.Session.replayer.failure == nil {
		e.Store.Commit()
	} else {
		e.Store.Rollback(undo, func() {})
		e.effects.rollback(effects)
	}
}

func (c *Call) runQueue() {
	e, s := c.Engine, c.Session
	c.Reply.Array(len(s.tx.queue))
	inner := &e.calls[FromExec]
	for _, q := range s.tx.queue {
		*inner = Call{
			Args: q.args, Reply: c.Reply, DB: s.DB, Engine: e, Session: s,
			Command: q.command, Origin: FromExec, prepared: q.prepared,
		}
		if err := e.admit(inner); err != nil {
			c.Reply.Error(e.reject(inner, err).Error())
		} else {
			e.execute(inner)
		}
	}
}
