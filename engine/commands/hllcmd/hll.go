// Package hllcmd is the commands on HyperLogLogs, which are strings that estimate
// how many distinct elements they were given.
package hllcmd

import (
	"sync"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/commands/hllcmd/internal/sketch"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "hyperloglog", Category: acl.HyperLogLog, Commands: []engine.Command{
	{Name: "pfadd", Arity: -2, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: pfadd, Summary: "Adds elements to be counted."},
	{Name: "pfcount", Arity: -2, Flags: row.Read, Keys: engine.KeyRange(1, -1, 1, engine.Reads), Run: pfcount, Summary: "Estimates the distinct elements in one or more keys."},
	{Name: "pfmerge", Arity: -2, Flags: row.Grow, Keys: row.Updates.And(engine.KeyRange(2, -1, 1, engine.Reads)), Run: pfmerge, Summary: "Adds the elements of other keys."},
	{Name: "pfdebug", Arity: 3, Flags: row.Grow | engine.Admin, Keys: engine.KeyAt(2, engine.Updates), Run: pfdebug, Summary: "Shows or changes how a key's registers are stored."},
	{Name: "pfselftest", Arity: 1, Flags: engine.Admin, Run: pfselftest, Summary: "Checks the accuracy of the estimates."},
}}

// open opens a key as a sketch, which is empty if the key does not exist. The
// sketch must not be changed.
func open(c *engine.Call, key []byte) (store.String, sketch.Sketch, error) {
	value, err := c.DB.String(key)
	if err != nil || !value.Exists() {
		return value, sketch.Empty, err
	}
	s, err := sketch.Open(value.Bytes())
	return value, s, err
}

func editHeader(value *store.String) sketch.Header { return value.Edit(0, sketch.HeaderSize) }

// rooms spares a handler from clearing kilobytes of its own.
var rooms = sync.Pool{New: func() any { return new(sketch.Room) }}

func pfadd(c *engine.Call) error {
	value, s, err := open(c, c.Args[1])
	if err != nil {
		return err
	}
	var changed bool
	if s.Dense() {
		changed = addDense(&value, c.Args[2:])
	} else if changed, err = addSparse(&value, s, c.Args[2:], c.Engine.Config.HLLSparseMaxBytes); err != nil {
		return err
	}
	if changed {
		editHeader(&value).MarkStale()
		c.Notify(pubsub.String, "pfadd", c.Args[1])
	}
	return c.Flag(changed)
}

func addDense(value *store.String, elements [][]byte) (changed bool) {
	for _, element := range elements {
		if vote := sketch.VoteOf(element); sketch.Sketch(value.Bytes()).Needs(vote) {
			vote.Write(value.Edit(vote.Place()))
			changed = true
		}
	}
	return changed
}

// addSparse works on a copy, because any element may find the sketch corrupt.
// Copying it takes far less time than searching it does.
func addSparse(value *store.String, s sketch.Sketch, elements [][]byte, maxSparse int) (changed bool, err error) {
	if err := s.CheckSize(); err != nil {
		return false, err
	}
	room := rooms.Get().(*sketch.Room)
	defer rooms.Put(room)
	s, changed = append(room[:0], s...), !value.Exists()
	for _, element := range elements {
		var raised bool
		if s, raised, err = s.Raise(sketch.VoteOf(element), maxSparse); err != nil {
			return false, err
		}
		changed = changed || raised
	}
	if changed {
		value.SetString(s)
	}
	return changed, nil
}

func pfcount(c *engine.Call) error {
	if len(c.Args) > 2 {
		return countUnion(c)
	}
	value, s, err := open(c, c.Args[1])
	if err != nil {
		return err
	}
	count, fresh := s.Header().Cached()
	if !fresh {
		if count, err = s.Count(); err != nil {
			return err
		}
		if c.MayWrite() {
			editHeader(&value).Cache(count)
			c.Propagate()
		}
	}
	return c.Int(int(count))
}

func countUnion(c *engine.Call) error {
	var union sketch.Registers
	if _, err := merge(c, &union); err != nil {
		return err
	}
	return c.Int(int(union.Count()))
}

// merge adds all of the command's keys to union, and reports whether any is dense.
func merge(c *engine.Call, union *sketch.Registers) (dense bool, err error) {
	for _, key := range c.Args[1:] {
		_, s, err := open(c, key)
		if err != nil {
			return false, err
		}
		if err := union.Merge(s); err != nil {
			return false, err
		}
		dense = dense || s.Dense()
	}
	return dense, nil
}

// onlyModest returns the sketches of the keys that exist, if all of them are modest.
func onlyModest(c *engine.Call) (sketches []sketch.Sketch) {
	for _, key := range c.Args[1:] {
		value, s, err := open(c, key)
		switch {
		case err != nil || value.Exists() && !s.Modest():
			return nil
		case value.Exists():
			sketches = append(sketches, s)
		}
	}
	return sketches
}

// mixedUnion returns the union of the keys, to take the place of target.
func mixedUnion(c *engine.Call, target sketch.Sketch) (sketch.Sketch, error) {
	var union sketch.Registers
	switch dense, err := merge(c, &union); {
	case err != nil:
		return nil, err
	case dense:
		return union.Dense(target.Header()), nil
	default:
		return union.Sparse(target, c.Engine.Config.HLLSparseMaxBytes), nil
	}
}

func pfmerge(c *engine.Call) error {
	value, s, err := open(c, c.Args[1])
	if err != nil {
		return err
	}
	if sources := onlyModest(c); len(sources) > 0 {
		room := rooms.Get().(*sketch.Room)
		defer rooms.Put(room)
		s = sketch.ModestUnion(room, s.Header(), sources)
	} else if s, err = mixedUnion(c, s); err != nil {
		return err
	}
	s.Header().MarkStale()
	value.SetString(s)
	c.Notify(pubsub.String, "pfadd", c.Args[1])
	return c.OK()
}
