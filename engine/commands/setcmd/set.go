// Package setcmd is the commands on sets.
package setcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "set", Category: acl.Set, Commands: []engine.Command{
	{Name: "sadd", Arity: -3, Flags: row.Grow | row.Fast, Keys: row.Writes, Member: 2, Run: sadd, Summary: "Adds members."},
	{Name: "srem", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Member: 2, Run: srem, Summary: "Removes members."},
	{Name: "smove", Arity: 4, Flags: row.Shrink | row.Fast, Keys: row.Updates.And(engine.KeyAt(2, engine.Writes)), Member: 3, Run: smove, Summary: "Moves a member to another set."},
	{Name: "spop", Arity: -2, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: spop, Summary: "Takes members chosen at random."},
	{Name: "scard", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Inspects, Run: scard, Summary: "Counts the members."},
	{Name: "sismember", Arity: 3, Flags: row.Read | row.Fast, Keys: row.Inspects, Member: 2, Run: sismember, Summary: "Tells whether a value is a member."},
	{Name: "smismember", Arity: -3, Flags: row.Read | row.Fast, Keys: row.Reads, Member: 2, Run: smismember, Summary: "Tells which of several values are members."},
	{Name: "smembers", Arity: 2, Flags: row.Read, Keys: row.Reads, Run: smembers, Summary: "Gives every member."},
	{Name: "srandmember", Arity: -2, Flags: row.Read, Keys: row.Reads, Run: srandmember, Summary: "Gives members chosen at random."},
	{Name: "sscan", Arity: -3, Flags: row.Read, Keys: row.Reads, Run: sscan, Summary: "Walks the members, a few at a time."},

	{Name: "sunion", Arity: -2, Flags: row.Read, Keys: operandKeys, Run: replyWith(union), Summary: "Gives the members that are in any of the sets."},
	{Name: "sinter", Arity: -2, Flags: row.Read, Keys: operandKeys, Run: replyWith(intersection), Summary: "Gives the members that are in all of the sets."},
	{Name: "sdiff", Arity: -2, Flags: row.Read, Keys: operandKeys, Run: replyWith(difference), Summary: "Gives the members that are only in the first set."},
	{Name: "sunionstore", Arity: -3, Flags: row.Grow, Keys: storeKeys, Run: storeResultOf(union), Summary: "Stores the members that are in any of the sets."},
	{Name: "sinterstore", Arity: -3, Flags: row.Grow, Keys: storeKeys, Run: storeResultOf(intersection), Summary: "Stores the members that are in all of the sets."},
	{Name: "sdiffstore", Arity: -3, Flags: row.Grow, Keys: storeKeys, Run: storeResultOf(difference), Summary: "Stores the members that are only in the first set."},
	{Name: "sintercard", Arity: -3, Flags: row.Read, Keys: engine.CountedKeys(1, engine.Reads), Run: sintercard, Summary: "Counts the members that are in all of the sets."},
}}

var (
	operandKeys = engine.KeyRange(1, -1, 1, engine.Reads)
	storeKeys   = row.Writes.And(engine.KeyRange(2, -1, 1, engine.Reads))
)

func sadd(c *engine.Call) error {
	set, err := c.DB.Set(c.Args[1])
	if err != nil {
		return err
	}
	added := set.Add(c.Args[2:]...)
	if added > 0 {
		c.Notify(pubsub.Set, "sadd", c.Args[1])
	}
	return c.Int(added)
}

func srem(c *engine.Call) error {
	set, err := c.DB.Set(c.Args[1])
	if err != nil {
		return err
	}
	return collection.RemoveEach(c, pubsub.Set, c.Args[2:], set.Remove)
}

