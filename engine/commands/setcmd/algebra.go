package setcmd

import (
	"bytes"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// operation combines sets. The scores in its result mean nothing.
type operation func(a *collection.Algebra) []store.Scored

func union(a *collection.Algebra) []store.Scored {
	return asIfAdded(a.Union())
}

func intersection(a *collection.Algebra) []store.Scored {
	return a.Intersection()
}

func difference(a *collection.Algebra) []store.Scored {
	return asIfAdded(a.Difference())
}

// asIfAdded gives members the order that they would have if added to a small set
// one by one: the integers that come before anything else are sorted.
func asIfAdded(members []store.Scored) []store.Scored {
	if len(members) <= store.MaxPackedIntegers {
		n := 0
		for n < len(members) && store.IsInteger(members[n].Member) {
			n++
		}
		slices.SortFunc(members[:n], func(a, b store.Scored) int { return store.CompareIntegers(a.Member, b.Member) })
	}
	return members
}

func replyWith(op operation) engine.Handler {
	return func(c *engine.Call) error {
		a := collection.NewAlgebra()
		defer a.Release()
		if err := a.Open(c.DB, c.Args[1:], false); err != nil {
			return err
		}
		result := op(a)
		c.Reply.Set(len(result))
		for _, m := range result {
			c.Reply.Bulk(m.Member)
		}
		return nil
	}
}

func storeResultOf(op operation) engine.Handler {
	return func(c *engine.Call) error {
		a := collection.NewAlgebra()
		defer a.Release()
		if err := a.Open(c.DB, c.Args[2:], false); err != nil {
			return err
		}
		result := op(a)
		members := make([][]byte, len(result))
		for i, m := range result {
			members[i] = m.Member
		}
		// A small set keeps its order, which must then be the same on a replica.
		if len(members) <= store.MaxPackedMembers && !a.Ordered() {
			slices.SortFunc(members, bytes.Compare)
		}
		return collection.StoreSet(c, c.Args[1], c.Command.Name, members)
	}
}

func sintercard(c *engine.Call) error {
	n, err := arg.IntOr(c.Args[1], 1, collection.ErrNoKeys)
	if err != nil {
		return err
	}
	if n > len(c.Args)-2 {
		return resp.Error("ERR Number of keys can't be greater than number of args")
	}
	limit, err := collection.ParseLimit(c.Args[2+n:])
	if err != nil {
		return err
	}
	a := collection.NewAlgebra()
	defer a.Release()
	if err := a.Open(c.DB, c.Args[2:2+n], false); err != nil {
		return err
	}
	return c.Int(a.CountIntersection(limit))
}
