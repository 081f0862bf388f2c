// Package zsetcmd is the commands on sorted sets.
package zsetcmd

import (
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
var Family = engine.Family{Group: "sorted-set", Category: acl.SortedSet, Commands: []engine.Command{
	{Name: "zadd", Arity: -4, Flags: row.Grow | row.Fast, Keys: row.Writes, Member: -1, Run: zadd, Summary: "Adds members, or changes their scores."},
	{Name: "zincrby", Arity: 4, Flags: row.Grow | row.Fast, Keys: row.Updates, Member: 3, Run: zincrby, Summary: "Adds a number to a member's score."},
	{Name: "zrem", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Member: 2, Run: zrem, Summary: "Removes members."},
	{Name: "zcard", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Inspects, Run: zcard, Summary: "Counts the members."},
	{Name: "zscore", Arity: 3, Flags: row.Read | row.Fast, Keys: row.Reads, Member: 2, Run: zscore, Summary: "Gives a member's score."},
	{Name: "zmscore", Arity: -3, Flags: row.Read | row.Fast, Keys: row.Reads, Member: 2, Run: zmscore, Summary: "Gives the scores of several members."},
	{Name: "zrank", Arity: -3, Flags: row.Read | row.Fast, Keys: row.Reads, Member: 2, Run: rank(store.Head), Summary: "Gives a member's place, from the lowest score."},
	{Name: "zrevrank", Arity: -3, Flags: row.Read | row.Fast, Keys: row.Reads, Member: 2, Run: rank(store.Tail), Summary: "Gives a member's place, from the highest score."},
	{Name: "zrandmember", Arity: -2, Flags: row.Read, Keys: row.Reads, Run: zrandmember, Summary: "Gives members chosen at random."},
	{Name: "zscan", Arity: -3, Flags: row.Read, Keys: row.Reads, Run: zscan, Summary: "Walks the members, a few at a time."},

	{Name: "zrange", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: query{open: true}.reply, Summary: "Gives a range of members, by rank, score or name."},
	{Name: "zrevrange", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: query{start: store.Tail}.reply, Summary: "Gives a range of members by rank, highest first."},
	{Name: "zrangebyscore", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: query{by: byScore}.reply, Summary: "Gives the members between two scores."},
	{Name: "zrevrangebyscore", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: query{by: byScore, start: store.Tail}.reply, Summary: "Gives the members between two scores, highest first."},
	{Name: "zrangebylex", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: query{by: byName}.reply, Summary: "Gives the members between two names."},
	{Name: "zrevrangebylex", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: query{by: byName, start: store.Tail}.reply, Summary: "Gives the members between two names, last first."},
	{Name: "zrangestore", Arity: -5, Flags: row.Grow, Keys: row.Writes.And(engine.KeyAt(2, engine.Reads)), Run: zrangestore, Summary: "Stores a range of members."},
	{Name: "zcount", Arity: 4, Flags: row.Read | row.Fast, Keys: row.Reads, Run: byScore.count, Summary: "Counts the members between two scores."},
	{Name: "zlexcount", Arity: 4, Flags: row.Read | row.Fast, Keys: row.Reads, Run: byName.count, Summary: "Counts the members between two names."},
	{Name: "zremrangebyrank", Arity: 4, Flags: row.Shrink, Keys: row.Writes, Run: byRank.remove, Summary: "Removes the members between two ranks."},
	{Name: "zremrangebyscore", Arity: 4, Flags: row.Shrink, Keys: row.Writes, Run: byScore.remove, Summary: "Removes the members between two scores."},
	{Name: "zremrangebylex", Arity: 4, Flags: row.Shrink, Keys: row.Writes, Run: byName.remove, Summary: "Removes the members between two names."},

	{Name: "zpopmin", Arity: -2, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: pop(store.Head), Summary: "Takes the members with the lowest scores."},
	{Name: "zpopmax", Arity: -2, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: pop(store.Tail), Summary: "Takes the members with the highest scores."},
	{Name: "zmpop", Arity: -4, Flags: row.Shrink, Keys: engine.CountedKeys(1, engine.Updates), Run: popper.Multi, Summary: "Takes members from the first sorted set that has any."},
	{Name: "bzpopmin", Arity: -3, Flags: row.Shrink | engine.Blocking | row.Fast, Keys: waitKeys, Run: popper.Blocking(store.Head), Summary: "Takes the lowest member of the first sorted set that has one, waiting if none does."},
	{Name: "bzpopmax", Arity: -3, Flags: row.Shrink | engine.Blocking | row.Fast, Keys: waitKeys, Run: popper.Blocking(store.Tail), Summary: "Takes the highest member of the first sorted set that has one, waiting if none does."},
	{Name: "bzmpop", Arity: -5, Flags: row.Shrink | engine.Blocking, Keys: engine.CountedKeys(2, engine.Updates), Run: popper.BlockingMulti, Summary: "Is ZMPOP, waiting if every sorted set is empty."},

	{Name: "zunion", Arity: -3, Flags: row.Read, Keys: operandKeys, Run: union.reply, Summary: "Gives the members that are in any of the sets."},
	{Name: "zinter", Arity: -3, Flags: row.Read, Keys: operandKeys, Run: intersection.reply, Summary: "Gives the members that are in all of the sets."},
	{Name: "zdiff", Arity: -3, Flags: row.Read, Keys: operandKeys, Run: difference.reply, Summary: "Gives the members that are only in the first set."},
	{Name: "zunionstore", Arity: -4, Flags: row.Grow, Keys: storeKeys, Run: union.store, Summary: "Stores the members that are in any of the sets."},
	{Name: "zinterstore", Arity: -4, Flags: row.Grow, Keys: storeKeys, Run: intersection.store, Summary: "Stores the members that are in all of the sets."},
	{Name: "zdiffstore", Arity: -4, Flags: row.Grow, Keys: storeKeys, Run: difference.store, Summary: "Stores the members that are only in the first set."},
	{Name: "zintercard", Arity: -3, Flags: row.Read, Keys: operandKeys, Run: zintercard, Summary: "Counts the members that are in all of the sets."},
}}

var (
	waitKeys    = engine.KeyRange(1, -2, 1, engine.Updates)
	operandKeys = engine.CountedKeys(1, engine.Reads)
	storeKeys   = row.Writes.And(engine.CountedKeys(2, engine.Reads))
)

func zrem(c *engine.Call) error {
	zset, err := c.DB.ZSet(c.Args[1])
	if err != nil {
		return err
	}
	return collection.RemoveEach(c, pubsub.ZSet, c.Args[2:], zset.Remove)
}

func zcard(c *engine.Call) error {
	zset, err := c.DB.ZSet(c.Args[1])
	if err != nil {
		return err
	}
	return c.Int(zset.Len())
}

func zscore(c *engine.Call) error {
	zset, err := c.DB.ZSet(c.Args[1])
	if err == nil {
		replyScore(c.Reply, &zset, c.Args[2])
	}
	return err
}

func zmscore(c *engine.Call) error {
	zset, err := c.DB.ZSet(c.Args[1])
	if err != nil {
		return err
	}
	c.Reply.Array(len(c.Args) - 2)
	for _, member := range c.Args[2:] {
		replyScore(c.Reply, &zset, member)
	}
	return nil
}

func replyScore(reply resp.Writer, zset *store.ZSet, member []byte) {
	if score, exists := zset.Score(member); exists {
		reply.Double(score)
	} else {
		reply.Null()
	}
}

func rank(start store.End) engine.Handler {
	return func(c *engine.Call) error {
		withScore := len(c.Args) > 3
		if len(c.Args) > 4 {
			return c.WrongArity()
		}
		if withScore && !engine.Is(c.Args[3], "withscore") {
			return arg.ErrSyntax
		}
		zset, err := c.DB.ZSet(c.Args[1])
		if err != nil {
			return err
		}
		rank, score, exists := zset.Rank(c.Args[2])
		rank, _ = start.Span(rank, 1, zset.Len())
		switch {
		case !exists && withScore:
			c.Reply.NullArray()
		case !exists:
			c.Reply.Null()
		case withScore:
			c.Reply.Array(2)
			c.Reply.Int(int64(rank))
			c.Reply.Double(score)
		default:
			c.Reply.Int(int64(rank))
		}
		return nil
	}
}

func zrandmember(c *engine.Call) (err error) {
	var draw collection.Draw
	counted := len(c.Args) > 2
	if counted {
		if draw, err = collection.ParseDraw(c.Args[2:], "withscores"); err != nil {
			return err
		}
	}
	zset, err := c.DB.ZSet(c.Args[1])
	switch {
	case err != nil:
		return err
	case counted:
		return replyDraw(c, zset, draw)
	case !zset.Exists():
		return c.Null()
	}
	member, _ := zset.Random()
	c.Reply.Bulk(member)
	return nil
}

func replyDraw(c *engine.Call, zset store.ZSet, draw collection.Draw) error {
	all := zset.Walk(store.Tail, 0, zset.Len()) // as Redis gives a whole set
	return collection.Population[float64]{Len: zset.Len(), All: all, Random: zset.Random}.Reply(c, draw, resp.Writer.Double)
}

func zscan(c *engine.Call) error {
	var zset store.ZSet
	scan, err := collection.OpenScan(c, store.KindZSet, &zset.Ref)
	if err != nil {
		return err
	}
	scores := make([]byte, 0, 128)
	next := zset.Scan(scan.Cursor, scan.Count, func(member []byte, score float64) {
		start := len(scores)
		scores = resp.AppendFloat(scores, score)
		scan.AddPair(member, scores[start:])
	})
	return scan.Reply(c, next)
}
