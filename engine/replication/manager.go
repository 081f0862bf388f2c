// Package replication makes the server a primary or a replica, in Redis's own protocol,
// so that Sentinel, redis-cli and Redis itself can be its peers. docs/replication.md
// has the guarantees.
//
// Both sides keep a history. The primary's side is replica.go and transfer.go; the
// replica's side is link.go. A replica with replicas of its own has both.
package replication

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/persist"
)

const (
	tickPeriod = 100 * time.Millisecond
	// heartbeat is how often a peer that would otherwise hear nothing is told that we are alive.
	heartbeat = time.Second
)

// Manager is an engine's replication. Unless a field or method says otherwise, it is
// used under the engine's lock.
type Manager struct {
	engine      *engine.Engine
	persistence *persist.Manager
	history     history

	introduced map[*engine.Session]*replica // those that have sent REPLCONF or PSYNC
	replicas   []*replica                   // those that are fed; it is replaced, never changed
	next       *transfer                    // the one that has yet to begin
	waiters    map[*waiter]struct{}
	askedAt    int64 // the offset after the last GETACK
	pingedAt   time.Time
	neededAt   time.Time // when a replica last left

	link    *link        // nil on a primary
	timeout atomic.Int64 // repl-timeout, for the link's goroutine

	stop       context.CancelFunc
	background sync.WaitGroup
}

var (
	_ engine.Extension = (*Manager)(nil)
	_ engine.Stream    = (*Manager)(nil)
)

// New returns the Manager for an engine that is yet to be made with its Family.
func New(persistence *persist.Manager) *Manager {
	return &Manager{
		persistence: persistence, history: newHistory(engine.NewID(), 0, false),
		introduced: map[*engine.Session]*replica{}, waiters: map[*waiter]struct{}{},
	}
}

// Start gives e its role, before its data is loaded. It is for the engine's owner, who
// must call Close.
func (m *Manager) Start(e *engine.Engine) {
	m.engine = e
	e.Step(m.takeRole)
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	m.background.Go(func() {
		for ticks := time.Tick(tickPeriod); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				e.Locked(m.tick)
			}
		}
	})
}

// Close ends the link, and lets replicas take the last writes, once the engine has been
// shut down. It is for the engine's owner.
func (m *Manager) Close() {
	m.stop()
	m.engine.Locked(m.unlink)
	m.background.Wait()
	m.awaitReplicas()
}

// awaitReplicas waits until they have acknowledged every write, or shutdown-timeout is over.
func (m *Manager) awaitReplicas() {
	var deadline time.Time
	var end int64
	m.engine.Locked(func() {
		end = m.offset()
		if !m.persistence.Hurried() {
			deadline = time.Now().Add(m.settings().ShutdownTimeout)
		}
		m.askForAcks()
	})
	isBehind := func(r *replica) bool {
		return r.state == online && r.acked < end && (!r.mute || r.session.Status().Output > 0)
	}
	for behind := true; behind && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		m.engine.Locked(func() { behind = slices.ContainsFunc(m.replicas, isBehind) })
	}
}

func (m *Manager) settings() *config.Replication { return &m.engine.Config.Replication }

// offset returns how much of the history the data shows. A replica's backlog may have more.
func (m *Manager) offset() int64 {
	if l := m.link; l != nil && l.following != nil {
		return l.following.offset()
	}
	return m.history.backlog.end
}

// Reconfigured implements engine.Extension.
func (m *Manager) Reconfigured(_ []string, finish func(error)) {
	m.review()
	finish(nil)
}

// takeRole makes the server what the setting replicaof says. No command may be running.
func (m *Manager) takeRole() {
	e, old, primary := m.engine, m.link, m.settings().Primary
	switch {
	case old != nil && old.primary == primary && old.state != halted:
	case primary.Host != "":
		m.unlink()
		m.link = m.newLink(primary)
		if old == nil {
			e.UnblockAll(errDemoted)
		}
		e.Logger.Info("following a primary", "primary", primary.Dialable())
	case old != nil:
		m.unlink()
		m.link, m.neededAt = nil, time.Now()
		m.history.rename(engine.NewID())
		m.dropReplicas() // they come back at once, and learn the new ID
		e.Logger.Info("no longer a replica: this server is a primary", "offset", m.offset())
	}
	m.attachStream()
	m.review()
}

