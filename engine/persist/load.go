package persist

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/wal"
	"github.com/tenon-server/tenon/functions"
)

// open loads the data, and leaves the files as the settings want them. It runs off the engine.
func (m *Manager) open(ctx context.Context, settings *config.Config) error {
	e, f := m.engine, m.folder
	var err error
	if settings.AppendOnly || len(settings.SaveRules) > 0 || exists(f.logDir) {
		if e.Locked(func() { err = m.claimFolder() }); err != nil {
			return err
		}
		for _, runtime := range e.Loader.Runtimes() {
			if caching, ok := runtime.(functions.CachingRuntime); ok {
				caching.UseCache(filepath.Join(f.dir, cacheDirName, runtime.Name()))
			}
		}
	}
	reporting, stopReporting := context.WithCancel(ctx)
	defer stopReporting()
	go repeat(reporting, time.Tick(2*time.Second), func() {
		e.Logger.Info("loading", "percent", int(m.loading.percent()))
	})

	log, err := m.load(ctx, settings)
	if err != nil {
		return err
	}
	settled := make(chan error, 1)
	e.Step(func() { m.settle(log, func(err error) { settled <- err }) })
	if err := <-settled; err != nil {
		return err
	}
	e.Step(func() {
		m.loaded, m.savedChanges, m.dump.runs, m.compaction.runs = true, e.Changes(), 0, 0
		e.ResetStats()
		e.Slowlog.Entries = nil
		e.SetLoading(false)
		m.Reconfigured(nil, func(error) {}) // CONFIG SET is served during the load
		close(m.ready)
	})
	return nil
}

// loadedLog is what was found of the log.
type loadedLog struct {
	chain
	// tail is the last journal, if writes can go on in it.
	tail *journal
}

// settle goes on with the log that was found, or else turns the log on or off.
func (m *Manager) settle(log loadedLog, finish func(error)) {
	m.generation = log.newest
	switch on := m.engine.Config.AppendOnly; {
	case log.tail != nil:
		m.logWanted, m.log.current, m.log.founded = true, log.tail, true
		m.engine.SetLog(&m.log)
		finish(nil)
	case on || log.base != 0:
		m.switchLog(on, finish)
		m.startNext()
	default:
		finish(nil)
	}
}

// load reads the log if there is one, or else the dump file.
func (m *Manager) load(ctx context.Context, settings *config.Config) (log loadedLog, err error) {
	f := m.folder
	if log.chain, err = f.findChain(); err != nil {
		return log, err
	}
	if unused, err := m.logWasNeverUsed(log.chain); err != nil {
		return log, err
	} else if unused && (exists(f.dumpPath) || !settings.AppendOnly) {
		if err := f.retireLog(); err != nil {
			return log, err
		}
		log.chain = chain{}
	}
	if log.base == 0 {
		if settings.AppendOnly || len(settings.SaveRules) > 0 {
			if err := f.checkForeignLog(); err != nil {
				return log, err
			}
		}
		if !exists(f.dumpPath) {
			return log, nil
		}
		m.loading.total.Add(sizeOf(f.dumpPath))
		_, err := m.loadSnapshot(ctx, f.dumpPath)
		return log, err
	}

	var baseSize, journalSize int64 = sizeOf(f.path(log.base, baseSuffix)), 0
	for _, j := range log.journals {
		journalSize += sizeOf(f.path(j.generation, journalSuffix))
	}
	m.loading.total.Add(baseSize + journalSize)
	m.engine.Locked(func() { m.baseSize, m.journalSize = baseSize, journalSize })
	aux, err := m.loadSnapshot(ctx, f.path(log.base, baseSuffix))
	if err != nil {
		return log, err
	}
	if foreign := f.foreignDump(); foreign != "" && foreign != aux[auxDump] {
		return log, fmt.Errorf("%s was not written by this server, which would ignore and overwrite it because it has a log. "+
			"To load it, remove %s and the data in it; to keep that data, move the file away", f.dumpPath, f.logDir)
	}
	for _, j := range log.journals {
		if err := m.replay(j); err != nil {
			return log, err
		}
	}
	if settings.AppendOnly {
		log.newest = log.journals[len(log.journals)-1].generation
		log.tail, err = m.reopen(log.base, log.newest)
	}
	return log, err
}

