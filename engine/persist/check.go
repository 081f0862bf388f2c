package persist

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/wal"
)

// damagedSuffix marks an original that a repair has set aside.
const damagedSuffix = ".damaged"

// Check reads the files that a server with these settings would use, and reports on
// each to out. With repair it ends the log at its first damage, keeping the originals.
// It returns an error if any file is left damaged.
func Check(c *config.Config, repair bool, out io.Writer) error {
	f := newFolder(c)
	lock, err := f.lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	log, err := f.findChain()
	if err != nil {
		return err
	}
	if log.base == 0 && !exists(f.dumpPath) {
		return fmt.Errorf("%s has no log and no %s", f.dir, c.DBFileName)
	}
	if log.base != 0 {
		if err = CheckSnapshot(f.path(log.base, baseSuffix), c.Databases, out); err == nil {
			err = f.checkJournals(log.journals, repair, out)
		}
	}
	if exists(f.dumpPath) {
		err = errors.Join(err, CheckSnapshot(f.dumpPath, c.Databases, out))
	}
	return err
}

// CheckSnapshot reads one RDB file whole, and reports on it to out.
func CheckSnapshot(path string, databases int, out io.Writer) error {
	contents, err := readSnapshot(path, newStore(databases))
	if err != nil {
		return fmt.Errorf("%w. A snapshot cannot be repaired: restore it from a backup", err)
	}
	fmt.Fprintf(out, "%s: sound; RDB version %d, %d keys, %d libraries\n", path, contents.Version, contents.Keys, len(contents.Libraries))
	return nil
}

func (f folder) checkJournals(journals []link, repair bool, out io.Writer) error {
	for i, j := range journals {
		path, records := f.path(j.generation, journalSuffix), 0
		err := f.readJournal(j, func(r *wal.Reader) (err error) {
			for record := []byte(nil); ; records++ {
				if record, err = r.AppendNext(record[:0]); err != nil {
					return err
				}
			}
		})
		damage, damaged := errors.AsType[*wal.Damage](err)
		switch later := journals[i+1:]; {
		case err == nil:
			fmt.Fprintf(out, "%s: sound; %d records\n", path, records)
		case !damaged:
			return err
		case repair:
			return f.repair(j.generation, damage.Offset, later, out)
		case damage.Torn:
			fmt.Fprintf(out, "%s: sound; %d records, then a torn tail at offset %d, which start-up cuts off\n", path, records, damage.Offset)
		default:
			return fmt.Errorf("%w. --repair would keep the %d records before it, and drop %d bytes and %d later files",
				err, records, sizeOf(path)-damage.Offset, len(later))
		}
	}
	return nil
}

// repair ends the log at an offset in one journal. The writes after it cannot be
// kept, because they may depend on those that are lost.
func (f folder) repair(generation int, offset int64, later []link, out io.Writer) error {
	path := f.path(generation, journalSuffix)
	if exists(path) {
		original := f.asideName(path)
		if err := copyFile(path, original); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s: the original is kept as %s\n", path, original)
	}
	for _, j := range slices.Backward(later) {
		from := f.path(j.generation, journalSuffix)
		to := f.asideName(from)
		if err := os.Rename(from, to); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s: follows the damage; set aside as %s\n", from, to)
	}
	if err := errors.Join(syncDir(f.dir), syncDir(f.logDir)); err != nil {
		return err
	}
	if err := f.cutJournal(generation, offset); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s: cut at offset %d\n", path, offset)
	return nil
}

// asideName returns an unused name for an original. It is outside the log's folder,
// which goes when the log is turned off.
func (f folder) asideName(path string) string {
	first := filepath.Join(f.dir, filepath.Base(path)+damagedSuffix)
	name := first
	for n := 2; exists(name); n++ {
		name = fmt.Sprint(first, n)
	}
	return name
}

func copyFile(from, to string) error {
	return readFile(from, func(source io.Reader, _ int64) error {
		file, err := OpenFile(to, os.O_TRUNC)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, source)
		return errors.Join(err, file.Sync(), file.Close())
	})
}
