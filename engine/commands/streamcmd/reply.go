package streamcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

func replyID(c *engine.Call, id stream.ID) { c.Reply.Bulk(id.Append(c.Scratch())) }

func replyEntry(c *engine.Call, entry stream.Entry) {
	c.Reply.Array(2)
	replyID(c, entry.ID)
	c.Reply.Array(2 * entry.Fields)
	for range entry.Fields {
		field, value := entry.Next()
		c.Reply.Bulk(field)
		c.Reply.Bulk(value)
	}
}

func replyEntries(c *engine.Call, entries stream.Cursor) {
	c.Reply.Array(entries.Len)
	for entries.Len > 0 && !c.Reply.Full() {
		replyEntry(c, entries.Next())
	}
}

func replyIDs(c *engine.Call, ids []stream.ID) {
	c.Reply.Array(len(ids))
	for _, id := range ids {
		replyID(c, id)
	}
}

// recordID adds an ID to a record.
func recordID(record *engine.RecordBuilder, id stream.ID) *engine.RecordBuilder {
	if record == nil {
		return nil
	}
	var text [stream.MaxIDLen]byte
	return record.Arg(id.Append(text[:0]))
}

// openGroup opens the key and group that a command's first two arguments name.
func openGroup(c *engine.Call) (s store.Stream, g *store.Group, err error) {
	if s, err = c.DB.Stream(c.Args[1]); err != nil {
		return s, nil, err
	}
	if g = s.Group(c.Args[2]); g == nil {
		err = resp.Errorf("NOGROUP No such key '%s' or consumer group '%s'", c.Args[1], c.Args[2])
	}
	return s, g, err
}

// noSuchGroup is the error of a subcommand whose key exists, and whose group does not.
func noSuchGroup(c *engine.Call) error {
	return resp.Errorf("NOGROUP No such consumer group '%s' for key name '%s'", c.Args[3], c.Args[2])
}
