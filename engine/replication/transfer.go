package replication

import (
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/persist"
	"github.com/tenon-server/tenon/engine/rdb"
)

// auxDB names the database that the stream after a snapshot starts in.
const auxDB = "repl-stream-db"

// transfer is one snapshot on its way to the replicas that were waiting when it began.
//
// It is made as fast as the fastest of them takes it, unless that would hold up the server.
// It is then finished at once, and the rest waits in memory, under the output limit.
type transfer struct {
	manager  *Manager
	mark     string
	file     spool
	complete bool
}

var _ persist.Recipient = (*transfer)(nil)

// lead is how far a snapshot is made ahead of its reader.
const lead = 4 << 20

// fullSync sends a replica the next snapshot.
func (m *Manager) fullSync(r *replica) {
	m.engine.Stats.FullSyncs++
	m.engine.Logger.Info("a replica needs a full sync", "replica", r)
	r.attach(waiting)
	if r.librariesOnly {
		m.sendLibraries(r)
	} else if m.next == nil {
		m.next = &transfer{manager: m, mark: engine.NewID()}
		m.persistence.Export(m.next)
	}
}

// sendLibraries serves redis-cli --functions-rdb, which needs no snapshot.
func (m *Manager) sendLibraries(r *replica) {
	t := &transfer{manager: m, mark: engine.NewID()}
	var encoder rdb.Encoder
	encoder.Header()
	for _, library := range m.engine.Libraries.All() {
		encoder.Library(library.Code, library.Portable)
	}
	file := rdb.NewWriter(&t.file)
	_, _ = file.Write(encoder.Bytes) // a spool takes anything
	t.admit(r)
	t.End(file.Close())
}

// Begin implements persist.Recipient.
func (t *transfer) Begin() []rdb.Aux {
	m := t.manager
	m.next = nil
	for _, r := range m.replicas {
		if r.state == waiting && !r.snapshotOnly {
			m.keepHistory()
		}
	}
	for _, r := range m.replicas {
		if r.state == waiting {
			t.admit(r)
		}
	}
	db := m.history.db
	if m.link != nil && m.link.following != nil {
		db = m.link.following.session.DB.Index()
	}
	m.history.unsure = true
	return []rdb.Aux{{Name: auxDB, Value: strconv.Itoa(db)}}
}

func (t *transfer) admit(r *replica) {
	r.transfer, r.cursor = t, t.manager.offset()
	r.enter(receiving)
	if !r.mute {
		r.say("+FULLRESYNC %s %d\r\n", t.manager.history.id, r.cursor)
	}
	if r.readsMarked {
		r.say("$EOF:%s\r\n", t.mark)
	}
}

func (t *transfer) takers() iter.Seq[*replica] {
	return func(yield func(*replica) bool) {
		for _, r := range t.manager.replicas {
			if r.transfer == t && !yield(r) {
				return
			}
		}
	}
}

// Write implements persist.Recipient.
func (t *transfer) Write(data []byte) (int, error) {
	for {
		var taken bool
		var err error
		t.manager.engine.Locked(func() { taken, err = t.offer(data) })
		if err != nil {
			return 0, err
		}
		if taken {
			return len(data), nil
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func (t *transfer) offer(data []byte) (taken bool, err error) {
	m, takers := t.manager, slices.Collect(t.takers())
	if len(takers) == 0 {
		return false, persist.ErrCancelled
	}
	ready := slices.ContainsFunc(takers, func(r *replica) bool { return r.Due() < lead })
	moving := slices.ContainsFunc(takers, func(r *replica) bool { return time.Since(r.progressAt) < heartbeat })
	if !ready && !m.persistence.Awaited() && (moving || !m.persistence.Wanted()) {
		return false, nil
	}
	t.file.append(data)
	m.spread()
	return true, nil
}

// End implements persist.Recipient.
func (t *transfer) End(err error) {
	t.complete = true
	for r := range t.takers() {
		r.session.Wake()
		switch {
		case err != nil:
			r.session.Drop()
		case !r.readsMarked:
			r.say("$%d\r\n", t.file.end)
			r.progressAt = time.Now()
		}
	}
}

// took follows r's reading of the file into out, and adds the mark if that was the last of it.
func (t *transfer) took(r *replica, out []byte) []byte {
	slowest := r.taken
	for other := range t.takers() {
		slowest = min(slowest, other.taken)
	}
	t.file.trim(slowest)
	if !t.complete || r.taken < t.file.end {
		return out
	}
	if r.readsMarked {
		out = append(out, t.mark...)
	}
	r.transfer = nil
	switch {
	case r.snapshotOnly:
		r.session.CloseAfterReply()
	case r.readsMarked:
		r.enter(loading)
	default:
		r.enter(online)
	}
	return out
}
