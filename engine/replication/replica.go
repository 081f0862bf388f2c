package replication

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
)

// replica is a primary's view of one of its replicas, and that session's Feed.
type replica struct {
	manager *Manager
	session *engine.Session

	// What it said of itself.
	host          string
	port          int
	readsMarked   bool // it takes a snapshot that ends with a mark, and has no length in front
	takesNewID    bool
	snapshotOnly  bool
	librariesOnly bool
	mute          bool // it sent SYNC, so it gets no ID and sends no ACK

	state    replicaState
	lines    []byte // to send before anything else
	transfer *transfer
	taken    int64 // of the transfer
	cursor   int64 // in the history

	acked, fsynced      int64 // offsets, or -1
	ackedAt, progressAt time.Time
}

type replicaState uint8

const (
	introducing replicaState = iota
	waiting                  // for a snapshot to begin
	receiving                // that snapshot
	// loading has had its snapshot. It looks for the mark at the end of its input, so
	// nothing may follow until it acknowledges.
	loading
	online
)

var _ engine.Feed = (*replica)(nil)

// replicaOf returns what is known of a session that is, or may become, a replica's.
func (m *Manager) replicaOf(s *engine.Session) *replica {
	r := m.introduced[s]
	if r == nil {
		r = &replica{manager: m, session: s, acked: -1, fsynced: -1}
		r.host, _, _ = net.SplitHostPort(s.Addr)
		m.introduced[s], s.OnEnd = r, r.forget
	}
	return r
}

func (r *replica) forget() {
	m := r.manager
	delete(m.introduced, r.session)
	if r.state != introducing {
		m.replicas = slices.DeleteFunc(slices.Clone(m.replicas), func(other *replica) bool { return other == r })
		m.neededAt = time.Now()
		m.engine.Logger.Info("a replica has gone", "replica", r)
		m.review()
	}
	r.state, r.lines, r.transfer = introducing, nil, nil
}

func (r *replica) String() string { return net.JoinHostPort(r.host, strconv.Itoa(r.port)) }

// attach starts to feed the replica.
func (r *replica) attach(state replicaState) {
	m := r.manager
	if len(m.replicas) == 0 {
		m.pingedAt = time.Now()
	}
	m.replicas = append(slices.Clip(m.replicas), r)
	r.session.Feed(r)
	r.enter(state)
}

func (r *replica) enter(state replicaState) {
	r.state, r.ackedAt, r.progressAt = state, time.Now(), time.Now()
	r.session.Wake()
	r.manager.review()
}

func (r *replica) say(format string, args ...any) {
	r.lines = fmt.Appendf(r.lines, format, args...)
	r.session.Wake()
}

// resume lets a replica that has the history up to an offset go on from there.
func (r *replica) resume(offset int64) {
	m := r.manager
	r.cursor, r.acked = offset, offset
	r.attach(online)
	if r.takesNewID {
		r.say("+CONTINUE %s\r\n", m.history.id)
	} else {
		r.say("+CONTINUE\r\n")
	}
	m.engine.Logger.Info("a replica is catching up from the backlog", "replica", r, "bytes", m.offset()-offset)
}

func (r *replica) hasCursor() bool { return r.state >= receiving && !r.snapshotOnly }

// lag is the time since the last acknowledgement, in whole seconds.
func (r *replica) lag() time.Duration { return time.Since(r.ackedAt).Truncate(time.Second) }

// Hear implements engine.Feed. It takes REPLCONF ACK offset [FACK offset], and ignores all else.
func (r *replica) Hear(args [][]byte) {
	if len(args) < 3 || !engine.Is(args[0], "replconf") || !engine.Is(args[1], "ack") {
		return
	}
	if offset, ok := resp.ParseInt(args[2]); ok {
		r.acked, r.ackedAt = max(r.acked, offset), time.Now()
	}
	if len(args) > 4 && engine.Is(args[3], "fack") {
		if offset, ok := resp.ParseInt(args[4]); ok {
			r.fsynced = max(r.fsynced, offset)
		}
	}
	if r.state == loading {
		r.enter(online)
		r.manager.engine.Logger.Info("a replica has loaded its snapshot", "replica", r)
	}
	r.manager.review()
	r.manager.answerWaiters()
}

// source returns what the replica is reading, its place there, and how far it may go.
func (r *replica) source() (from *spool, cursor *int64, end int64) {
	switch t := r.transfer; {
	case r.state == online:
		return &r.manager.history.backlog, &r.cursor, r.manager.offset()
	case r.state == receiving && (r.readsMarked || t.complete):
		return &t.file, &r.taken, t.file.end
	default:
		return nil, &r.taken, r.taken
	}
}

// Due implements engine.Feed.
func (r *replica) Due() int {
	_, cursor, end := r.source()
	return len(r.lines) + int(end-*cursor)
}

// Fill implements engine.Feed.
func (r *replica) Fill(out []byte, room int) []byte {
	out, r.lines = append(out, r.lines...), nil
	from, cursor, end := r.source()
	if from == nil {
		return out
	}
	end = min(end, *cursor+int64(room))
	out, *cursor = from.read(out, *cursor, end), end
	if r.state == receiving {
		r.progressAt = time.Now()
		out = r.transfer.took(r, out)
	}
	return out
}

func (r *replica) tick() {
	m := r.manager
	stalled := time.Since(r.progressAt)
	switch {
	case r.state == waiting || r.state == receiving && !r.readsMarked && !r.transfer.complete:
		if stalled >= heartbeat {
			r.progressAt = time.Now()
			r.say("\n")
		}
		return
	case r.state == receiving && r.Due() == 0, r.state == online && r.mute:
		return
	case r.state != receiving:
		stalled = min(stalled, r.session.Status().Silent)
	}
	if stalled > m.settings().Timeout {
		m.engine.Logger.Warn("dropped a replica for passing repl-timeout", "replica", r)
		r.session.Drop()
	}
}
