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
	base     int    // 0 if there is no log
	journals []link // from base on, in order
	newest   int    // the highest generation of any file
}

// link is one journal of a chain.
type link struct {
	generation int
	// size is what the next journal says of this one, or 0 for the last. After a power
	// cut a journal may have lost its end, though the next was kept.
	size int64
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
		c.journals = []link{{generation: c.base}}
	}
	c.newest = slices.Max(append(journals, c.base))

	for _, generation := range journals {
		if generation <= c.base {
			continue
		}
		follows, err := f.follows(generation)
		switch {
		case err != nil:
			return c, err
		case follows == 0 && exists(f.path(generation, baseSuffix+tempSuffix)):
			return c, nil // its base was never finished, so it never counted
		case follows == 0 || c.base == 0 || generation != c.base+len(c.journals):
			return c, fmt.Errorf("%s follows files that are missing from its folder: restore them from a backup", f.path(generation, journalSuffix))
		}
		c.journals[len(c.journals)-1].size = follows
		c.journals = append(c.journals, link{generation: generation})
	}
	return c, nil
}

// follows returns the size of the journal that this generation's continues, or 0.
func (f folder) follows(generation int) (size int64, err error) {
	err = f.readJournal(link{generation: generation}, func(r *wal.Reader) error {
		size = r.Follows
		return io.EOF
	})
	if damage, ok := errors.AsType[*wal.Damage](err); ok {
		if damage.Torn {
			return 0, nil
		}
		return 1, nil // the damage is reported when its turn comes
	}
	return size, err
}

// readJournal has read go through a journal, until it returns io.EOF. Any other error
// names the file. A *wal.Damage is Torn only in the last journal.
func (f folder) readJournal(j link, read func(*wal.Reader) error) error {
	path := f.path(j.generation, journalSuffix)
	if !exists(path) {
		return fmt.Errorf("%s: %w", path, &wal.Damage{Cause: "the file is missing"})
	}
	return readFile(path, func(file io.Reader, size int64) error {
		r, err := wal.NewReader(file, size)
		if err == nil {
			err = read(r)
		}
		if damage, ok := errors.AsType[*wal.Damage](err); ok && j.size > 0 {
			damage.Torn = false
		}
		switch {
		case !errors.Is(err, io.EOF):
			return err
		case size < j.size:
			return &wal.Damage{Offset: size, Cause: "the file ends, though the next one says that it went on"}
		}
		return nil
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
func (f folder) cutJournal(generation int, offset int64) error {
	file, err := os.OpenFile(f.path(generation, journalSuffix), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	err = file.Truncate(offset)
	if err == nil && offset == 0 {
		_, err = file.Write(wal.AppendHeader(nil, sizeOf(f.path(generation-1, journalSuffix))))
	}
	return errors.Join(err, file.Sync(), file.Close())
}
