package listcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

var popper = &collection.Popper{
	Kind: store.KindList,
	Ends: [...]string{store.Head: "left", store.Tail: "right"},
	One: func(c *engine.Call, key store.Ref, end store.End) {
		c.Reply.Array(2)
		c.Reply.Bulk(key.Key())
		popOne(c, &store.List{Ref: key}, end)
		c.Substitute(popNames[end]).Arg(key.Key())
	},
	Many: func(c *engine.Call, key store.Ref, end store.End, count int) {
		c.Reply.Array(2)
		c.Reply.Bulk(key.Key())
		popMany(c, &store.List{Ref: key}, end, count)
		c.Substitute(popNames[end]).Arg(key.Key()).Int(int64(count))
	},
}

func pop(end store.End) engine.Handler {
	return func(c *engine.Call) (err error) {
		count, counted := 0, len(c.Args) > 2
		if len(c.Args) > 3 {
			return c.WrongArity()
		}
		if counted {
			if count, err = arg.IntOr(c.Args[2], 0, arg.ErrNotPositive); err != nil {
				return err
			}
		}
		list, err := c.DB.List(c.Args[1])
		switch {
		case err != nil:
			return err
		case !list.Exists() && counted:
			c.Reply.NullArray()
		case !list.Exists():
			c.Reply.Null()
		case counted:
			popMany(c, &list, end, count)
		default:
			popOne(c, &list, end)
		}
		return nil
	}
}

func popOne(c *engine.Call, list *store.List, end store.End) {
	c.Reply.Bulk(list.Peek(end))
	list.Trim(end, 1)
	c.Notify(pubsub.List, popNames[end], list.Key())
}

func popMany(c *engine.Call, list *store.List, end store.End, count int) {
	count = min(count, list.Len())
	replyElements(c.Reply, list, end, 0, count)
	if count > 0 {
		list.Trim(end, count)
		c.Notify(pubsub.List, popNames[end], list.Key())
	}
}

// route is the ends between which an element moves.
type route struct{ from, to store.End }

var tailToHead = route{store.Tail, store.Head}

func parseRoute(c *engine.Call) (r route, err error) {
	if r.from, err = popper.ParseEnd(c.Args[3]); err == nil {
		r.to, err = popper.ParseEnd(c.Args[4])
	}
	return r, err
}

func lmove(c *engine.Call) error {
	r, err := parseRoute(c)
	if err != nil {
		return err
	}
	return r.moveOrNull(c)
}

func rpoplpush(c *engine.Call) error { return tailToHead.moveOrNull(c) }

func blmove(c *engine.Call) error {
	r, err := parseRoute(c)
	if err != nil {
		return err
	}
	return r.moveOrWait(c)
}

func brpoplpush(c *engine.Call) error { return tailToHead.moveOrWait(c) }

func (r route) moveOrNull(c *engine.Call) error {
	if moved, err := r.move(c); moved || err != nil {
		return err
	}
	return c.Null()
}

func (r route) moveOrWait(c *engine.Call) error {
	timeout, err := arg.TimeoutSeconds(c.Args[len(c.Args)-1], c.Now())
	if err != nil {
		return err
	}
	switch moved, err := r.move(c); {
	case err != nil:
		return err
	case moved:
		c.Substitute("lmove").Args(c.Args[1:3]).Word(popper.Ends[r.from]).Word(popper.Ends[r.to])
		return nil
	case c.CanBlock():
		return c.Block(engine.Wait{Keys: c.Args[1:2], Kind: store.KindList, Timeout: timeout})
	default:
		return c.Null()
	}
}

// move takes an element from the first key to the second, and replies with it. It
// does nothing if the first is empty.
func (r route) move(c *engine.Call) (moved bool, err error) {
	source, err := c.DB.List(c.Args[1])
	if err != nil || !source.Exists() {
		return false, err
	}
	target, err := c.DB.List(c.Args[2])
	if err != nil {
		return false, err
	}
	c.Reply.Bulk(source.Peek(r.from))
	source.Transfer(r.from, &target, r.to)
	c.Notify(pubsub.List, pushNames[r.to], c.Args[2])
	c.Notify(pubsub.List, popNames[r.from], c.Args[1])
	return true, nil
}
