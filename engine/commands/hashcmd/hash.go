// Package hashcmd is the commands on hashes.
package hashcmd

import (
	"strconv"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "hash", Category: acl.Hash, Commands: []engine.Command{
	{Name: "hset", Arity: -4, Flags: row.Grow | row.Fast, Keys: row.Writes, Member: 2, Run: hset, Summary: "Sets fields, and counts the new ones."},
	{Name: "hmset", Arity: -4, Flags: row.Grow | row.Fast, Keys: row.Writes, Member: 2, Run: hmset, Summary: "Sets fields."},
	{Name: "hsetnx", Arity: 4, Flags: row.Grow | row.Fast, Keys: row.Writes, Member: 2, Run: hsetnx, Summary: "Sets a field unless it exists."},
	{Name: "hincrby", Arity: 4, Flags: row.Grow | row.Fast, Keys: row.Updates, Member: 2, Run: hincrby, Summary: "Adds an integer to a field."},
	{Name: "hincrbyfloat", Arity: 4, Flags: row.Grow | row.Fast, Keys: row.Updates, Member: 2, Run: hincrbyfloat, Summary: "Adds a float to a field."},
	{Name: "hdel", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Member: 2, Run: hdel, Summary: "Removes fields."},
	{Name: "hget", Arity: 3, Flags: row.Read | row.Fast, Keys: row.Reads, Member: 2, Run: hget, Summary: "Gives a field's value."},
	{Name: "hmget", Arity: -3, Flags: row.Read | row.Fast, Keys: row.Reads, Member: 2, Run: hmget, Summary: "Gives the values of several fields."},
	{Name: "hexists", Arity: 3, Flags: row.Read | row.Fast, Keys: row.Inspects, Member: 2, Run: hexists, Summary: "Tells whether a field exists."},
	{Name: "hlen", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Inspects, Run: hlen, Summary: "Counts the fields."},
	{Name: "hstrlen", Arity: 3, Flags: row.Read | row.Fast, Keys: row.Inspects, Member: 2, Run: hstrlen, Summary: "Gives the length of a field's value."},
	{Name: "hgetall", Arity: 2, Flags: row.Read, Keys: row.Reads, Run: list(true, true), Summary: "Gives every field with its value."},
	{Name: "hkeys", Arity: 2, Flags: row.Read, Keys: row.Reads, Run: list(true, false), Summary: "Gives every field."},
	{Name: "hvals", Arity: 2, Flags: row.Read, Keys: row.Reads, Run: list(false, true), Summary: "Gives every value."},
	{Name: "hrandfield", Arity: -2, Flags: row.Read, Keys: row.Reads, Run: hrandfield, Summary: "Gives fields chosen at random."},
	{Name: "hscan", Arity: -3, Flags: row.Read, Keys: row.Reads, Run: hscan, Summary: "Walks the fields, a few at a time."},
	{Name: "hsetex", Arity: -6, Flags: row.Grow | engine.ReplayOnly, Keys: row.Writes, Run: hsetex, Summary: "Is how Redis 8 passes on HINCRBYFLOAT."},
}}

func hset(c *engine.Call) error {
	added, err := setFields(c)
	if err != nil {
		return err
	}
	return c.Int(added)
}

func hmset(c *engine.Call) error {
	if _, err := setFields(c); err != nil {
		return err
	}
	return c.OK()
}

// hsetex takes only the form that leaves expiry alone: HSETEX key KEEPTTL FIELDS n field value...
func hsetex(c *engine.Call) error {
	const firstField = 5
	if !engine.Is(c.Args[2], "keepttl") || !engine.Is(c.Args[3], "fields") {
		return resp.Error("ERR Tenon has no hash fields that expire")
	}
	c.Args = append([][]byte{[]byte("HSET"), c.Args[1]}, c.Args[firstField:]...)
	return hset(c)
}

func setFields(c *engine.Call) (added int, err error) {
	if len(c.Args)%2 != 0 {
		return 0, c.WrongArity()
	}
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return 0, err
	}
	added = hash.Set(c.Args[2:]...)
	c.Notify(pubsub.Hash, "hset", c.Args[1])
	return added, nil
}

