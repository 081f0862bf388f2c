package persist

import (
	"errors"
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

// writeSnapshot runs a capture to its end, off the engine, and puts the file at
// path in one step. It returns the file's size.
func (m *Manager) writeSnapshot(c *capture, path string) (int64, error) {
	out := m.createSnapshot(path + tempSuffix)
	var chunks [][]byte
	for more := true; more; {
		contended := m.engine.Step(func() {
			if m.closing && out.err == nil {
				out.err = errCancelled
			}
			c.abandoned = out.err != nil
			chunks, more = c.step(snapshotStep, chunks)
		})
		for _, chunk := range chunks {
			out.write(chunk)
		}
		if contended {
			time.Sleep(snapshotRest)
		} else {
			runtime.Gosched()
		}
	}
	err := out.close()
	if err == nil {
		err = os.Rename(path+tempSuffix, path)
	}
	if err != nil {
		_ = os.Truncate(path+tempSuffix, 0) // it may never have been made
		return 0, err
	}
	return out.size, syncDir(filepath.Dir(path))
}

var errCancelled = errors.New("the snapshot was cancelled by a shutdown")

// snapshotFile is an RDB file that is being written. It keeps its first error, and
// does nothing after that.
type snapshotFile struct {
	file         File
	writer       *rdb.Writer
	size, synced int64
	err          error
}

func (m *Manager) createSnapshot(path string) *snapshotFile {
	file, err := m.openFile(path, os.O_TRUNC)
	if err != nil {
		return &snapshotFile{err: err}
	}
	return &snapshotFile{file: file, writer: rdb.NewWriter(file)}
}

func (f *snapshotFile) write(chunk []byte) {
	if f.err == nil {
		_, f.err = f.writer.Write(chunk)
		f.size += int64(len(chunk))
	}
	if f.err == nil && f.size-f.synced > syncEvery {
		f.err, f.synced = f.file.Sync(), f.size
	}
}

func (f *snapshotFile) close() error {
	if f.file == nil {
		return f.err
	}
	if f.err == nil {
		f.err = errors.Join(f.writer.Close(), f.file.Sync())
	}
	return errors.Join(f.err, f.file.Close())
}
