package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Conn is a session's connection, as the engine needs it.
type Conn interface {
	// Wake asks the transport to call Exchange soon, though no input came. It is
	// called under the engine's lock, and must not wait.
	Wake()
}

// Peer describes a connection, for CLIENT LIST.
type Peer struct {
	Addr, LocalAddr string
	// Remote is set for a client that is not on this machine.
	Remote bool
}

// Session is one client: bytes in, bytes out. It never blocks a thread. When its
// command has to wait, the session is parked, with its later commands behind it.
type Session struct {
	ID int64
	Peer
	Name, LibName, LibVersion string
	NoEvict, NoTouch          bool
	Replies                   ReplyMode
	User                      *acl.User
	// DB is the selected database.
	DB *store.DB
	// LastCommand is nil before the first.
	LastCommand *Command
	// StreamOffset is where the replicas' stream stood after the session's last write.
	StreamOffset int64
	// OnEnd, if set, is called once the session runs no more commands.
	OnEnd func()

	engine   *Engine
	conn     Conn
	replayer *Replayer // nil for a client
	feed     *feeding  // nil unless it is a replica's
	loggedIn bool
	input    input
	out      resp.Buffer
	unsent   int // output that the transport holds
	pushed   int // where the running command's last push ends; CLIENT REPLY does not drop those

	opened, active, heard time.Duration // by the engine's clock
	overSoftLimit         time.Duration // when the output passed it, or 0

	hold hold

	tx         transaction
	blocked    *blocked
	paused     bool
	preparing  bool
	prepared   *prepared // for the next command
	tracker    *tracker
	subscribed bool
	monitoring bool

	queued  bool // it is in the scheduler's queue
	woken   bool // the transport is due to call Exchange
	hungUp  bool // no more input will come
	closing bool // it runs no more commands, and ends once its output is sent
	dropped bool // it ends at once
	closed  bool // the connection is gone
}

// ReplyMode is what CLIENT REPLY sets.
type ReplyMode uint8

// The reply modes.
const (
	ReplyOn ReplyMode = iota
	ReplyOff
	// ReplySkip drops the reply to this command and to the next.
	ReplySkip
	replySkipThis
)

// Open starts a session, and says how often to probe its socket, or else gives the
// error reply with which to turn the client away. It is for transports.
func (e *Engine) Open(conn Conn, peer Peer) (_ *Session, keepAlive time.Duration, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.checkNewcomer(&peer); err != nil {
		e.Stats.RefusedConnections++
		return nil, 0, err
	}
	e.Stats.Connections++
	s := &Session{Peer: peer, DB: e.Store.DB(0), engine: e, conn: conn}
	s.out.Poll = func() bool { return e.current != s || e.suspended != nil || e.Runner.Poll() == nil }
	s.out.Allocate = allocate
	s.logOut()
	e.enlist(s)
	return s, e.Config.TCPKeepAlive, nil
}

func (e *Engine) enlist(s *Session) {
	e.clock.tick()
	e.lastID++
	s.ID, s.opened, s.active, s.heard = e.lastID, e.clock.now, e.clock.now, e.clock.now
	e.sessions[s.ID] = s
}

// Exchange gives the session the bytes that arrived, if any, runs what it can,
// and returns the bytes to send. It is for transports.
//
// unsent is how much earlier output the transport still holds. The session gives up
// out, so that an idle one holds no buffer. The transport hands it back as sent,
// in its next Exchange with any session.
// Once open is false the transport closes the connection.
func (s *Session) Exchange(in, sent []byte, unsent int) (out []byte, open bool) {
	e := s.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	moved := len(in) > 0 || unsent < s.unsent
	s.woken, s.unsent, e.backlogged = true, unsent, e.backlogged || unsent > 0
	e.spareOutput.put(sent)
	if s.out.Bytes == nil {
		s.out.Bytes = e.spareOutput.take()
	}
	if len(in) > 0 && !s.closing {
		s.receive(in)
	}
	s.woken = false
	if e.suspended == s {
		return nil, true // its reply is half written, and may be rolled back
	}

	if s.feed != nil && !s.closing {
		s.refill()
	}
	s.enforceOutputLimit()
	if s.dropped {
		s.out.Bytes = nil
		return nil, false
	}
	switch n := s.sendable(len(in) > 0); {
	case n == len(s.out.Bytes):
		out, s.out.Bytes = s.out.Bytes, nil
	case n > 0:
		out, s.out.Bytes = s.out.Bytes[:n], slices.Clone(s.out.Bytes[n:])
	}
	e.Stats.BytesOut += int64(len(out))
	if moved || len(out) > 0 {
		s.active = e.clock.now
	}
	if s.closing && len(out) > 0 {
		s.Wake() // to close, once it is known that out was sent whole
	}
	return out, !s.closing || len(out)+len(s.out.Bytes)+unsent > 0
}

