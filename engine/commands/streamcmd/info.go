package streamcmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// info writes the named fields of XINFO's maps.
type info struct{ *engine.Call }

func (w info) name(name string) {
	w.Reply.BulkString("name")
	w.Reply.BulkString(name)
}

func (w info) number(name string, n int64) { w.numberIf(name, n, true) }

func (w info) count(name string, n int) { w.number(name, int64(n)) }

func (w info) numberIf(name string, n int64, known bool) {
	w.Reply.BulkString(name)
	if known {
		w.Reply.Int(n)
	} else {
		w.Reply.Null()
	}
}

func (w info) id(name string, id stream.ID) {
	w.Reply.BulkString(name)
	replyID(w.Call, id)
}

// list starts an array of n values.
func (w info) list(name string, n int) {
	w.Reply.BulkString(name)
	w.Reply.Array(n)
}

// entry writes the first of entries, or null.
func (w info) entry(name string, entries stream.Cursor) {
	w.Reply.BulkString(name)
	if entries.Len > 0 {
		replyEntry(w.Call, entries.Next())
	} else {
		w.Reply.Null()
	}
}

const (
	summaryFields  = 7
	progressFields = 3
)

func (w info) summary(s *store.Stream) {
	history := s.History()
	w.count("length", s.Len())
	// Clients expect the figures of Redis's tree, whose keys are blocks.
	w.count("radix-tree-keys", s.Blocks())
	w.count("radix-tree-nodes", s.Blocks()+1)
	w.id("last-generated-id", history.LastID)
	w.id("max-deleted-entry-id", history.MaxDeleted)
	w.number("entries-added", history.Added)
	w.id("recorded-first-entry-id", s.FirstID())
}

func (w info) progress(s *store.Stream, g *store.Group) {
	position, census := g.Position(), censusOf(s)
	lag, known := census.lag(position)
	w.id("last-delivered-id", position.LastID)
	w.numberIf("entries-read", position.Read, position.Read != store.Unknown)
	w.numberIf("lag", lag, known)
}

// pending writes up to count pending entries: those of owner, or all if that is nil.
func (w info) pending(g *store.Group, owner *store.Consumer, count int) {
	found := listPending(nil, g, stream.All, owner, count, math.MaxInt64)
	w.list("pending", len(found))
	for _, p := range found {
		if owner == nil {
			w.Reply.Array(4)
			replyID(w.Call, p.id)
			w.Reply.BulkString(p.Owner.Name())
		} else {
			w.Reply.Array(3)
			replyID(w.Call, p.id)
		}
		w.Reply.Int(p.Time)
		w.Reply.Int(p.Count)
	}
}

func infoStream(c *engine.Call) error {
	s, err := openExisting(c, c.Args[2])
	if err != nil {
		return err
	}
	if len(c.Args) > 3 {
		return infoFull(c, &s)
	}
	w := info{c}
	c.Reply.Map(summaryFields + 3)
	w.summary(&s)
	w.count("groups", s.GroupCount())
	w.entry("first-entry", s.Oldest(stream.All, 1))
	w.entry("last-entry", s.Newest(stream.All, 1))
	return nil
}

// parseFull reads FULL [COUNT n], and returns how many items each list may have.
func parseFull(c *engine.Call) (int, error) {
	const usualCount = 10
	options := c.Args[3:]
	switch {
	case len(options) == 1 && engine.Is(options[0], "full"):
		return usualCount, nil
	case len(options) != 3 || !engine.Is(options[0], "full") || !engine.Is(options[1], "count"):
		return 0, arg.ErrSubcommand(c)
	}
	switch count, err := arg.Int(options[2]); {
	case count < 0:
		return usualCount, nil
	case count == 0:
		return math.MaxInt, err
	default:
		return count, nil
	}
}

func infoFull(c *engine.Call, s *store.Stream) error {
	count, err := parseFull(c)
	if err != nil {
		return err
	}
	w := info{c}
	c.Reply.Map(summaryFields + 2)
	w.summary(s)
	c.Reply.BulkString("entries")
	replyEntries(c, s.Oldest(stream.All, count))
	w.list("groups", s.GroupCount())
	for g := range s.Groups() {
		c.Reply.Map(progressFields + 4)
		w.name(g.Name())
		w.progress(s, g)
		w.count("pel-count", g.PendingCount())
		w.pending(g, nil, count)
		w.list("consumers", g.ConsumerCount())
		for consumer := range g.Consumers() {
			c.Reply.Map(5)
			w.name(consumer.Name())
			w.number("seen-time", consumer.Times().Seen)
			w.number("active-time", consumer.Times().Active)
			w.count("pel-count", consumer.PendingCount())
			w.pending(g, consumer, count)
		}
	}
	return nil
}

func infoGroups(c *engine.Call) error {
	s, err := openExisting(c, c.Args[2])
	if err != nil {
		return err
	}
	w := info{c}
	c.Reply.Array(s.GroupCount())
	for g := range s.Groups() {
		c.Reply.Map(3 + progressFields)
		w.name(g.Name())
		w.count("consumers", g.ConsumerCount())
		w.count("pending", g.PendingCount())
		w.progress(&s, g)
	}
	return nil
}

func infoConsumers(c *engine.Call) error {
	s, err := openExisting(c, c.Args[2])
	if err != nil {
		return err
	}
	g := s.Group(c.Args[3])
	if g == nil {
		return noSuchGroup(c)
	}
	w := info{c}
	c.Reply.Array(g.ConsumerCount())
	for consumer := range g.Consumers() {
		times, inactive := consumer.Times(), int64(store.Unknown)
		if times.Active != store.Unknown {
			inactive = max(0, c.Now()-times.Active)
		}
		c.Reply.Map(4)
		w.name(consumer.Name())
		w.count("pending", consumer.PendingCount())
		w.number("idle", max(0, c.Now()-times.Seen))
		w.number("inactive", inactive)
	}
	return nil
}