// review brings the engine's role up to date.
func (m *Manager) review() {
	c := m.settings()
	m.timeout.Store(int64(c.Timeout))
	switch {
	case m.link == nil && c.MinReplicas > 0 && c.MaxLag > 0 && m.goodReplicas() < c.MinReplicas:
		m.engine.Role = engine.LonePrimary
	case m.link == nil:
		m.engine.Role = engine.Primary
	case m.link.state != connected && !c.ServeStale:
		m.engine.Role = engine.StaleReplica
	default:
		m.engine.Role = engine.Replica
	}
}

func (m *Manager) goodReplicas() int {
	return m.count(func(r *replica) bool { return r.lag() <= m.settings().MaxLag })
}

// count returns how many of the replicas that are online pass a test.
func (m *Manager) count(passes func(*replica) bool) (n int) {
	for _, r := range m.replicas {
		if r.state == online && passes(r) {
			n++
		}
	}
	return n
}

// Commit implements engine.Stream.
func (m *Manager) Commit(by *engine.Session, records []engine.Record) {
	m.history.write(records, by != nil && len(records) > 1) // expiries have no need to come together
	if by != nil {
		by.StreamOffset = m.history.backlog.end
	}
	m.spread()
}

// send puts a request that is no write into a primary's stream.
func (m *Manager) send(request []byte) {
	m.history.backlog.append(request)
	m.spread()
}

// askForAcks has a primary's replicas acknowledge what they have, without waiting for their next turn.
func (m *Manager) askForAcks() {
	if m.link == nil && m.history.kept && m.askedAt != m.offset() && !m.engine.Paused() {
		m.send(getAck)
		m.askedAt = m.offset()
	}
}

// spread follows any growth of the history, or of a snapshot. The backlog also keeps whatever a replica
// has yet to take, so one that falls too far behind it is dropped.
func (m *Manager) spread() {
	end := m.offset()
	nominal := end - int64(m.settings().BacklogSize)
	needed := nominal
	for _, r := range m.replicas {
		behind := 0
		if r.state == receiving && r.readsMarked { // the others must have it all at once
			behind = max(0, r.Due()-2*lead)
		}
		if r.hasCursor() && r.cursor < nominal {
			behind, needed = behind+int(end-r.cursor), min(needed, r.cursor)
		}
		r.session.LimitOutput(behind, &m.engine.Config.OutputLimits.Replica)
		if r.Due() > 0 {
			r.session.Wake()
		}
	}
	m.history.backlog.trim(needed)
}

// keepHistory starts a primary's stream, for its first replica.
func (m *Manager) keepHistory() {
	if !m.history.kept {
		m.history = newHistory(engine.NewID(), m.offset(), true)
		m.attachStream()
	}
}

// attachStream has the engine's commits written to the history, if that is ours to write.
func (m *Manager) attachStream() {
	if m.link == nil && m.history.kept {
		m.engine.SetStream(m)
	} else {
		m.engine.SetStream(nil)
	}
}

// tick does what is due by time.
func (m *Manager) tick() {
	c := m.settings()
	for _, r := range m.replicas {
		r.tick()
	}
	switch {
	case m.link != nil:
		m.link.tick()
	case !m.history.kept:
	case slices.ContainsFunc(m.replicas, (*replica).hasCursor):
		// Those who pause a primary wait for its replicas to reach an offset that stands still.
		if time.Since(m.pingedAt) >= c.PingPeriod && !m.engine.Paused() {
			m.pingedAt = time.Now()
			m.send(ping)
		}
	case len(m.replicas) == 0 && c.BacklogTTL > 0 && time.Since(m.neededAt) > c.BacklogTTL:
		m.history = newHistory(engine.NewID(), m.offset(), false)
		m.attachStream()
	}
	m.spread()
	m.review()
}

func (m *Manager) dropReplicas() {
	for _, r := range m.replicas {
		r.session.Drop()
	}
}
