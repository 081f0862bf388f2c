package persist_test

import (
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/persist"
	"github.com/tenon-server/tenon/engine/server"
)

// disk is a real disk that can be made to fail, or to wait.
type disk struct {
	full, syncFails atomic.Bool
	// gate is held to keep every sync, of a file whose name has the suffix, from ending.
	gate   sync.RWMutex
	suffix string
	// failing makes those syncs fail instead.
	failing atomic.Bool
}

type faultyFile struct {
	persist.File
	disk *disk
	path string
}

func (d *disk) open(path string, flag int) (persist.File, error) {
	file, err := persist.OpenFile(path, flag)
	if err != nil {
		return nil, err
	}
	return faultyFile{file, d, path}, nil
}

// Write on a full disk writes a little, as a real one does.
func (f faultyFile) Write(data []byte) (int, error) {
	if !f.disk.full.Load() {
		return f.File.Write(data)
	}
	n, err := f.File.Write(data[:min(len(data)/2, 1)])
	return n, errors.Join(err, syscall.ENOSPC)
}

func (f faultyFile) Sync() error {
	if strings.HasSuffix(f.path, f.disk.suffix) {
		f.disk.gate.RLock()
		defer f.disk.gate.RUnlock()
		if f.disk.failing.Load() {
			return syscall.EIO
		}
	}
	if f.disk.syncFails.Load() {
		return syscall.EIO
	}
	return f.File.Sync()
}

func newFaultySite(t *testing.T) (*site, *disk) {
	s, d := newSite(t), new(disk)
	s.openFile = d.open
	return s, d
}

// unanswered checks, through another client, that the server holds a reply back.
func unanswered(t *testing.T, observer *enginetest.Conn) {
	t.Helper()
	enginetest.Eventually(t, "a reply to be held", func() bool {
		return strings.Contains(observer.Do("CLIENT", "LIST").Text, " omem=5 ")
	})
}

const misconf = "-MISCONF Errors writing to the AOF file: …"

func TestFullDisk(t *testing.T) {
	s, d := newFaultySite(t)
	c := s.restart()
	writer := s.server.Dial(t)
	c.Do("SET", "before", "1")
	d.full.Store(true)
	writer.Send("EVAL", "redis.call('SET', 'expired', 'v', 'PXAT', 1) return redis.call('SET', 'during', 2)", "0")
	awaitInfo(t, c, "aof_last_write_status", "err")
	unanswered(t, c)
	c.Expect(misconf, "SET", "refused", "3")
	c.Expect(misconf, "EVAL", "return redis.call('DEL', 'before')", "0")
	c.Expect(misconf, "EVAL", "#!lua\nreturn 1", "0")
	c.Expect(`"1"`, "EVAL", "return redis.call('GET', 'before')", "0")
	c.Expect("nil", "GET", "expired")
	c.Expect("-ERR The snapshot failed: …no space left…", "SAVE")

	d.full.Store(false)
	writer.ExpectNext("+OK")
	c.Expect("+OK", "SET", "after", "4")
	s.restart().Expect(`["1" "2" nil "4"]`, "MGET", "before", "during", "refused", "after")
}

// After a failed fsync the journal is not trusted again: a new generation replaces it.
func TestFailedSync(t *testing.T) {
	s, d := newFaultySite(t)
	c := s.restart("appendfsync", "always")
	writer := s.server.Dial(t)
	c.Do("SET", "before", "1")
	d.syncFails.Store(true)
	writer.Send("SET", "during", "2")
	awaitInfo(t, c, "aof_last_bgrewrite_status", "err")
	unanswered(t, c)
	c.Expect(misconf, "SET", "refused", "3")
	c.Expect(`"1"`, "GET", "before")

	d.syncFails.Store(false)
	writer.ExpectNext("+OK")
	c.Expect("+OK", "SET", "after", "4")
	if files, _ := filepath.Glob(s.path("tenon-log/*")); len(files) != 2 || strings.Contains(files[0], "000001") {
		t.Errorf("the log is %v", files)
	}
	s.restart().Expect(`["1" "2" nil "4"]`, "MGET", "before", "during", "refused", "after")
}

func TestRepliesWaitForTheSyncOnlyWhenAsked(t *testing.T) {
	s, d := newFaultySite(t)
	d.suffix = ".journal"
	c := s.restart()
	other := s.server.Dial(t)
	d.gate.Lock()
	c.Expect("+OK", "SET", "k", "v")
	c.Expect("[:0 :0]", "WAITAOF", "1", "0", "20")
	c.Expect("+OK", "CONFIG", "SET", "appendfsync", "always")
	other.Send("SET", "k", "w")
	enginetest.Eventually(t, "the reply to be held", func() (held bool) {
		s.server.Engine.Locked(func() { held = s.server.Engine.Sessions()[1].Status().Output == len("+OK\r\n") })
		return held
	})
	d.gate.Unlock()
	other.ExpectNext("+OK")
	c.Expect("[:1 :0]", "WAITAOF", "1", "0", "0")
}

func TestTurningTheLogOnAgainWaitsToo(t *testing.T) {
	s, d := newFaultySite(t)
	d.suffix = ".tmp"
	c := s.restart("appendonly", "no")
	d.gate.Lock()
	for _, waiting := range []string{"1", "2"} {
		s.server.Dial(t).Send("CONFIG", "SET", "appendonly", "yes")
		awaitInfo(t, c, "blocked_clients", waiting)
	}
	c.Expect("+OK", "CONFIG", "SET", "maxmemory", "0")
	d.gate.Unlock()
	awaitInfo(t, c, "blocked_clients", "0")
}

func TestFailedSnapshotsRefuseWritesAndShutdown(t *testing.T) {
	s, d := newFaultySite(t)
	c := s.restart("appendonly", "no")
	c.Do("SET", "k", "v")
	d.full.Store(true)
	c.Expect("-ERR Errors trying to SHUTDOWN…", "SHUTDOWN")
	c.Expect("-MISCONF …", "SET", "k", "w")
	d.full.Store(false)
	awaitInfo(t, c, "rdb_last_bgsave_status", "ok")
	c.Expect("+OK", "SET", "other", "v")
	s.restart().Expect(`"v"`, "GET", "k")
}

func TestClientsAreToldOfALongLoad(t *testing.T) {
	d := &disk{suffix: ".tmp"}
	settings := config.Default()
	settings.Dir, settings.Port = t.TempDir(), enginetest.FreePort(t)
	d.gate.Lock() // the load ends with the log's first base
	s, err := server.Start(server.Options{Config: settings, OpenFile: d.open, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	c := enginetest.At(settings.Port).Dial(t)
	c.Expect("-LOADING …", "GET", "k")
	c.Expect(`"…loading:1…loading_loaded_perc:…`, "INFO", "persistence")
	d.gate.Unlock()
	awaitInfo(t, c, "loading", "0")
	c.Expect("nil", "GET", "k")
}