// logWasNeverUsed reports whether the log began in an empty folder and has had no
// write since. Such a log must not hide a dump file that was put there later.
func (m *Manager) logWasNeverUsed(log chain) (bool, error) {
	const emptyBase = 1 << 10
	base := m.folder.path(log.base, baseSuffix)
	if log.base == 0 || log.newest > 1 || sizeOf(base) > emptyBase || sizeOf(m.folder.path(1, journalSuffix)) != int64(wal.HeaderSize) {
		return false, nil
	}
	contents, err := readSnapshot(base, newStore(m.engine.Store.Databases()))
	return contents.Aux[auxPristine] != "", err
}

// reopen goes on in the last journal, and removes the files outside the chain.
func (m *Manager) reopen(base, last int) (*journal, error) {
	if err := m.folder.prune(func(generation int) bool { return base <= generation && generation <= last }); err != nil {
		return nil, err
	}
	path := m.folder.path(last, journalSuffix)
	file, err := m.openFile(path, os.O_APPEND)
	return &journal{file: file, size: sizeOf(path), db: noDB}, err
}

func readSnapshot(path string, into *store.Store) (contents rdb.Contents, err error) {
	err = readFile(path, func(file io.Reader, size int64) (err error) {
		contents, err = rdb.Load(file, size, into)
		return err
	})
	return contents, err
}

// loadSnapshot makes an RDB file the server's data.
func (m *Manager) loadSnapshot(ctx context.Context, path string) (aux map[string]string, err error) {
	began := time.Now()
	var d *Dataset
	if err := readFile(path, func(file io.Reader, size int64) (err error) {
		if d, err = m.Read(ctx, &meteredReader{ctx, file, &m.loading}, size); err == nil {
			m.engine.Step(func() { err = m.adopt(d) })
		}
		return err
	}); err != nil {
		return nil, err
	}
	if d.Keys+len(d.Libraries) > 0 {
		m.engine.Logger.Info("loaded a snapshot", "file", path, "keys", d.Keys, "libraries", len(d.Libraries),
			"took", time.Since(began).Round(time.Millisecond))
	}
	return d.Aux, nil
}

// replay applies a journal. The last may be torn, and is then cut.
func (m *Manager) replay(j link) error {
	const batchSize = 256 << 10
	path, replayer := m.folder.path(j.generation, journalSuffix), m.engine.NewReplayer()
	err := m.folder.readJournal(j, func(r *wal.Reader) (err error) {
		var batch []byte
		for from := r.Offset; err == nil; from = r.Offset {
			for batch = batch[:0]; err == nil && len(batch) < batchSize; {
				batch, err = r.AppendNext(batch)
			}
			if err := applyWhole(replayer, batch); err != nil {
				return fmt.Errorf("between offsets %d and %d, %w. Start the Tenon that wrote it, with the settings that it had", from, r.Offset, err)
			}
			m.loading.done.Add(r.Offset - from)
		}
		return err
	})
	damage, damaged := errors.AsType[*wal.Damage](err)
	switch {
	case damaged && damage.Torn:
		m.engine.Logger.Warn("cut off the log's torn tail",
			"file", path, "offset", damage.Offset, "bytes", sizeOf(path)-damage.Offset)
		return m.folder.cutJournal(j.generation, damage.Offset)
	case damaged:
		return fmt.Errorf("%w. Restore it from a backup, or run 'tenon check --repair --dir %s', which keeps the writes before that offset",
			err, m.folder.dir)
	}
	return err
}

func applyWhole(replayer *engine.Replayer, requests []byte) error {
	end := replayer.Applied() + int64(len(requests))
	if err := replayer.Apply(requests); err != nil || replayer.Applied() == end {
		return err
	}
	return errors.New("a request is incomplete")
}

// meteredReader counts the load's progress, and ends it at a shutdown.
type meteredReader struct {
	ctx      context.Context
	source   io.Reader
	progress *progress
}

func (r *meteredReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.progress.done.Add(int64(n))
	return n, err
}

func (p *progress) percent() float64 {
	return 100 * float64(p.done.Load()) / float64(max(p.total.Load(), 1))
}

// sizeOf returns a file's size, or 0. Opening the file reports what is wrong with it.
func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
