package streamcmd

import (
	"bytes"
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// newID is the ID that XADD was given, in which a star may stand for either part.
type newID struct {
	stream.ID
	anyMillis, anySeq bool
}

func parseNewID(text []byte) (id newID, err error) {
	if string(text) == "*" {
		return newID{anyMillis: true, anySeq: true}, nil
	}
	if millis, starred := bytes.CutSuffix(text, []byte("-*")); starred && bytes.IndexByte(millis, '-') < 0 {
		text, id.anySeq = millis, true
	}
	id.ID, err = parseID(text)
	return id, err
}

// after fills in the stars, for a stream whose last ID is given.
func (id newID) after(last stream.ID, now int64) (stream.ID, error) {
	next, ok := last.Next()
	if id.anyMillis {
		id.Millis = max(uint64(now), next.Millis)
	}
	if id.anySeq && id.Millis == next.Millis {
		id.Seq = next.Seq
	}
	switch {
	case !ok:
		return id.ID, resp.Error("ERR The stream has exhausted the last possible ID, unable to add more items")
	case id.Less(next):
		return id.ID, resp.Error("ERR The ID specified in XADD is equal or smaller than the target stream top item")
	default:
		return id.ID, nil
	}
}

// addition is what XADD asks for.
type addition struct {
	trim     trimming
	existing bool // NOMKSTREAM
	id       newID
	pairs    [][]byte
}

func (a *addition) parse(c *engine.Call) (err error) {
	args := c.Args[2:]
	for len(args) > 0 {
		used, err := a.trim.parseOption(args)
		if err != nil {
			return err
		}
		if used == 0 && engine.Is(args[0], "nomkstream") {
			a.existing, used = true, 1
		}
		if used == 0 {
			break
		}
		args = args[used:]
	}
	if len(args) > 0 {
		if a.id, err = parseNewID(args[0]); err != nil {
			return err
		}
		a.pairs = args[1:]
	}
	switch err := a.trim.check(c); {
	case err != nil:
		return err
	case len(a.pairs) == 0 || len(a.pairs)%2 != 0:
		return c.WrongArity()
	case a.id == newID{}:
		return resp.Error("ERR The ID specified in XADD must be greater than 0-0")
	default:
		return nil
	}
}

func xadd(c *engine.Call) error {
	var a addition
	if err := a.parse(c); err != nil {
		return err
	}
	s, err := c.DB.Stream(c.Args[1])
	if err != nil {
		return err
	}
	if a.existing && !s.Exists() {
		return c.Null()
	}
	id, err := a.id.after(s.History().LastID, c.Now())
	if err != nil {
		return err
	}
	s.Create()
	s.Add(id, a.pairs, c.Engine.Config.StreamNodeMaxEntries)
	c.Notify(pubsub.Stream, "xadd", c.Args[1])
	trimmed := a.trim.apply(c, &s)

	record := c.Substitute("XADD").Arg(c.Args[1])
	if trimmed > 0 {
		recordTrim(record, &s)
	}
	recordID(record, id).Args(a.pairs)
	replyID(c, id)
	return nil
}

func xdel(c *engine.Call) error {
	s, err := c.DB.Stream(c.Args[1])
	if err != nil {
		return err
	}
	if !s.Exists() {
		return c.Int(0)
	}
	ids, err := parseIDs(make([]stream.ID, 0, usualIDs), c.Args[2:])
	if err != nil {
		return err
	}
	return collection.RemoveEach(c, pubsub.Stream, ids, s.Remove)
}

func xsetid(c *engine.Call) error {
	next, err := parseHistory(c.Args[2:])
	if err != nil {
		return err
	}
	s, err := openExisting(c, c.Args[1])
	if err != nil {
		return err
	}
	old := s.History()
	switch {
	case next.LastID.Less(old.MaxDeleted):
		return resp.Error("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id")
	case next.LastID.Less(s.TopID()):
		return resp.Error("ERR The ID specified in XSETID is smaller than the target stream top item")
	case next.Added == store.Unknown:
		next.Added = old.Added
	case next.Added < int64(s.Len()):
		return resp.Error("ERR The entries_added specified in XSETID is smaller than the target stream length")
	}
	if next.MaxDeleted.IsZero() {
		next.MaxDeleted = old.MaxDeleted
	}
	s.SetHistory(next)
	c.Notify(pubsub.Stream, "xsetid", c.Args[1])
	return c.OK()
}

// parseHistory reads XSETID's arguments. What they leave out is zero or unknown.
func parseHistory(args [][]byte) (h store.StreamHistory, err error) {
	h.Added = store.Unknown
	h.LastID, err = parseID(args[0])
	for args = args[1:]; err == nil && len(args) > 0; args = args[min(2, len(args)):] {
		switch {
		case len(args) > 1 && engine.Is(args[0], "entriesadded"):
			var added int
			if added, err = arg.Int(args[1]); added < 0 {
				err = resp.Error("ERR entries_added must be positive")
			}
			h.Added = int64(added)
		case len(args) > 1 && engine.Is(args[0], "maxdeletedid"):
			if h.MaxDeleted, err = parseID(args[1]); h.LastID.Less(h.MaxDeleted) {
				err = resp.Error("ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id")
			}
		default:
			err = arg.ErrSyntax
		}
	}
	return h, err
}

func openExisting(c *engine.Call, key []byte) (store.Stream, error) {
	s, err := c.DB.Stream(key)
	if !s.Exists() {
		err = arg.ErrNoSuchKey
	}
	return s, err
}

func xlen(c *engine.Call) error {
	s, err := c.DB.Stream(c.Args[1])
	if err != nil {
		return err
	}
	return c.Int(s.Len())
}

func xrange(c *engine.Call) error { return replyRange(c, c.Args[2], c.Args[3], false) }

func xrevrange(c *engine.Call) error { return replyRange(c, c.Args[3], c.Args[2], true) }

func replyRange(c *engine.Call, start, end []byte, reverse bool) error {
	ids, err := parseRange(start, end)
	if err != nil {
		return err
	}
	count := math.MaxInt
	for options := c.Args[4:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !engine.Is(options[0], "count") {
			return arg.ErrSyntax
		}
		if count, err = arg.Int(options[1]); err != nil {
			return err
		}
	}
	s, err := c.DB.Stream(c.Args[1])
	switch {
	case err != nil:
		return err
	case count <= 0 && s.Exists():
		c.Reply.NullArray()
	case reverse:
		replyEntries(c, s.Newest(ids, count))
	default:
		replyEntries(c, s.Oldest(ids, count))
	}
	return nil
}
