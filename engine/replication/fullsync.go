package replication

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/tenon-server/tenon/engine/persist"
	"github.com/tenon-server/tenon/engine/rdb"
)

// fullSync replaces the data with the primary's snapshot, which is of the state at. The
// old data is served, and stays whole, until the new has all come and compiled.
func (l *link) fullSync(c *connection, at position) error {
	m, began := l.manager, time.Now()
	if err := l.locked(func() error {
		l.state = syncing
		m.engine.SetReceiving(true)
		return nil
	}); err != nil {
		return err
	}
	defer m.engine.Locked(func() { m.engine.SetReceiving(false) })

	data, err := l.receive(c)
	if err != nil {
		return fmt.Errorf("the full sync failed: %w", err)
	}
	replaced := make(chan error, 1)
	if err := l.locked(func() error {
		m.dropReplicas() // their history is about to end, and their snapshots are in the way
		m.persistence.WhenIdle(func() { replaced <- l.replace(data, at) })
		return nil
	}); err != nil {
		data.Close()
		return err
	}
	select {
	case err = <-replaced:
	case <-l.ctx.Done():
		return l.ctx.Err()
	}
	if err == nil {
		m.engine.Logger.Info("finished a full sync", "keys", data.Keys, "libraries", len(data.Libraries),
			"took", time.Since(began).Round(time.Millisecond))
	}
	return err
}

func (l *link) receive(c *connection) (*persist.Dataset, error) {
	size, mark, err := c.snapshotHeader()
	if err != nil {
		return nil, err
	}
	data, err := l.manager.persistence.Read(c.ctx, c.reader, size)
	if _, library := errors.AsType[*persist.LibraryError](err); library && c.ctx.Err() == nil || errors.Is(err, rdb.ErrUnsupported) {
		return nil, fatal{err}
	} else if err != nil {
		return nil, err
	}
	if err := c.expect(mark); err != nil {
		data.Close()
		return nil, err
	}
	return data, nil
}

func (l *link) replace(data *persist.Dataset, at position) error {
	m := l.manager
	db, _ := strconv.Atoi(data.Aux[auxDB]) // without it, the stream starts with a SELECT
	switch {
	case l.ctx.Err() != nil:
		data.Close()
		return l.ctx.Err()
	case db < 0 || db >= m.engine.Store.Databases():
		data.Close()
		return fatal{fmt.Errorf("the primary is using database %d, which is beyond the setting 'databases'", db)}
	}
	if err := m.persistence.Replace(data); err != nil {
		return fatal{err}
	}
	m.history = newHistory(at.id, at.offset, true)
	m.history.db = db
	return nil
}
