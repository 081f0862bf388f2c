package keycmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/glob"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

func keys(c *engine.Call) error {
	pattern, err := glob.Compile(c.Args[1])
	if err != nil {
		return err
	}
	var found [][]byte
	for key := range c.DB.Keys() {
		if pattern.Match(key) {
			found = append(found, key)
		}
	}
	return collection.Reply(c, found)
}

func scan(c *engine.Call) error {
	scan, err := collection.ParseCursor(c.Args[1])
	if err != nil {
		return err
	}
	if err := scan.ParseOptions(c, c.Args[2:]); err != nil {
		return err
	}
	return scan.Reply(c, c.DB.Scan(scan.Cursor, scan.Count, func(key []byte, kind store.Kind) {
		if scan.Type == nil || engine.Is(scan.Type, kind.String()) {
			scan.Add(key)
		}
	}))
}

func randomkey(c *engine.Call) error { return c.BulkOrNull(c.DB.RandomKey()) }

func dbsize(c *engine.Call) error { return c.Int(c.DB.Len()) }

func flushdb(c *engine.Call) error {
	if !arg.FlushMode(c.Args[1:]) {
		return arg.ErrSyntax
	}
	c.DB.Flush()
	c.Propagate()
	return c.OK()
}

func flushall(c *engine.Call) error {
	if !arg.FlushMode(c.Args[1:]) {
		return arg.ErrSyntax
	}
	for i := range c.Engine.Store.Databases() {
		c.Engine.Store.DB(i).Flush()
	}
	c.Propagate()
	return c.OK()
}

func swapdb(c *engine.Call) error {
	for i, ordinal := range []string{"first", "second"} {
		if _, err := arg.IntBetween(c.Args[1+i], math.MinInt32, math.MaxInt32); err != nil {
			return resp.Errorf("ERR invalid %s DB index", ordinal)
		}
	}
	var dbs [2]*store.DB
	for i := range dbs {
		var err error
		if dbs[i], err = arg.DB(c, c.Args[1+i]); err != nil {
			return err
		}
	}
	if dbs[0] != dbs[1] {
		dbs[0].Swap(dbs[1])
	}
	return c.OK()
}
