package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tenon-server/tenon/engine"
)

// following is a connection's applying of the primary's stream.
type following struct {
	connection *connection
	replayer   *engine.Replayer
	session    *engine.Session
	start      int64 // the offset of the replayer's first byte

	fsynced int64 // the offset up to which the log is known to be on disk
	// syncing is the next such offset, once the log has synced that many commits.
	syncing struct {
		offset  int64
		commits uint64
	}
}

var errKilled = errors.New("a client closed the link")

func (f *following) offset() int64 { return f.start + f.replayer.Applied() }

func (f *following) ack() []byte {
	return request("REPLCONF", "ACK", strconv.FormatInt(f.offset(), 10), "FACK", strconv.FormatInt(f.fsynced, 10))
}

// noteSync tells the primary of the log's progress, for WAITAOF.
func (f *following) noteSync(m *Manager) {
	if !m.persistence.Synced(f.syncing.commits) {
		return
	}
	if f.fsynced < f.syncing.offset {
		f.fsynced = f.syncing.offset
		f.connection.wantAck()
	}
	f.syncing.offset, f.syncing.commits = f.offset(), m.engine.Commits()
}

// follow applies the stream until the connection ends. The bytes go into the backlog as
// they come, and count as history once the replayer has got past them.
func (l *link) follow(c *connection) error {
	m := l.manager
	f := &following{connection: c, fsynced: -1}
	f.syncing.offset = -1
	if err := l.locked(func() error {
		f.replayer = m.engine.NewReplayer()
		f.start, f.session = m.offset(), f.replayer.Enlist(peerOf(c))
		f.session.DB, f.session.OnEnd = m.engine.Store.DB(m.history.db), func() { c.close(errKilled) }
		l.following, l.state, l.err = f, connected, nil
		m.review()
		return nil
	}); err != nil {
		return err
	}
	defer f.session.Close()
	defer m.engine.Locked(l.stopFollowing) // first, as Close forgets the selected database
	c.wantAck()

	for {
		data, err := c.next()
		if err == nil {
			err = l.locked(func() error {
				m.history.backlog.append(data)
				return l.checkLog()
			})
		}
		if err != nil {
			return broken{err}
		}
		err = f.replayer.Apply(data)
		m.engine.Locked(m.spread)
		if errors.Is(err, engine.ErrStopped) {
			return broken{cmp.Or(context.Cause(c.ctx), err)}
		} else if err != nil {
			return fatal{fmt.Errorf("the primary's %w", err)}
		}
	}
}
