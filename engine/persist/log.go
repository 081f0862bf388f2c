package persist

import (
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/wal"
)

// journal is one generation's file of records.
type journal struct {
	file      File
	size      int64
	pending   []byte // committed, and not yet written
	db        int    // that the records so far leave selected
	named     bool   // its name is durable
	abandoned bool   // a later base replaces it, so its failures no longer matter
	baseless  bool   // it continues no other, and its own base is not yet on disk
}

// log is the engine's Log: the journal that is being written, and how far it has
// got. It is used under the engine's lock.
type log struct {
	manager *Manager
	current *journal
	retired []*journal // to be synced and closed

	written, synced uint64 // in the engine's count of commits
	syncedAt        time.Time

	// founded is false while the base that the current journal follows is not yet on disk.
	founded bool
	// outdated means, besides, that the files are of data that a full sync has replaced.
	// A crash would lose any write until then, so none is acknowledged.
	outdated bool
	// writeErr is a failure that writing again can mend. lostErr is one after which
	// the journal cannot be trusted, and only a new generation can.
	writeErr, lostErr error
	losses            int
}

var _ engine.Log = (*log)(nil)

// Commit implements engine.Log.
func (l *log) Commit(records []engine.Record) {
	j := l.current
	start := len(j.pending)
	j.pending = wal.BeginRecord(j.pending)
	for _, record := range records {
		if record.DB != j.db {
			var digits [20]byte
			j.db = record.DB
			j.pending = resp.AppendCommand(j.pending, []byte("SELECT"), strconv.AppendInt(digits[:0], int64(j.db), 10))
		}
		j.pending = append(j.pending, record.Command...)
	}
	wal.EndRecord(j.pending[start:])
}

// Flush implements engine.Log. After a failure, writing again is left to the
// manager's tick.
func (l *log) Flush() {
	if l.writeErr == nil {
		l.write()
	}
}

// write hands the pending records to the system. What a short write leaves over
// is kept, so that a retry completes the torn record.
func (l *log) write() {
	const worthKeeping = 4 << 20
	m, j := l.manager, l.current
	if l.lostErr != nil {
		return
	}
	if len(j.pending) > 0 {
		n, err := j.file.Write(j.pending)
		j.size, m.journalSize = j.size+int64(n), m.journalSize+int64(n)
		j.pending = append(j.pending[:0], j.pending[n:]...)
		if changed := (err == nil) != (l.writeErr == nil); changed {
			l.writeErr = err
			m.reviewHealth()
		}
		if err != nil {
			return
		}
		if cap(j.pending) > worthKeeping {
			j.pending = nil
		}
	}
	l.written = m.engine.Commits()
	if m.engine.Config.AppendFsync == config.FsyncAlways && l.synced < l.written {
		m.requestSync()
	} else {
		l.release(l.written)
	}
}

func (l *log) release(commits uint64) {
	if !l.outdated {
		l.manager.engine.Release(commits)
	}
}

// rotate starts the journal of a new generation. No command may be running.
func (l *log) rotate(generation int) error {
	m := l.manager
	if l.current != nil {
		if l.write(); l.writeErr != nil && l.lostErr == nil {
			return l.writeErr
		}
	}
	if err := os.MkdirAll(m.folder.logDir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(m.folder.path(generation, baseSuffix+tempSuffix), nil, 0o600); err != nil {
		return err
	}
	path := m.folder.path(generation, journalSuffix)
	file, err := m.openFile(path, os.O_TRUNC)
	if err != nil {
		return err
	}
	var follows int64
	if l.founded {
		follows = l.current.size
	}
	if _, err := file.Write(wal.AppendHeader(nil, follows)); err != nil {
		return errors.Join(err, file.Close(), os.Remove(path))
	}
	l.retire()
	l.current, l.writeErr = &journal{file: file, size: int64(wal.HeaderSize), baseless: !l.founded}, nil
	return nil
}

func (l *log) retire() {
	if l.current != nil {
		l.current.abandoned = !l.founded
		l.retired = append(l.retired, l.current)
		l.manager.requestSync()
	}
}

// sync forces to disk what has been written. It runs off the engine, so the writes
// that come meanwhile form the next group.
func (m *Manager) sync() {
	l := &m.log
	var retired []*journal
	var current *journal
	var upTo uint64
	m.engine.Locked(func() { retired, current, upTo, l.retired = l.retired, l.current, l.written, nil })

	var err error
	for _, j := range retired {
		if failure := errors.Join(j.file.Sync(), j.file.Close()); !j.abandoned {
			err = errors.Join(err, failure)
		}
	}
	if current != nil {
		err = errors.Join(err, current.file.Sync())
		if !current.named {
			current.named = true
			err = errors.Join(err, syncDir(m.folder.logDir), syncDir(m.folder.dir))
		}
	}

	m.engine.Locked(func() {
		switch {
		case l.current == nil:
		case err != nil:
			// The system may now drop the pages and report success next time, so
			// syncing again would prove nothing.
			l.lose(err)
		case l.lostErr == nil:
			l.synced, l.syncedAt = max(l.synced, upTo), time.Now()
			l.release(upTo)
			m.answerSyncWaiters()
		}
	})
}

// lose gives up on the journals so far.
func (l *log) lose(err error) {
	l.lostErr, l.founded = err, false
	l.losses++
	l.manager.reviewHealth()
}
