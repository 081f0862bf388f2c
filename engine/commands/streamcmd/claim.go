package streamcmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// claim is how XCLAIM or XAUTOCLAIM hands entries over.
type claim struct {
	idleBy int64 // entries delivered later are left alone
	time   int64 // the time of delivery to set
	count  int   // the count of deliveries to set, unless negative
	justID bool
	force  bool
	lastID stream.ID
}

func newClaim(c *engine.Call, errMinIdle error) (claim, error) {
	minIdle, err := arg.IntOr(c.Args[4], math.MinInt, errMinIdle)
	return claim{idleBy: idleBy(c, minIdle), time: c.Now(), count: -1}, err
}

func (cl *claim) parseOptions(args [][]byte, now int64) (err error) {
	for ; err == nil && len(args) > 0; args = args[1:] {
		var n int
		switch option, hasValue := args[0], len(args) > 1; {
		case engine.Is(option, "force"):
			cl.force = true
		case engine.Is(option, "justid"):
			cl.justID = true
		case engine.Is(option, "idle") && hasValue:
			n, err = arg.IntOr(args[1], math.MinInt, resp.Error("ERR Invalid IDLE option argument for XCLAIM"))
			cl.time, args = now-int64(n), args[1:]
		case engine.Is(option, "time") && hasValue:
			n, err = arg.IntOr(args[1], math.MinInt, resp.Error("ERR Invalid TIME option argument for XCLAIM"))
			cl.time, args = int64(n), args[1:]
		case engine.Is(option, "retrycount") && hasValue:
			cl.count, err = arg.IntOr(args[1], math.MinInt, resp.Error("ERR Invalid RETRYCOUNT option argument for XCLAIM"))
			args = args[1:]
		case engine.Is(option, "lastid") && hasValue:
			cl.lastID, err = parseID(args[1])
			args = args[1:]
		default:
			err = resp.Errorf("ERR Unrecognized XCLAIM option '%s'", option)
		}
	}
	if cl.time < 0 || cl.time > now { // the client's clock may differ from ours
		cl.time = now
	}
	return err
}

// handOver gives m an entry that has been delivered count times.
func (cl *claim) handOver(m *member, id stream.ID, count int64) {
	if cl.count >= 0 {
		count = int64(cl.count)
	} else if !cl.justID {
		count = oneMore(count)
	}
	m.take(id, cl.time, count)
	m.markActive()
}

func (cl *claim) reply(c *engine.Call, claimed []stream.Entry) {
	c.Reply.Array(len(claimed))
	for i := 0; i < len(claimed) && !c.Reply.Full(); i++ {
		if cl.justID {
			replyID(c, claimed[i].ID)
		} else {
			replyEntry(c, claimed[i])
		}
	}
}

func xclaim(c *engine.Call) error {
	s, g, err := openGroup(c)
	if err != nil {
		return err
	}
	cl, err := newClaim(c, resp.Error("ERR Invalid min-idle-time argument for XCLAIM"))
	if err != nil {
		return err
	}
	ids, _ := parseIDs(make([]stream.ID, 0, usualIDs), c.Args[5:]) // the options start where the IDs end
	if err := cl.parseOptions(c.Args[5+len(ids):], c.Now()); err != nil {
		return err
	}
	m := join(c, &s, g, c.Args[3])
	if position := g.Position(); position.LastID.Less(cl.lastID) {
		m.advance(store.GroupPosition{LastID: cl.lastID, Read: position.Read})
	}
	claimed := make([]stream.Entry, 0, usualIDs)
	for _, id := range ids {
		entry, exists := s.Get(id)
		switch delivery, pending := g.Delivery(id); {
		case !exists:
			m.forget(id)
		case pending && delivery.Time <= cl.idleBy:
			cl.handOver(&m, id, delivery.Count)
			claimed = append(claimed, entry)
		case !pending && cl.force:
			cl.handOver(&m, id, 1)
			claimed = append(claimed, entry)
		}
	}
	cl.reply(c, claimed)
	return nil
}

// attemptsPerClaim bounds how many pending entries XAUTOCLAIM looks at.
const attemptsPerClaim = 10

func (cl *claim) parseAutoOptions(args [][]byte) (count int, err error) {
	const errCount resp.Error = "ERR COUNT must be > 0"
	const usualCount, mostCount = 100, math.MaxInt / 16
	for count = usualCount; len(args) > 0; args = args[1:] {
		switch {
		case engine.Is(args[0], "justid"):
			cl.justID = true
		case engine.Is(args[0], "count") && len(args) > 1:
			args = args[1:]
			if count, err = arg.IntOr(args[0], 1, errCount); err != nil || count > mostCount {
				return 0, errCount
			}
		default:
			return 0, arg.ErrSyntax
		}
	}
	return count, nil
}

func xautoclaim(c *engine.Call) error {
	cl, err := newClaim(c, resp.Error("ERR Invalid min-idle-time argument for XAUTOCLAIM"))
	if err != nil {
		return err
	}
	start, err := parseStart(c.Args[5])
	if err != nil {
		return err
	}
	count, err := cl.parseAutoOptions(c.Args[6:])
	if err != nil {
		return err
	}
	s, g, err := openGroup(c)
	if err != nil {
		return err
	}

	var next stream.ID
	claimed, counts := make([]stream.Entry, 0, usualIDs), make([]int64, 0, usualIDs)
	deleted := make([]stream.ID, 0, usualIDs)
	attempts := count * attemptsPerClaim
	for id, delivery := range g.Pending(stream.Range{First: start, Last: stream.MaxID}, nil) {
		if attempts--; attempts < 0 || len(claimed)+len(deleted) == count {
			next = id
			break
		}
		if entry, exists := s.Get(id); !exists {
			deleted = append(deleted, id)
		} else if delivery.Time <= cl.idleBy {
			claimed, counts = append(claimed, entry), append(counts, delivery.Count)
		}
	}

	m := join(c, &s, g, c.Args[3])
	for i := range claimed {
		cl.handOver(&m, claimed[i].ID, counts[i])
	}
	for _, id := range deleted {
		m.forget(id)
	}
	c.Reply.Array(3)
	replyID(c, next)
	cl.reply(c, claimed)
	replyIDs(c, deleted)
	return nil
}
