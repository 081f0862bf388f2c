package persist

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tenon-server/tenon/engine/wal"
)

// chain is the files of the log that make up the state.
type chain struct {
	base     int   // 0 if there is no log
	journals []int // from base on, in order
	newest   int   // the highest generation of any file
}

func (f folder) findChain() (c chain, err error) {
	bases, err := f.generations(baseSuffix)
	if err != nil {
		return c, err
	}
	journals, err := f.generations(journalSuffix)
	if err != nil {
		return c, err
	}
	if len(bases) > 0 {
		c.base = bases[len(bases)-1]
	}
	c.newest = slices.Max(append(journals, c.base))

	for _, generation := range journals {
		if generation < c.base {
			continue
		}
		path, continues := f.path(generation, journalSuffix), true
		if generation > c.base {
			if continues, err = continuesAnother(path); err != nil {
				return c, err
			}
		}
		if !continues && exists(f.path(generation, baseSuffix+tempSuffix)) {
			break // its base was never finished, so it never counted
		}
		if !continues || c.base == 0 || generation != c.base+len(c.journals) {
			return c, fmt.Errorf("%s follows files that are missing from its folder: restore them from a backup", path)
		}
		c.journals = append(c.journals, generation)
	}
	return c, nil
}

func continuesAnother(path string) (continues bool, err error) {
	err = readJournal(path, func(r *wal.Reader) error {
		continues = r.Continues
		return nil
	})
	if damage, ok := errors.AsType[*wal.Damage](err); ok {
		return !damage.Torn, nil // the damage is reported when its turn comes
	}
	return continues, err
}

// readJournal opens a journal for read, and names it in any error.
func readJournal(path string, read func(*wal.Reader) error) error {
	return readFile(path, func(file io.Reader, size int64) error {
		r, err := wal.NewReader(file, size)
		if err != nil {
			return err
		}
		return read(r)
	})
}

func readFile(path string, read func(file io.Reader, size int64) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = read(file, info.Size())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// cutJournal ends a journal at an offset, durably. It keeps its header.
func cutJournal(path string, offset int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = file.Truncate(offset)
	if err == nil && offset == 0 {
		_, err = file.Write(wal.AppendHeader(nil, true))
	}
	return errors.Join(err, file.Sync(), file.Close())
}
