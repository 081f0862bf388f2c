package streamcmd

import (
	"math"
	"strconv"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

type pendingEntry struct {
	store.Delivery
	id stream.ID
}

// listPending appends up to count pending entries that were last delivered by the
// given time. A nil owner stands for any.
func listPending(found []pendingEntry, g *store.Group, ids stream.Range, owner *store.Consumer, count int, by int64) []pendingEntry {
	if count <= 0 {
		return found
	}
	for id, delivery := range g.Pending(ids, owner) {
		if delivery.Time <= by {
			if found = append(found, pendingEntry{delivery, id}); len(found) == count {
				break
			}
		}
	}
	return found
}

// idleBy returns the latest time of delivery of an entry that has been idle for minIdle.
func idleBy(c *engine.Call, minIdle int) int64 {
	if minIdle <= 0 {
		return math.MaxInt64 // even if the clock was set back
	}
	return c.Now() - int64(minIdle)
}

// oneMore adds to a count that a client can have set to any number.
func oneMore(count int64) int64 { return min(count, math.MaxInt64-1) + 1 }

func xpending(c *engine.Call) (err error) {
	args, minIdle := c.Args[3:], 0
	if len(args) == 0 {
		return summarizePending(c)
	}
	if len(args) < 3 || len(args) > 6 {
		return arg.ErrSyntax
	}
	if engine.Is(args[0], "idle") {
		if minIdle, err = arg.Int(args[1]); err != nil {
			return err
		}
		if args = args[2:]; len(args) < 3 {
			return arg.ErrSyntax
		}
	}
	count, err := arg.Int(args[2])
	if err != nil {
		return err
	}
	ids, err := parseRange(args[0], args[1])
	if err != nil {
		return err
	}
	_, g, err := openGroup(c)
	if err != nil {
		return err
	}
	var owner *store.Consumer
	if len(args) > 3 {
		if owner = g.Consumer(args[3]); owner == nil {
			count = 0
		}
	}
	found := listPending(make([]pendingEntry, 0, usualIDs), g, ids, owner, count, idleBy(c, minIdle))
	c.Reply.Array(len(found))
	for _, p := range found {
		c.Reply.Array(4)
		replyID(c, p.id)
		c.Reply.BulkString(p.Owner.Name())
		c.Reply.Int(max(0, c.Now()-p.Time))
		c.Reply.Int(p.Count)
	}
	return nil
}

func summarizePending(c *engine.Call) error {
	_, g, err := openGroup(c)
	if err != nil {
		return err
	}
	c.Reply.Array(4)
	c.Reply.Int(int64(g.PendingCount()))
	if g.PendingCount() == 0 {
		c.Reply.Null()
		c.Reply.Null()
		c.Reply.NullArray()
		return nil
	}
	for first := range g.Pending(stream.All, nil) {
		replyID(c, first)
		break
	}
	replyID(c, g.LastPending())
	owners := make([]*store.Consumer, 0, usualIDs)
	for consumer := range g.Consumers() {
		if consumer.PendingCount() > 0 {
			owners = append(owners, consumer)
		}
	}
	c.Reply.Array(len(owners))
	for _, owner := range owners {
		c.Reply.Array(2)
		c.Reply.BulkString(owner.Name())
		c.Reply.Bulk(strconv.AppendInt(c.Scratch(), int64(owner.PendingCount()), 10))
	}
	return nil
}
