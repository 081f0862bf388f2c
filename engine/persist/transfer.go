package persist

import (
	"io"

	"github.com/tenon-server/tenon/engine/rdb"
)

// This file is what replication needs of snapshots. The store allows one at a time, so
// those for replicas take turns with those for the disk.

// Recipient is who an exported snapshot is for.
type Recipient interface {
	// Begin is called at the moment that the snapshot shows. It returns fields for the file.
	Begin() []rdb.Aux
	// Writer takes the file, off the engine. It may wait, unless the snapshot is Awaited.
	io.Writer
	End(error)
}

// Export asks for a snapshot. Only one Recipient may be waiting for its Begin.
func (m *Manager) Export(to Recipient) {
	m.export.begin = func() (run, error) {
		if m.closing {
			return run{}, ErrCancelled
		}
		c := newCapture(m.engine, to.Begin()...)
		return run{work: func() error { return m.drain(c, to) }, done: to.End}, nil
	}
	m.request(&m.export, nil)
	m.engine.Between(m.startNext)
}

// Wanted reports whether another snapshot is due after the running one.
func (m *Manager) Wanted() bool { return m.nextJob() != nil }

// Awaited reports whether a client, or the server itself, is held up until the running
// snapshot ends.
func (m *Manager) Awaited() bool {
	return len(m.dump.waiters)+len(m.compaction.waiters)+len(m.whenIdle) > 0 || m.log.outdated || m.refusing || m.closing
}

// WhenIdle runs f between commands, as soon as no snapshot is in progress.
func (m *Manager) WhenIdle(f func()) {
	m.whenIdle = append(m.whenIdle, f)
	m.engine.Between(m.startNext)
}

// Replace makes d the server's data, and is for a function given to WhenIdle. Until a
// snapshot of it is on disk a crash brings back the old data, whole.
func (m *Manager) Replace(d *Dataset) error {
	if err := m.adopt(d); err != nil {
		return err
	}
	if m.logWanted {
		m.log.founded, m.log.outdated = false, true
		m.reviewHealth()
		m.request(&m.compaction, nil)
	} else if ByRules(&m.engine.Config) {
		m.request(&m.dump, nil)
	}
	return nil
}
