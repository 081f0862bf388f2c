package zsetcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

// popNames are the keyspace events, and the commands' names, for each end.
var popNames = [...]string{store.Head: "zpopmin", store.Tail: "zpopmax"}

var popper = &collection.Popper{
	Kind: store.KindZSet,
	Ends: [...]string{store.Head: "min", store.Tail: "max"},
	One: func(c *engine.Call, key store.Ref, end store.End) {
		c.Reply.Array(3)
		c.Reply.Bulk(key.Key())
		take(c, &store.ZSet{Ref: key}, end, 1, flatScores)
		c.Substitute(popNames[end]).Arg(key.Key())
	},
	Many: func(c *engine.Call, key store.Ref, end store.End, count int) {
		zset := store.ZSet{Ref: key}
		count = min(count, zset.Len())
		c.Reply.Array(2)
		c.Reply.Bulk(key.Key())
		c.Reply.Array(count)
		take(c, &zset, end, count, pairedScores)
		c.Substitute(popNames[end]).Arg(key.Key()).Int(int64(count))
	},
}

func pop(end store.End) engine.Handler {
	return func(c *engine.Call) (err error) {
		count, layout := 1, flatScores
		if len(c.Args) > 3 {
			return arg.ErrSyntax
		}
		if len(c.Args) == 3 {
			if count, err = arg.IntOr(c.Args[2], 0, arg.ErrNotPositive); err != nil {
				return err
			}
			layout = scoredShape(c)
		}
		zset, err := c.DB.ZSet(c.Args[1])
		if err != nil {
			return err
		}
		count = min(count, zset.Len())
		layout.begin(c.Reply, count)
		if count > 0 {
			take(c, &zset, end, count, layout)
		}
		return nil
	}
}

// take removes n members from an end, and writes them to an array that has begun.
func take(c *engine.Call, zset *store.ZSet, end store.End, n int, layout shape) {
	for member, score := range zset.Walk(end, 0, n) {
		layout.write(c.Reply, member, score)
	}
	zset.RemoveRange(end.Span(0, n, zset.Len()))
	c.Notify(pubsub.ZSet, popNames[end], zset.Key())
}
