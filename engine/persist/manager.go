// Package persist keeps the data on disk: a log of every write, and snapshots in
// Redis's format. docs/persistence.md has the files and the guarantees.
//
// One rule decides what is loaded: if there is a log it is the truth, whatever the
// settings. So turning the log off removes it, after a snapshot has taken its place.
package persist

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/resp"
)

const (
	tickPeriod = 100 * time.Millisecond
	// retryAfter is the wait before a job that failed is tried again by itself.
	retryAfter = time.Second
)

// Manager is an engine's persistence. Unless a field or method says otherwise, it
// is used under the engine's lock.
type Manager struct {
	engine   *engine.Engine
	folder   folder
	openFile OpenFunc
	lock     io.Closer // nil until the folder is first used

	logWanted   bool // appendonly, as it was last acted on
	logToRetire bool // the log is off, and its files are still there
	log         log
	generation  int   // the newest that has a file
	baseSize    int64 // of the newest base
	journalSize int64 // of the journals since
	syncWaiters []syncWaiter
	refusing    bool

	dump, compaction, export job
	whenIdle                 []func()
	running                  *job
	savedChanges             int64 // the engine's count of changes, as of the dump file

	loaded  bool
	ready   chan struct{} // closed then
	loading progress
	closing bool
	hurried bool

	syncWanted chan struct{}
	stop       context.CancelFunc
	background sync.WaitGroup
	shutdown   sync.Mutex // held, off the engine, by a Shutdown in progress
}

// progress is how far the load has got. Its counters are written off the engine.
type progress struct {
	began       time.Time
	total, done atomic.Int64
}

var _ engine.Extension = (*Manager)(nil)

// New returns the Manager for an engine that is yet to be made with its Family.
func New(c *config.Config, openFile OpenFunc) *Manager {
	m := &Manager{folder: newFolder(c), openFile: openFile, syncWanted: make(chan struct{}, 1), ready: make(chan struct{})}
	m.log.manager = m
	m.dump = job{name: "snapshot", begin: m.beginDump, succeededAt: time.Now()}
	m.compaction = job{name: "compaction", begin: m.beginCompaction}
	m.export = job{name: "snapshot for replicas"}
	return m
}

// Start begins to load the data into e, which answers LOADING meanwhile. The
// channel gets the outcome. It is for the engine's owner, who must call Close.
func (m *Manager) Start(e *engine.Engine) <-chan error {
	m.engine, m.loading.began = e, time.Now()
	var settings config.Config
	e.Locked(func() {
		settings = e.Config
		e.SetLoading(true)
	})
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	outcome := make(chan error, 1)
	m.background.Go(func() { outcome <- m.open(ctx, &settings) })
	m.background.Go(func() { repeat(ctx, time.Tick(tickPeriod), func() { e.Locked(m.tick) }) })
	m.background.Go(func() { repeat(ctx, m.syncWanted, m.sync) })
	return outcome
}

// Ready is closed once the data is loaded. Anyone may call it.
func (m *Manager) Ready() <-chan struct{} { return m.ready }

func repeat[T any](ctx context.Context, on <-chan T, f func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-on:
			f()
		}
	}
}

// Shutdown stops the engine for good. If save is set it first writes a snapshot;
// should that fail, and the log not have everything either, the server goes on.
// It is called off the engine.
func (m *Manager) Shutdown(save func(*config.Config) bool) error {
	m.shutdown.Lock()
	defer m.shutdown.Unlock()
	e := m.engine
	e.Locked(e.Halt)
	// The log is what will be loaded, so it must have the data of the last full sync.
	err := m.runIf(&m.compaction, func() bool { return m.log.outdated })
	if err == nil {
		err = m.runIf(&m.dump, func() bool { return m.loaded && save(&e.Config) })
	}
	e.Locked(func() {
		if err == nil || m.logIsSound() {
			err = nil
			e.Shutdown()
		} else {
			m.hurried = false
			e.Resume()
		}
	})
	return err
}

