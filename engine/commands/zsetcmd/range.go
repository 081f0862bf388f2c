package zsetcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// query is a ZRANGE, or one of the commands that fix some of its options.
type query struct {
	by    measure
	start store.End
	// open lets the arguments choose the measure and the direction.
	open   bool
	stores bool

	withScores    bool
	offset, limit int
}

// selection is n members of a sorted set, after the first skip from an end.
type selection struct {
	zset    store.ZSet
	skip, n int
}

// unevenScores reports whether the set is out of order by name. What a range of names then
// selects depends on the shape of its tree, so a write must be propagated by rank.
func (s *selection) unevenScores() bool {
	if s.zset.Len() == 0 {
		return false
	}
	_, lowest := s.zset.At(0)
	_, highest := s.zset.At(s.zset.Len() - 1)
	return lowest != highest
}

func (q *query) parseOptions(options [][]byte) (err error) {
	q.limit = -1
	for ; len(options) > 0 && err == nil; options = options[1:] {
		switch option := options[0]; {
		case engine.Is(option, "withscores") && !q.stores:
			q.withScores = true
		case engine.Is(option, "limit") && len(options) > 2:
			if q.offset, err = arg.Int(options[1]); err == nil {
				q.limit, err = arg.Int(options[2])
			}
			options = options[2:]
		case engine.Is(option, "rev") && q.open && q.start == store.Head:
			q.start = store.Tail
		case engine.Is(option, "byscore") && q.open && q.by == byRank:
			q.by = byScore
		case engine.Is(option, "bylex") && q.open && q.by == byRank:
			q.by = byName
		default:
			err = arg.ErrSyntax
		}
	}
	switch {
	case err != nil:
		return err
	case q.limit != -1 && q.by == byRank:
		return resp.Error("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	case q.withScores && q.by == byName:
		return resp.Error("ERR syntax error, WITHSCORES not supported in combination with BYLEX")
	default:
		return nil
	}
}

// run reads a key, two bounds and the options, and finds the members.
func (q *query) run(c *engine.Call, args [][]byte, s *selection) (err error) {
	if err := q.parseOptions(args[3:]); err != nil {
		return err
	}
	within, low, high := interval{by: q.by}, args[1], args[2]
	if q.start == store.Tail && q.by != byRank {
		low, high = high, low
	}
	if err := within.parse(low, high); err != nil {
		return err
	}
	if s.zset, err = c.DB.ZSet(args[0]); err != nil {
		return err
	}
	s.skip, s.n = within.resolve(&s.zset, q.start)
	switch {
	case q.by == byRank:
	case q.offset < 0 || q.offset >= s.n:
		s.n = 0
	default:
		s.skip, s.n = s.skip+q.offset, s.n-q.offset
		if q.limit >= 0 {
			s.n = min(s.n, q.limit)
		}
	}
	return nil
}

func (q query) reply(c *engine.Call) error {
	var s selection
	if err := q.run(c, c.Args[1:], &s); err != nil {
		return err
	}
	layout := membersOnly
	if q.withScores {
		layout = scoredShape(c)
	}
	layout.begin(c.Reply, s.n)
	for member, score := range s.zset.Walk(q.start, s.skip, s.n) {
		layout.write(c.Reply, member, score)
	}
	return nil
}

func zrangestore(c *engine.Call) error {
	var s selection
	q := query{open: true, stores: true}
	if err := q.run(c, c.Args[2:], &s); err != nil {
		return err
	}
	if q.by == byName && s.unevenScores() {
		first, _ := q.start.Span(s.skip, s.n, s.zset.Len())
		if s.n == 0 {
			first = s.zset.Len()
		}
		c.DB.Peek(c.Args[1])
		c.Substitute("ZRANGESTORE").Args(c.Args[1:3]).Int(int64(first)).Int(int64(first + s.n - 1))
	}
	members := make([]store.Scored, 0, s.n)
	for member, score := range s.zset.Walk(q.start, s.skip, s.n) {
		members = append(members, store.Scored{Member: member, Score: score})
	}
	return collection.StoreZSet(c, c.Args[1], "zrangestore", members)
}

func (by measure) count(c *engine.Call) error {
	var s selection
	if err := (&query{by: by}).run(c, c.Args[1:], &s); err != nil {
		return err
	}
	return c.Int(s.n)
}

func (by measure) remove(c *engine.Call) error {
	var s selection
	if err := (&query{by: by}).run(c, c.Args[1:], &s); err != nil {
		return err
	}
	if s.n > 0 {
		if by == byName && s.unevenScores() {
			c.Substitute("ZREMRANGEBYRANK").Arg(c.Args[1]).Int(int64(s.skip)).Int(int64(s.skip + s.n - 1))
		}
		s.zset.RemoveRange(s.skip, s.skip+s.n)
		c.Notify(pubsub.ZSet, c.Command.Name, c.Args[1])
	}
	return c.Int(s.n)
}