func hsetnx(c *engine.Call) error {
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	_, exists := hash.Get(c.Args[2])
	if !exists {
		hash.Set(c.Args[2:]...)
		c.Notify(pubsub.Hash, "hset", c.Args[1])
	}
	return c.Flag(!exists)
}

func hincrby(c *engine.Call) error {
	increment, err := arg.Int(c.Args[3])
	if err != nil {
		return err
	}
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	text, exists := hash.Get(c.Args[2])
	n, ok := resp.ParseInt(text)
	if exists && !ok {
		return resp.Error("ERR hash value is not an integer")
	}
	if n, err = arg.AddInts(n, int64(increment)); err != nil {
		return err
	}
	var digits [20]byte
	hash.Set(c.Args[2], strconv.AppendInt(digits[:0], n, 10))
	c.Notify(pubsub.Hash, "hincrby", c.Args[1])
	return c.Int(int(n))
}

func hincrbyfloat(c *engine.Call) error {
	var value, increment arg.LongDouble
	if !increment.Parse(c.Args[3]) {
		return arg.ErrNotFloat
	}
	if increment.IsInf() {
		return resp.Error("ERR value is NaN or Infinity")
	}
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	if text, exists := hash.Get(c.Args[2]); exists && !value.Parse(text) {
		return resp.Error("ERR hash value is not a float")
	}
	sum, err := value.AppendSum(c.Scratch(), &increment)
	if err != nil {
		return err
	}
	hash.Set(c.Args[2], sum)
	c.Notify(pubsub.Hash, "hincrbyfloat", c.Args[1])
	c.Substitute("HSET").Args(c.Args[1:3]).Arg(sum)
	c.Reply.Bulk(sum)
	return nil
}

func hdel(c *engine.Call) error {
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	return collection.RemoveEach(c, pubsub.Hash, c.Args[2:], hash.Remove)
}

func hget(c *engine.Call) error {
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	return c.BulkOrNull(hash.Get(c.Args[2]))
}

func hmget(c *engine.Call) error {
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	c.Reply.Array(len(c.Args) - 2)
	for _, field := range c.Args[2:] {
		if value, exists := hash.Get(field); exists {
			c.Reply.Bulk(value)
		} else {
			c.Reply.Null()
		}
	}
	return nil
}

func hexists(c *engine.Call) error {
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	_, exists := hash.Get(c.Args[2])
	return c.Flag(exists)
}

func hlen(c *engine.Call) error {
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	return c.Int(hash.Len())
}

func hstrlen(c *engine.Call) error {
	hash, err := c.DB.Hash(c.Args[1])
	if err != nil {
		return err
	}
	value, _ := hash.Get(c.Args[2])
	return c.Int(len(value))
}

// list returns the handler that gives all the fields, all the values, or both.
func list(fields, values bool) engine.Handler {
	return func(c *engine.Call) error {
		hash, err := c.DB.Hash(c.Args[1])
		if err != nil {
			return err
		}
		replyAll(c.Reply, &hash, fields, values)
		return nil
	}
}

func replyAll(reply resp.Writer, hash *store.Hash, fields, values bool) {
	if fields && values {
		reply.Map(hash.Len())
	} else {
		reply.Array(hash.Len())
	}
	for field, value := range hash.All() {
		if fields {
			reply.Bulk(field)
		}
		if values {
			reply.Bulk(value)
		}
	}
}

func hrandfield(c *engine.Call) (err error) {
	var draw collection.Draw
	counted := len(c.Args) > 2
	if counted {
		if draw, err = collection.ParseDraw(c.Args[2:], "withvalues"); err != nil {
			return err
		}
	}
	hash, err := c.DB.Hash(c.Args[1])
	switch {
	case err != nil:
		return err
	case counted:
		return collection.Population[[]byte]{Len: hash.Len(), All: hash.All(), Random: hash.Random}.Reply(c, draw, resp.Writer.Bulk)
	case !hash.Exists():
		return c.Null()
	}
	field, _ := hash.Random()
	c.Reply.Bulk(field)
	return nil
}

func hscan(c *engine.Call) error {
	var hash store.Hash
	scan, err := collection.OpenScan(c, store.KindHash, &hash.Ref)
	if err != nil {
		return err
	}
	return scan.Reply(c, hash.Scan(scan.Cursor, scan.Count, scan.AddPair))
}
