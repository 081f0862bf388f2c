package streamcmd

import (
	"math"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// reading is what XREAD or XREADGROUP asks for.
type reading struct {
	count     int
	blocks    bool
	timeout   time.Duration
	keys, ids [][]byte

	asGroup, noAck  bool
	group, consumer []byte
}

// source is one of the streams that are read.
type source struct {
	stream store.Stream
	after  stream.ID
	group  *store.Group
	// history means the consumer's pending entries, rather than new ones.
	history bool
}

// usualSources is the room for streams that a handler keeps on its stack.
const usualSources = 2

// findReadKeys locates the first half of what follows STREAMS.
func findReadKeys(args [][]byte) (from, to int) {
	for i := 1; i < len(args); i++ {
		switch {
		case engine.Is(args[i], "streams"):
			return i + 1, i + 1 + (len(args)-i-1)/2
		case engine.Is(args[i], "group"):
			i += 2
		}
	}
	return 0, 0
}

func (r *reading) parse(c *engine.Call) (err error) {
	grouped := false
	for args := c.Args[1:]; err == nil && r.keys == nil; {
		used := 2
		switch {
		case len(args) > 1 && engine.Is(args[0], "streams"):
			r.keys, r.ids = args[1:1+len(args)/2], args[1+len(args)/2:]
		case len(args) > 1 && engine.Is(args[0], "count"):
			r.count, err = arg.Int(args[1])
		case len(args) > 1 && engine.Is(args[0], "block"):
			r.blocks = true
			r.timeout, err = arg.TimeoutMillis(args[1], c.Now())
		case len(args) > 2 && engine.Is(args[0], "group"):
			r.group, r.consumer, grouped, used, err = args[1], args[2], true, 3, r.requireGroup("GROUP")
		case len(args) > 0 && engine.Is(args[0], "noack"):
			r.noAck, used, err = true, 1, r.requireGroup("NOACK")
		default:
			return arg.ErrSyntax
		}
		args = args[used:]
	}
	if r.count <= 0 {
		r.count = math.MaxInt
	}
	switch {
	case err != nil:
		return err
	case len(r.keys) != len(r.ids):
		newest := "$"
		if r.asGroup {
			newest = ">"
		}
		return resp.Errorf("ERR Unbalanced '%s' list of streams: for each stream key an ID or '%s' must be specified.", c.Command.Name, newest)
	case r.asGroup && !grouped:
		return resp.Error("ERR Missing GROUP option for XREADGROUP")
	default:
		return nil
	}
}

func (r *reading) requireGroup(option string) error {
	if r.asGroup {
		return nil
	}
	return resp.Errorf("ERR The %s option is only supported by XREADGROUP. You called XREAD instead.", option)
}

// open appends a source for each key.
func (r *reading) open(c *engine.Call, sources []source) (_ []source, err error) {
	for i, key := range r.keys {
		sources = append(sources, source{})
		src := &sources[i]
		if src.stream, err = c.DB.Stream(key); err != nil {
			return nil, err
		}
		if r.asGroup {
			err = src.seekInGroup(r.group, r.ids[i])
		} else {
			err = src.seek(r.ids[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func (src *source) seek(id []byte) (err error) {
	switch string(id) {
	case "$":
		src.after = src.stream.History().LastID
	case "+":
		if before, ok := src.stream.History().LastID.Previous(); ok {
			src.after = before
		}
	case ">":
		err = resp.Error("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")
	default:
		src.after, err = parseID(id)
	}
	return err
}

func (src *source) seekInGroup(group, id []byte) (err error) {
	if src.group = src.stream.Group(group); src.group == nil {
		return resp.Errorf("NOGROUP No such key '%s' or consumer group '%s' in XREADGROUP with GROUP option", src.stream.Key(), group)
	}
	switch string(id) {
	case "$", "+":
		err = resp.Errorf("ERR The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer "+
			"by specifying a proper ID, or use the > ID to get new messages. The %[1]s ID would just return an empty result set.", id)
	case ">":
	default:
		src.after, err = parseID(id)
		src.history = src.after != stream.MaxID // which Redis takes for >
	}
	return err
}

func xread(c *engine.Call) error {
	var r reading
	if err := r.parse(c); err != nil {
		return err
	}
	sources, err := r.open(c, make([]source, 0, usualSources))
	if err != nil {
		return err
	}
	ready := 0
	for i := range sources {
		if src := &sources[i]; src.after.Less(src.stream.TopID()) {
			ready++
		}
	}
	if ready == 0 {
		return r.wait(c, sources)
	}
	replyStreams(c, ready)
	for i := range sources {
		if src := &sources[i]; src.after.Less(src.stream.TopID()) && !c.Reply.Full() {
			replyKey(c, r.keys[i])
			replyEntries(c, src.unread(src.after, r.count))
		}
	}
	return nil
}

func xreadgroup(c *engine.Call) error {
	r := reading{asGroup: true}
	if err := r.parse(c); err != nil {
		return err
	}
	sources, err := r.open(c, make([]source, 0, usualSources))
	if err != nil {
		return err
	}
	ready := r.countReady(sources)
	if ready > 0 {
		replyStreams(c, ready)
	}
	for i := range sources {
		src := &sources[i]
		m := join(c, &src.stream, src.group, r.consumer)
		if src.history {
			replyKey(c, r.keys[i])
			m.redeliver(stream.After(src.after), r.count)
		} else if entries := src.unread(src.group.Position().LastID, r.count); entries.Len > 0 {
			replyKey(c, r.keys[i])
			m.deliver(entries, r.noAck)
		}
	}
	if ready == 0 {
		return r.wait(c, sources)
	}
	return nil
}

func (src *source) unread(after stream.ID, count int) stream.Cursor {
	return src.stream.Oldest(stream.After(after), count)
}

// countReady returns how many sources XREADGROUP will reply for. A key may be
// named twice, and its second reading then starts where the first will end.
func (r *reading) countReady(sources []source) (ready int) {
	var reached map[*store.Group]stream.ID
	for i := range sources {
		src := &sources[i]
		after, again := reached[src.group]
		if !again {
			after = src.group.Position().LastID
		}
		if src.history || after.Less(src.stream.TopID()) {
			ready++
		}
		if !src.history && i < len(sources)-1 {
			for entries := src.unread(after, r.count); entries.Len > 0; {
				after = entries.Next().ID
			}
			if reached == nil {
				reached = map[*store.Group]stream.ID{}
			}
			reached[src.group] = after
		}
	}
	return ready
}

// deliver replies with entries that are new to the group.
func (m *member) deliver(entries stream.Cursor, noAck bool) {
	position, census := m.group.Position(), censusOf(&m.stream)
	m.call.Reply.Array(entries.Len)
	for entries.Len > 0 {
		entry := entries.Next()
		replyEntry(m.call, entry)
		position = census.next(position, entry.ID)
		if !noAck {
			m.take(entry.ID, m.call.Now(), 1)
		}
	}
	if !noAck {
		m.markActive()
	}
	m.advance(position)
}

// redeliver replies with up to count of the consumer's pending entries.
func (m *member) redeliver(ids stream.Range, count int) {
	reply := m.call.Reply
	found := make([]pendingEntry, 0, usualIDs)
	if !reply.Full() { // or naming one key many times would repeat the work without bound
		found = listPending(found, m.group, ids, m.consumer, count, math.MaxInt64)
	}
	reply.Array(len(found))
	for _, p := range found {
		if entry, exists := m.stream.Get(p.id); exists {
			replyEntry(m.call, entry)
			m.take(p.id, m.call.Now(), oneMore(p.Count))
		} else {
			reply.Array(2)
			replyID(m.call, p.id)
			reply.NullArray()
		}
	}
}

// wait ends a reading that found nothing.
func (r *reading) wait(c *engine.Call, sources []source) error {
	if !r.blocks || !c.CanBlock() {
		c.Reply.NullArray()
		return nil
	}
	for i, id := range r.ids {
		if string(id) == "$" { // it means the last ID now, not when the command is run again
			r.ids[i] = sources[i].after.Append(nil)
		}
	}
	return c.Block(engine.Wait{Keys: r.keys, Kind: store.KindStream, OrGone: r.asGroup, Timeout: r.timeout})
}

// replyStreams starts a map from keys to entries, which RESP2 has as a list of pairs.
func replyStreams(c *engine.Call, n int) {
	if c.Reply.Protocol() == resp.RESP3 {
		c.Reply.Map(n)
	} else {
		c.Reply.Array(n)
	}
}

func replyKey(c *engine.Call, key []byte) {
	if c.Reply.Protocol() == resp.RESP2 {
		c.Reply.Array(2)
	}
	c.Reply.Bulk(key)
}
