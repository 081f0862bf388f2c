package persist

import "slices"

// syncWaiter waits for the log to be forced to disk.
type syncWaiter struct {
	commits uint64
	done    func()
}

// Logging reports whether the log is on.
func (m *Manager) Logging() bool { return m.logWanted }

// Synced reports whether the engine's first so many commits have been forced to disk.
func (m *Manager) Synced(commits uint64) bool { return m.log.founded && m.log.synced >= commits }

// Sync forces every commit so far to disk, and calls done after that, or when the log
// is turned off.
func (m *Manager) Sync(done func()) {
	m.syncWaiters = append(m.syncWaiters, syncWaiter{m.engine.Commits(), done})
	if m.log.current != nil {
		m.log.Flush()
	}
	m.requestSync()
}

func (m *Manager) answerSyncWaiters() {
	m.syncWaiters = slices.DeleteFunc(m.syncWaiters, func(w syncWaiter) bool {
		over := m.Synced(w.commits) || !m.logWanted
		if over {
			w.done()
		}
		return over
	})
}