func smove(c *engine.Call) error {
	source, sourceErr := c.DB.Set(c.Args[1])
	target, targetErr := c.DB.Set(c.Args[2])
	switch member := c.Args[3]; {
	case !source.Exists():
		return c.Int(0)
	case sourceErr != nil || targetErr != nil:
		return store.ErrWrongType
	case string(c.Args[1]) == string(c.Args[2]):
		return c.Flag(source.Has(member))
	case !source.Remove(member):
		return c.Int(0)
	}
	c.Notify(pubsub.Set, "srem", c.Args[1])
	c.Engine.Store.Settle() // an emptied source is deleted before the target changes
	if target.Add(c.Args[3]) > 0 {
		c.Notify(pubsub.Set, "sadd", c.Args[2])
	}
	return c.Int(1)
}

func spop(c *engine.Call) (err error) {
	count, counted := 1, len(c.Args) > 2
	if len(c.Args) > 3 {
		return arg.ErrSyntax
	}
	if counted {
		if count, err = arg.IntOr(c.Args[2], 0, arg.ErrNotPositive); err != nil {
			return err
		}
	}
	set, err := c.DB.Set(c.Args[1])
	if err != nil {
		return err
	}
	if count = min(count, set.Len()); counted {
		c.Reply.Set(count)
	} else if count == 0 {
		c.Reply.Null()
	}
	switch count {
	case 0:
		return nil
	case set.Len():
		for member := range set.All() {
			c.Reply.Bulk(member)
		}
		set.Clear()
		c.Substitute("DEL").Arg(c.Args[1])
	default:
		popRandom(c, &set, count)
	}
	c.Notify(pubsub.Set, "spop", c.Args[1])
	return nil
}

func popRandom(c *engine.Call, set *store.Set, count int) {
	var record *engine.RecordBuilder
	for i := range count {
		if i%collection.RecordBatch == 0 {
			record = c.Substitute("SREM").Arg(c.Args[1])
		}
		member := set.Random()
		c.Reply.Bulk(member)
		record.Arg(member)
		set.Remove(member)
	}
}

func scard(c *engine.Call) error {
	set, err := c.DB.Set(c.Args[1])
	if err != nil {
		return err
	}
	return c.Int(set.Len())
}

func sismember(c *engine.Call) error {
	set, err := c.DB.Set(c.Args[1])
	if err != nil {
		return err
	}
	return c.Flag(set.Has(c.Args[2]))
}

func smismember(c *engine.Call) error {
	set, err := c.DB.Set(c.Args[1])
	if err != nil {
		return err
	}
	c.Reply.Array(len(c.Args) - 2)
	for _, member := range c.Args[2:] {
		_ = c.Flag(set.Has(member))
	}
	return nil
}

func smembers(c *engine.Call) error {
	set, err := c.DB.Set(c.Args[1])
	if err != nil {
		return err
	}
	c.Reply.Set(set.Len())
	for member := range set.All() {
		c.Reply.Bulk(member)
	}
	return nil
}

func srandmember(c *engine.Call) (err error) {
	var draw collection.Draw
	counted := len(c.Args) > 2
	if len(c.Args) > 3 {
		return arg.ErrSyntax
	}
	if counted {
		if draw, err = collection.ParseDraw(c.Args[2:], ""); err != nil {
			return err
		}
	}
	set, err := c.DB.Set(c.Args[1])
	switch {
	case err != nil:
		return err
	case counted:
		return replyDraw(c, set, draw)
	case !set.Exists():
		return c.Null()
	}
	c.Reply.Bulk(set.Random())
	return nil
}

func replyDraw(c *engine.Call, set store.Set, draw collection.Draw) error {
	type none struct{}
	return collection.Population[none]{
		Len: set.Len(),
		All: func(yield func([]byte, none) bool) {
			set.All()(func(member []byte) bool { return yield(member, none{}) })
		},
		Random: func() ([]byte, none) { return set.Random(), none{} },
	}.Reply(c, draw, nil)
}

func sscan(c *engine.Call) error {
	var set store.Set
	scan, err := collection.OpenScan(c, store.KindSet, &set.Ref)
	if err != nil {
		return err
	}
	return scan.Reply(c, set.Scan(scan.Cursor, scan.Count, func(member []byte) { scan.Add(member) }))
}
