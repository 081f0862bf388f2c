package persist

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/functions"
)

// Dataset is a snapshot that has been read and compiled beside the data in use.
type Dataset struct {
	rdb.Contents
	keys     *store.Store
	compiled functions.Batch
}

// LibraryError is for a snapshot with a library that does not load.
type LibraryError struct {
	Code []byte
	Err  error
}

func (e *LibraryError) Error() string {
	return fmt.Sprintf("the library that starts with %.40q: %v", e.Code, e.Err)
}

// Read reads an RDB file, as rdb.Load does. It is called off the engine. The caller
// must have the result adopted, or Close it.
func (m *Manager) Read(ctx context.Context, file io.Reader, size int64) (_ *Dataset, err error) {
	e, d := m.engine, &Dataset{keys: newStore(m.engine.Store.Databases())}
	e.Locked(func() { d.keys.Usage, d.keys.Now = e.Store.Usage, time.Now().UnixMilli() })
	if d.Contents, err = rdb.Load(file, size, d.keys); err != nil {
		return nil, err
	}
	for _, code := range d.Libraries {
		library, err := e.Loader.Load(ctx, code, functions.ReloadLimits)
		if err != nil {
			d.Close()
			return nil, &LibraryError{code, err}
		}
		d.compiled = append(d.compiled, library)
	}
	return d, nil
}

// Close frees a dataset that was not adopted.
func (d *Dataset) Close() { d.compiled.Close() }

// newStore returns a store to load into, which keeps expired keys.
func newStore(databases int) *store.Store {
	s := store.New(databases, store.Unobserved{})
	s.Expiry = store.ExpiryIgnore
	return s
}

func (m *Manager) adopt(d *Dataset) error {
	err := m.engine.Adopt(d.keys, d.compiled)
	if err != nil {
		d.Close()
	}
	return err
}
