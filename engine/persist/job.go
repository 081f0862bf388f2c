package persist

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/resp"
)

// job is one of the things that a snapshot is taken for. They run one at a time.
type job struct {
	name string
	// begin is called between commands.
	begin func() (run, error)

	wanted  bool
	waiters []func(error) // for the next run

	failures                      int // in a row
	runs                          int
	err                           error // of the last run
	beganAt, endedAt, succeededAt time.Time
	took                          time.Duration
}

// run is one run of a job.
type run struct {
	work func() error // off the engine
	done func(error)  // back on it
}

// wantedIf asks for the job if it is due, and reports whether it is wanted. After
// failures it waits ever longer, unless writes are being refused for lack of it.
func (j *job) wantedIf(due, urgent bool) bool {
	const mostDoublings = 9
	wait := retryAfter
	if !urgent {
		wait <<= min(j.failures, mostDoublings)
	}
	j.wanted = j.wanted || due && (j.err == nil || time.Since(j.endedAt) > wait)
	return j.wanted
}

// request asks for a run of the job that starts after now. finish may be nil.
func (m *Manager) request(j *job, finish func(error)) {
	j.wanted = true
	if finish != nil {
		j.waiters = append(j.waiters, finish)
	}
}

// startNext starts a job that is wanted, unless one runs. No command may be running.
func (m *Manager) startNext() {
	if !m.logWanted && m.log.current != nil {
		m.stopLog()
	}
	for m.running == nil && len(m.whenIdle) > 0 {
		f := m.whenIdle[0]
		m.whenIdle = m.whenIdle[1:]
		f()
	}
	j := m.nextJob()
	if m.running != nil || j == nil {
		return
	}
	waiters := j.waiters
	j.wanted, j.waiters, j.beganAt, m.running = false, nil, time.Now(), j
	run, err := j.begin()
	if err != nil {
		m.end(j, err, waiters)
		return
	}
	m.background.Go(func() {
		err := run.work()
		m.engine.Step(func() {
			run.done(err)
			m.end(j, err, waiters)
		})
	})
}

func (m *Manager) nextJob() *job {
	for _, j := range []*job{&m.compaction, &m.dump, &m.export} {
		if j.wanted {
			return j
		}
	}
	return nil
}

func (m *Manager) end(j *job, err error, waiters []func(error)) {
	logger := m.engine.Logger
	j.endedAt, j.took, m.running = time.Now(), time.Since(j.beganAt), nil
	switch {
	case err == nil:
		j.runs, j.succeededAt = j.runs+1, j.endedAt
		if m.loaded {
			logger.Info("finished a "+j.name, "took", j.took.Round(time.Millisecond))
		}
	case j.err == nil && !errors.Is(err, ErrCancelled): // the retries are not logged
		logger.Error("a "+j.name+" failed", "cause", err)
	}
	if j.err, j.failures = err, j.failures+1; err == nil {
		j.failures = 0
	}
	m.reviewHealth()
	if err != nil {
		err = resp.Errorf("ERR The %s failed: %v", j.name, err)
	}
	for _, finish := range waiters {
		finish(err)
	}
	m.startNext()
}

// claimFolder locks the folder before its first use. A server that keeps nothing
// can share one.
func (m *Manager) claimFolder() error {
	if m.closing {
		return ErrCancelled
	}
	if m.lock != nil {
		return nil
	}
	lock, err := m.folder.lock()
	if err != nil {
		return err
	}
	if m.loaded && exists(m.folder.logDir) {
		return errors.Join(fmt.Errorf("another server has since made the log %s", m.folder.logDir), lock.Close())
	}
	m.lock = lock
	return nil
}

func (m *Manager) dumpIsDue() bool {
	changes, age := m.engine.Changes()-m.savedChanges, time.Since(m.dump.succeededAt)
	return m.logToRetire || slices.ContainsFunc(m.engine.Config.SaveRules, func(rule config.SaveRule) bool {
		return m.dump.err != nil || age >= rule.After && changes >= int64(max(rule.Changes, 1))
	})
}

// beginDump writes the dump file. That makes a log that is off obsolete.
func (m *Manager) beginDump() (run, error) {
	if err := m.claimFolder(); err != nil {
		return run{}, err
	}
	c, changes, logIsOff := newCapture(m.engine), m.engine.Changes(), m.log.current == nil
	return run{
		work: func() error {
			if _, err := m.writeSnapshot(c, m.folder.dumpPath); err != nil || !logIsOff {
				return err
			}
			return m.folder.retireLog()
		},
		done: func(err error) {
			if err == nil {
				m.savedChanges, m.logToRetire = changes, m.logToRetire && !logIsOff
			}
		},
	}, nil
}

func (m *Manager) compactionIsDue() bool {
	c, l := &m.engine.Config, &m.log
	outgrown := c.AutoRewritePercentage > 0 && m.baseSize+m.journalSize >= int64(c.AutoRewriteMinSize) &&
		m.journalSize*100 >= m.baseSize*int64(c.AutoRewritePercentage)
	return m.logWanted && (l.current == nil || !l.founded || outgrown && l.writeErr == nil)
}

// beginCompaction starts a new generation of the log. Until its base is in place
// the older one is still whole, so a crash at any step loses nothing.
func (m *Manager) beginCompaction() (run, error) {
	l := &m.log
	if !m.logWanted {
		return run{}, errors.New("appendonly was turned off meanwhile")
	}
	if err := m.nextGeneration(); err != nil {
		if !l.founded {
			l.lose(err)
		}
		return run{}, err
	}
	aux := []rdb.Aux{{Name: auxDump, Value: m.folder.foreignDump()}}
	if !m.loaded && m.generation == 1 && !exists(m.folder.dumpPath) {
		aux = append(aux, rdb.Aux{Name: auxPristine, Value: "1"})
	}
	c, generation := newCapture(m.engine, aux...), m.generation
	journal, losses, replaced := l.current, l.losses, m.journalSize
	var size int64
	return run{
		work: func() (err error) {
			if size, err = m.writeSnapshot(c, m.folder.path(generation, baseSuffix)); err != nil {
				return err
			}
			return errors.Join(syncDir(m.folder.dir), m.folder.prune(func(other int) bool { return other >= generation }))
		},
		done: func(err error) {
			switch {
			case l.current != journal || l.losses != losses: // this generation has been given up too
			case err == nil:
				m.baseSize, m.journalSize = size, m.journalSize-replaced
				l.founded, l.outdated, l.lostErr, journal.baseless = true, false, nil, false
				l.write()
				m.requestSync()
			case !l.founded:
				l.lose(err)
			}
		},
	}, nil
}

func (m *Manager) nextGeneration() error {
	if err := m.claimFolder(); err != nil {
		return err
	}
	// A journal that never got its base is of no use, and retries must not pile them up.
	if j := m.log.current; j != nil && j.baseless && !exists(m.folder.path(m.generation, baseSuffix)) {
		if err := m.folder.prune(func(other int) bool { return other != m.generation }); err != nil {
			return err
		}
	}
	if err := m.log.rotate(m.generation + 1); err != nil {
		return err
	}
	m.generation++
	m.engine.SetLog(&m.log)
	return nil
}

// stopLog ends the journal. Its files stay until a snapshot replaces them.
func (m *Manager) stopLog() {
	l := &m.log
	l.write()
	l.retire()
	l.current, l.founded, l.outdated, l.writeErr, l.lostErr = nil, false, false, nil, nil
	m.engine.SetLog(nil)
	m.reviewHealth()
	m.answerSyncWaiters()
}