// Recycle takes back output that has been sent, from a transport that would otherwise keep
// a large buffer until its next Exchange.
func (s *Session) Recycle(sent []byte) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	s.engine.spareOutput.put(sent)
}

// Backlog reports that the transport has sent all but n > 0 bytes of the output. The
// engine then wakes it now and then, until they are gone. It is for transports.
func (s *Session) Backlog(n int) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	s.unsent, s.active, s.engine.backlogged = n, s.engine.clock.now, true
}

// EndInput says that the client has stopped sending, and reports whether replies are
// still due. The session ends when they are sent. It is for transports.
func (s *Session) EndInput() bool {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	s.hangUp()
	return !s.closing || len(s.out.Bytes) > 0
}

// hangUp lets the commands that had arrived whole run, up to one that would wait for
// other clients: nobody may be there to take what it got.
func (s *Session) hangUp() {
	s.hungUp = true
	if s.paused || s.blocked != nil && !s.blocked.awaiting || s.idle() {
		s.CloseAfterReply()
	}
}

// idle reports whether the session has run all that it can without more input.
func (s *Session) idle() bool { return !s.queued && !s.parked() && s.engine.suspended != s }

// Close ends the session, whose connection is gone. It is for transports.
func (s *Session) Close() {
	e := s.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	s.closed = true
	delete(e.sessions, s.ID)
	s.hangUp()
	s.releaseIfIdle()
}

// releaseIfIdle frees what a closed session holds, once it has nothing left to run.
func (s *Session) releaseIfIdle() {
	if s.closed && s.idle() {
		s.Reset()
		s.prepared.discard()
		s.prepared = nil
	}
}

// CloseAfterReply makes the session run no more commands, and end once its
// output is sent.
func (s *Session) CloseAfterReply() {
	s.closing, s.paused = true, false
	if s.blocked != nil {
		s.engine.stopBlocking(s)
	}
	if ended := s.OnEnd; ended != nil {
		s.OnEnd = nil
		ended()
	}
	s.Wake()
}

// Drop ends the session at once. Output that is waiting is lost.
func (s *Session) Drop() {
	s.dropped = true
	delete(s.engine.sessions, s.ID)
	s.CloseAfterReply()
}

// Reset returns the session to the state of a new one, as RESET does.
func (s *Session) Reset() {
	e := s.engine
	s.Discard()
	s.StopTracking()
	s.stopMonitoring()
	s.logOut()
	e.PubSub.Drop(s)
	s.DB, s.Name, s.subscribed = e.Store.DB(0), "", false
	s.NoEvict, s.NoTouch, s.Replies = false, false, ReplyOn
	s.SetProtocol(resp.RESP2)
}

// Protocol returns the version of RESP that the client speaks.
func (s *Session) Protocol() resp.Protocol { return s.out.Protocol() }

// SetProtocol changes the version of RESP, from the next value written.
func (s *Session) SetProtocol(p resp.Protocol) { s.out.Version = p }

// Wake has the transport collect the session's output.
func (s *Session) Wake() {
	if !s.woken && !s.closed {
		s.woken = true
		s.conn.Wake()
	}
}

func (s *Session) outputLimit() *config.OutputLimit {
	if s.subscribed {
		return &s.engine.Config.OutputLimits.PubSub
	}
	return &s.engine.Config.OutputLimits.Normal
}

func (s *Session) enforceOutputLimit() {
	if s.feed == nil {
		s.LimitOutput(s.unsent+len(s.out.Bytes), s.outputLimit())
	}
}

// LimitOutput drops a client that has left too much of its output unread: size bytes.
func (s *Session) LimitOutput(size int, limit *config.OutputLimit) {
	e := s.engine
	switch {
	case limit.Soft == 0 || size <= limit.Soft:
		s.overSoftLimit = 0
	case s.overSoftLimit == 0:
		s.overSoftLimit = e.clock.now
	}
	overHard := limit.Hard > 0 && size > limit.Hard || s.unsent > strangerBytes && s.Stranger()
	if !s.dropped && (overHard || s.overSoftLimit != 0 && e.clock.now-s.overSoftLimit > limit.Grace) {
		e.Logger.Warn("dropped a client for passing client-output-buffer-limit", "id", s.ID, "addr", s.Addr, "bytes", size)
		e.Stats.OutputLimitDrops++
		s.Drop()
	}
}

// Session returns the session with the given ID, or nil.
func (e *Engine) Session(id int64) *Session { return e.sessions[id] }

// Sessions returns the connected sessions, oldest first.
func (e *Engine) Sessions() []*Session {
	return slices.SortedFunc(maps.Values(e.sessions), func(a, b *Session) int { return cmp.Compare(a.ID, b.ID) })
}
