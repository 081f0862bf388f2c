package persist

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/tenon-server/tenon/engine/config"
)

// File is what is needed of a file that is being written. Tests supply ones that fail.
type File interface {
	io.WriteCloser
	Sync() error
}

// OpenFunc opens or creates a file to write, with os.O_TRUNC or os.O_APPEND.
type OpenFunc func(path string, flag int) (File, error)

// OpenFile is the real OpenFunc. Only the owner may read the data.
func OpenFile(path string, flag int) (File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
}

// folder is the layout of the server's files.
//
// The log has generations. The base of generation n is a snapshot, and its journal
// has the writes that followed. So the state is the newest base, then the journals
// from its generation on, for as long as each continues the last. Every change to
// that is one rename, which is why no manifest is needed. A base's temporary file
// is made before its journal and outlives it, which tells an unfinished base from a lost one.
type folder struct {
	dir      string
	dumpPath string
	logDir   string
}

const (
	cacheDirName = "tenon-cache"

	baseSuffix    = ".base.rdb"
	journalSuffix = ".journal"
	tempSuffix    = ".tmp"
)

func newFolder(c *config.Config) folder {
	return folder{dir: c.Dir, dumpPath: filepath.Join(c.Dir, c.DBFileName), logDir: filepath.Join(c.Dir, c.AppendDirName)}
}

func (f folder) path(generation int, suffix string) string {
	return filepath.Join(f.logDir, fmt.Sprintf("%06d%s", generation, suffix))
}

// generations returns, in order, those that have a file with the suffix.
func (f folder) generations(suffix string) ([]int, error) {
	entries, err := os.ReadDir(f.logDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found []int
	for _, entry := range entries {
		if number, ok := strings.CutSuffix(entry.Name(), suffix); ok {
			if generation, err := strconv.Atoi(number); err == nil {
				found = append(found, generation)
			}
		}
	}
	slices.Sort(found)
	return found, err
}

// prune removes the files of the generations that keep rejects.
func (f folder) prune(keep func(generation int) bool) error {
	for _, suffix := range []string{journalSuffix, baseSuffix, baseSuffix + tempSuffix} {
		generations, err := f.generations(suffix)
		if err != nil {
			return err
		}
		for _, generation := range slices.Backward(generations) { // a crash must leave no gap
			if !keep(generation) {
				if err := os.Remove(f.path(generation, suffix)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// retireLog removes the log, in one step as far as a crash can tell.
func (f folder) retireLog() error {
	retired := f.logDir + tempSuffix
	if err := os.RemoveAll(retired); err != nil {
		return err
	}
	if err := os.Rename(f.logDir, retired); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(syncDir(f.dir), os.RemoveAll(retired))
}

// The AUX fields that Tenon adds to its snapshots.
const (
	auxWriter = "tenon-ver"
	// auxPristine marks the base of a log that began in an empty folder.
	auxPristine = "tenon-pristine"
	// auxDump is the foreignDump that a base's log knew of.
	auxDump = "tenon-dump"
)

// foreignDump identifies the dump file by its size and checksum, unless there is none
// or Tenon wrote it.
func (f folder) foreignDump() string {
	file, err := os.Open(f.dumpPath)
	if err != nil {
		return ""
	}
	defer file.Close()
	size, head, tail := sizeOf(f.dumpPath), make([]byte, 256), make([]byte, 8)
	_, _ = file.ReadAt(head, 0) // a file that is too short reads as zeros
	_, _ = file.ReadAt(tail, max(0, size-int64(len(tail))))
	if bytes.Contains(head, []byte(auxWriter)) {
		return ""
	}
	return fmt.Sprintf("%d:%x", size, tail)
}

// lock keeps other servers out of the folder until the result is closed, or the
// process ends.
func (f folder) lock() (io.Closer, error) {
	dir, err := os.Open(f.dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		dir.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("another server is using the folder %s: stop it, or choose another with --dir", f.dir)
		}
		return nil, fmt.Errorf("locking %s: %w", f.dir, err)
	}
	return dir, nil
}

// syncDir makes the names in a folder durable.
func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
