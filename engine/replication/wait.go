package replication

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

// waiter is a client in WAIT or WAITAOF.
type waiter struct {
	session   *engine.Session
	satisfied func() bool
}

func (m *Manager) wait(c *engine.Call) error {
	if m.link != nil {
		return resp.Error("ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is " +
			"configured to be writable (which is not the default) writes to replicas are just local and are not propagated.")
	}
	wanted, ok := resp.ParseInt(c.Args[1])
	if !ok {
		return arg.ErrNotInteger
	}
	offset := m.lastWrite(c.Session)
	have := func() int64 { return int64(m.count(func(r *replica) bool { return r.acked >= offset })) }
	return m.block(c, func() bool { return have() >= wanted }, func(w resp.Writer) { w.Int(have()) })
}

func (m *Manager) waitaof(c *engine.Call) error {
	local, localOK := resp.ParseInt(c.Args[1])
	wanted, wantedOK := resp.ParseInt(c.Args[2])
	switch {
	case !localOK || !wantedOK || local < 0 || wanted < 0:
		return resp.Error("ERR value is out of range, must be positive")
	case m.link != nil:
		return resp.Error("ERR WAITAOF cannot be used with replica instances. " +
			"Please also note that writes to replicas are just local and are not propagated.")
	case local > 0 && !m.persistence.Logging():
		return resp.Error("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.")
	}
	offset, commits := m.lastWrite(c.Session), c.Engine.Commits()
	have := func() int64 { return int64(m.count(func(r *replica) bool { return r.fsynced >= offset })) }
	unsynced := func() bool { return local > 0 && m.persistence.Logging() && !m.persistence.Synced(commits) }
	if unsynced() && c.CanBlock() {
		m.persistence.Sync(m.answerWaiters)
	}
	return m.block(c, func() bool { return !unsynced() && have() >= wanted }, func(w resp.Writer) {
		if w.Array(2); m.persistence.Synced(commits) {
			w.Int(1)
		} else {
			w.Int(0)
		}
		w.Int(have())
	})
}

// lastWrite returns the offset that a replica needs to have all of a session's writes. It
// is capped, because a full sync may since have begun another history.
func (m *Manager) lastWrite(s *engine.Session) int64 { return min(s.StreamOffset, m.offset()) }

// block gives the reply once satisfied holds, or the timeout in the last argument is over.
func (m *Manager) block(c *engine.Call, satisfied func() bool, reply func(resp.Writer)) error {
	timeout, err := arg.TimeoutMillis(c.Args[len(c.Args)-1], c.Now())
	if err != nil {
		return err
	}
	if satisfied() || !c.CanBlock() {
		reply(c.Reply)
		return nil
	}
	m.askForAcks()
	w := &waiter{c.Session, satisfied}
	m.waiters[w] = struct{}{}
	return c.Block(engine.Wait{Timeout: timeout, OnTimeout: reply, OnEnd: func() { delete(m.waiters, w) }})
}

func (m *Manager) answerWaiters() {
	for w := range m.waiters {
		if w.satisfied() {
			w.session.Unblock(nil)
		}
	}
}
