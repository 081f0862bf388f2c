package persist

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/tenon-server/tenon/engine/rdb"
)

// A snapshot holds the engine for a step at a time, and lets go of it for longer
// while clients are at work.
const (
	snapshotStep = 500 * time.Microsecond
	snapshotRest = time.Millisecond
	// syncEvery bounds the dirty pages, whose flushing would hold up the log's writes.
	syncEvery = 32 << 20
)

// ErrCancelled ends a snapshot that is no longer wanted, as at a shutdown.
var ErrCancelled = errors.New("the snapshot was cancelled")

// drain runs a capture to its end, off the engine, and writes it out as an RDB file.
func (m *Manager) drain(c *capture, to io.Writer) (err error) {
	out := rdb.NewWriter(to)
	var chunks [][]byte
	for more := true; more; {
		contended := m.engine.Step(func() {
			if m.closing && err == nil {
				err = ErrCancelled
			}
			c.abandoned = err != nil
			chunks, more = c.step(snapshotStep, chunks)
		})
		for i := 0; i < len(chunks) && err == nil; i++ {
			_, err = out.Write(chunks[i])
		}
		if contended {
			time.Sleep(snapshotRest)
		} else {
			runtime.Gosched()
		}
	}
	if err != nil {
		return err
	}
	return out.Close()
}

// writeSnapshot drains a capture, and puts the file at path in one step. It returns
// the file's size.
func (m *Manager) writeSnapshot(c *capture, path string) (int64, error) {
	out := new(snapshotFile)
	out.file, out.openErr = m.openFile(path+tempSuffix, os.O_TRUNC)
	err := m.drain(c, out)
	if err == nil {
		err = out.file.Sync()
	}
	if out.openErr == nil {
		err = errors.Join(err, out.file.Close())
	}
	if err == nil {
		err = os.Rename(path+tempSuffix, path)
	}
	if err != nil {
		_ = os.Truncate(path+tempSuffix, 0) // it may never have been made
		return 0, err
	}
	return out.size, syncDir(filepath.Dir(path))
}

// snapshotFile is a file that is synced as it grows.
type snapshotFile struct {
	file         File
	openErr      error // it waits for the first write, because a capture must be drained in any case
	size, synced int64
}

func (f *snapshotFile) Write(chunk []byte) (int, error) {
	if f.openErr != nil {
		return 0, f.openErr
	}
	n, err := f.file.Write(chunk)
	if f.size += int64(n); err == nil && f.size-f.synced > syncEvery {
		err, f.synced = f.file.Sync(), f.size
	}
	return n, err
}
