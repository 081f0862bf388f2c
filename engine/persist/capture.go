package persist

import (
	"iter"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/store"
)

// capture turns a snapshot of the server into the bytes of an RDB file, a step at
// a time. Its methods are called under the engine's lock.
//
// The walk is a coroutine, so that it can stop in the middle of a huge value. A key
// that must be saved meanwhile, because a command is about to change it, goes to
// a side buffer, which joins the file between two keys.
type capture struct {
	snapshot   *store.Snapshot
	main, side section
	ready      [][]byte // in the file's order
	spare      [][]byte

	resume    func() (struct{}, bool)
	yield     func(struct{}) bool
	deadline  time.Time
	finishing bool // a command is waiting for the current key
	abandoned bool // the walk goes on to its end, and saves nothing
}

// section is a run of keys, each after its database's number if that differs from the last.
type section struct {
	rdb.Encoder
	db int
}

const noDB = -1

func (s *section) add(db int, key *store.Ref) {
	if db != s.db {
		s.db = db
		s.SelectDB(db)
	}
	s.Key(key)
}

// newCapture begins a snapshot. No command may be running.
func newCapture(e *engine.Engine, aux ...rdb.Aux) *capture {
	c := &capture{main: section{db: noDB}, side: section{db: noDB}}
	c.main.Header(append([]rdb.Aux{{Name: auxWriter, Value: e.Version}}, aux...)...)
	for i := range e.Store.Databases() {
		if db := e.Store.DB(i); db.Len() > 0 {
			c.side.SelectDB(i)
			c.side.SizeHint(db.Len(), db.Expiring())
		}
	}
	libraries := e.Libraries.All() // a library's code never changes
	c.snapshot = e.Store.Snapshot(c)
	c.resume, _ = iter.Pull(func(yield func(struct{}) bool) { // it is always run to its end
		c.yield = yield
		c.main.Spill = func() {
			c.seal()
			c.pause()
		}
		for _, library := range libraries {
			c.main.Library(library.Code, library.Portable)
		}
		c.walk()
	})
	return c
}

func (c *capture) walk() {
	for {
		db, key, ok := c.snapshot.Next(c.pauseBetweenKeys)
		c.joinSide()
		if !ok {
			c.seal()
			return
		}
		if !c.abandoned {
			c.main.add(db, &key)
		}
		if c.finishing {
			c.yield(struct{}{})
		}
	}
}

func (c *capture) pause() {
	if !c.finishing && time.Now().After(c.deadline) {
		c.yield(struct{}{})
	}
}

func (c *capture) pauseBetweenKeys() {
	c.joinSide()
	c.pause()
}

// seal makes what the walk has written ready.
func (c *capture) seal() {
	c.ready, c.main.Bytes = append(c.ready, c.main.Bytes), nil
	if last := len(c.spare) - 1; last >= 0 {
		c.main.Bytes, c.spare = c.spare[last][:0], c.spare[:last]
	}
}

func (c *capture) joinSide() {
	const worthCopying = 64 << 10 // garbage would bring on collections, which delay commands
	switch size := len(c.side.Bytes); {
	case size == 0:
		return
	case size <= worthCopying:
		c.main.Bytes, c.side.Bytes = append(c.main.Bytes, c.side.Bytes...), c.side.Bytes[:0]
	default:
		c.seal()
		c.ready, c.side.Bytes = append(c.ready, c.side.Bytes), nil
	}
	c.main.db, c.side.db = c.side.db, noDB
}

// SaveNow implements store.Saver.
func (c *capture) SaveNow(db int, key *store.Ref) {
	if !c.abandoned {
		c.side.add(db, key)
	}
}

// FinishKey implements store.Saver.
func (c *capture) FinishKey() {
	c.finishing = true
	c.resume()
	c.finishing = false
}

// step goes on for about d. It returns the next bytes of the file, and whether
// there are more to come. written is the last step's result, for reuse.
func (c *capture) step(d time.Duration, written [][]byte) (chunks [][]byte, more bool) {
	const mostSpares = 64
	c.spare = append(c.spare, written[:min(len(written), mostSpares-len(c.spare))]...)
	c.deadline = time.Now().Add(d)
	_, more = c.resume()
	chunks, c.ready = c.ready, nil
	return chunks, more
}