// runIf runs a job to its end, off the engine, if it is needed now and still needed
// when its turn comes.
func (m *Manager) runIf(j *job, needed func() bool) error {
	outcome := make(chan error, 1)
	start := func() {
		if !m.closing && needed() {
			m.request(j, func(err error) { outcome <- err })
		} else {
			outcome <- nil
		}
	}
	m.engine.Step(func() {
		if needed() {
			m.WhenIdle(start)
		} else {
			outcome <- nil
		}
	})
	return <-outcome
}

// Hurried reports whether the shutdown was told not to wait for replicas.
func (m *Manager) Hurried() bool { return m.hurried }

// ByRules is for Shutdown: it asks for a snapshot if there are save rules.
func ByRules(c *config.Config) bool { return len(c.SaveRules) > 0 }

// Close syncs the log and frees the folder, once the engine has been shut down.
// It is for the engine's owner.
func (m *Manager) Close() (err error) {
	m.engine.Locked(func() { m.closing = true })
	m.stop()
	m.background.Wait()
	m.engine.Locked(func() {
		if l := &m.log; l.current != nil {
			l.write()
			err = errors.Join(l.writeErr, l.lostErr)
		}
	})
	m.sync()
	if l := &m.log; l.current != nil {
		err = errors.Join(cmp.Or(err, l.lostErr), l.current.file.Close())
	}
	if m.lock != nil {
		err = errors.Join(err, m.lock.Close())
	}
	return err
}

// Reconfigured implements engine.Extension. Turning the log on or off is finished
// only when the files say so.
func (m *Manager) Reconfigured(names []string, finish func(error)) {
	m.reviewHealth()
	on := m.engine.Config.AppendOnly
	unfinished := on && !m.log.founded || !on && m.logToRetire
	if m.loaded && (on != m.logWanted || unfinished && slices.Contains(names, "appendonly")) {
		m.switchLog(on, finish)
		m.engine.Between(m.startNext)
	} else {
		finish(nil)
	}
}

// switchLog asks for the job that turns the log on or off.
func (m *Manager) switchLog(on bool, finish func(error)) {
	m.logWanted, m.logToRetire = on, !on
	if on {
		m.request(&m.compaction, finish)
	} else {
		m.request(&m.dump, finish)
	}
}

func (m *Manager) requestSync() {
	select {
	case m.syncWanted <- struct{}{}:
	default:
	}
}

// tick does what is due by time.
func (m *Manager) tick() {
	c, l := &m.engine.Config, &m.log
	if !m.loaded || m.closing {
		return
	}
	if l.current != nil {
		l.write() // retries, and takes the records that no reply waits for
		due := c.AppendFsync == config.FsyncEverySecond && time.Since(l.syncedAt) > time.Second-2*tickPeriod
		if l.synced < l.written && (due || len(m.syncWaiters) > 0) {
			m.requestSync()
		}
	}
	if (m.running == nil || m.running == &m.export) && (m.compaction.wantedIf(m.compactionIsDue(), !l.founded) || m.dump.wantedIf(m.dumpIsDue(), !c.AppendOnly)) {
		m.engine.Between(m.startNext)
	}
}

func (m *Manager) logIsSound() bool {
	l := &m.log
	return l.current != nil && l.founded && l.writeErr == nil && l.lostErr == nil
}

// reviewHealth refuses writes while they could not be kept as the settings promise.
func (m *Manager) reviewHealth() {
	c, l := &m.engine.Config, &m.log
	var refusal error
	switch {
	case c.AppendOnly && cmp.Or(l.writeErr, l.lostErr) != nil:
		refusal = resp.Errorf("MISCONF Errors writing to the AOF file: %v", cmp.Or(l.writeErr, l.lostErr))
	case !c.AppendOnly && c.StopWritesOnSaveError && len(c.SaveRules) > 0 && m.dump.err != nil:
		refusal = resp.Errorf("MISCONF Writes are refused because snapshots fail (see stop-writes-on-bgsave-error): %v", m.dump.err)
	}
	m.engine.SetLogFarBehind(l.outdated)
	m.engine.RefuseWrites(refusal)
	switch {
	case refusal != nil && !m.refusing:
		m.engine.Logger.Error("refusing writes until the disk works again", "cause", refusal)
	case refusal == nil && m.refusing:
		m.engine.Logger.Info("accepting writes again")
	}
	m.refusing = refusal != nil
}
