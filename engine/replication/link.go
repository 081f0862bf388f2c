package replication

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
)

// link is a replica's tie to its primary. Its goroutine makes one connection after
// another, and takes the engine's lock for whatever it touches here.
type link struct {
	manager *Manager
	primary config.Address
	ctx     context.Context // cancelled under the engine's lock, after which the link changes nothing
	cancel  context.CancelFunc

	state     linkState
	err       error // why it is down
	downSince time.Time
	following *following // while it is connected
}

type linkState uint8

const (
	disconnected linkState = iota
	connecting
	syncing
	connected
	halted
)

// fatal is a failure that connecting again would only repeat.
type fatal struct{ error }

func (m *Manager) newLink(primary config.Address) *link {
	l := &link{manager: m, primary: primary, downSince: time.Now()}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	m.background.Go(l.run)
	return l
}

// unlink ends the link's work, if there is a link.
func (m *Manager) unlink() {
	if l := m.link; l != nil {
		l.stopFollowing()
		l.cancel()
	}
}

// locked runs f under the engine's lock, unless the link has been ended.
func (l *link) locked(f func() error) (err error) {
	l.manager.engine.Locked(func() {
		if err = l.ctx.Err(); err == nil {
			err = f()
		}
	})
	return err
}

func (l *link) run() {
	select {
	case <-l.ctx.Done():
	case <-l.manager.persistence.Ready():
	}
	const firstPause = 25 * time.Millisecond
	for pause := firstPause; ; pause = min(2*pause, heartbeat) {
		began, cause := time.Now(), l.connect()
		if l.locked(func() error { return l.fail(cause) }) != nil {
			return
		}
		if _, wasUp := errors.AsType[broken](cause); wasUp || time.Since(began) > heartbeat {
			pause = firstPause
		}
		select {
		case <-l.ctx.Done():
		case <-time.After(pause):
		}
	}
}

// broken is the end of a connection that was following the primary.
type broken struct{ error }

// fail notes the end of a connection, and returns an error if there is to be no other.
func (l *link) fail(cause error) error {
	m := l.manager
	defer m.review()
	known := l.err != nil && l.err.Error() == cause.Error()
	l.state, l.err = disconnected, cause
	if _, ok := errors.AsType[fatal](cause); ok {
		l.state = halted
		m.history = newHistory(engine.NewID(), m.offset(), false) // nobody is to go on from this state
		m.dropReplicas()
		m.engine.Logger.Error("stopped following the primary, so as not to drift from it. REPLICAOF starts again, with a full sync",
			"primary", l.primary.Dialable(), "cause", cause)
		return cause
	}
	if !known {
		m.engine.Logger.Warn("the link to the primary is down", "primary", l.primary.Dialable(), "cause", cause)
	}
	return nil
}

// connect follows the primary for as long as one connection lasts.
func (l *link) connect() error {
	m := l.manager
	var settings config.Config
	var from position
	if err := l.locked(func() error {
		settings, l.state = m.engine.Config, connecting
		if m.history.kept {
			from = position{m.history.id, m.offset()}
		}
		return l.checkLog()
	}); err != nil {
		return err
	}
	c, err := dial(l.ctx, &l.primary, &settings, &m.timeout)
	if err != nil {
		return err
	}
	defer c.close(nil)
	start, full, err := c.handshake(&settings, from)
	if err != nil {
		return err
	}
	m.background.Go(func() { l.report(c) })
	if full {
		err = l.fullSync(c, start)
	} else {
		err = l.locked(func() error {
			if start.id != m.history.id {
				m.history.rename(start.id)
				m.dropReplicas() // they come back at once, and learn the new ID
			}
			m.engine.Logger.Info("catching up from the primary's backlog", "offset", start.offset)
			return nil
		})
	}
	if err != nil {
		return err
	}
	return l.follow(c)
}

// checkLog keeps a replica from taking writes that its log cannot hold.
func (l *link) checkLog() error {
	if m := l.manager; m.persistence.Logging() && m.engine.Refusal() != nil {
		return fmt.Errorf("waiting for the disk: %w", m.engine.Refusal())
	}
	return nil
}

// report tells the primary how far the replica has got: each second, and when asked.
func (l *link) report(c *connection) {
	for beats := time.Tick(heartbeat); ; {
		select {
		case <-c.ctx.Done():
			return
		case <-beats:
		case <-c.ackWanted:
		}
		message := []byte("\n") // a sign of life, while a snapshot loads
		l.manager.engine.Locked(func() {
			if f := l.following; f != nil && f.connection == c {
				message = f.ack()
			}
		})
		if _, err := c.socket.Write(message); err != nil {
			return // the reader finds that out too, after whatever has already come
		}
	}
}

func (l *link) tick() {
	if l.following != nil {
		l.following.noteSync(l.manager)
	}
}

// stopFollowing leaves the history at the last write that took effect.
func (l *link) stopFollowing() {
	if f, h := l.following, &l.manager.history; f != nil {
		h.backlog.end, h.db = f.offset(), f.session.DB.Index()
		l.following, l.state, l.downSince = nil, disconnected, time.Now()
		f.session.Drop()
	}
}

func peerOf(c *connection) engine.Peer {
	return engine.Peer{Addr: c.socket.RemoteAddr().String(), LocalAddr: c.socket.LocalAddr().String()}
}
