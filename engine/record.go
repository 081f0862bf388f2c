package engine

import (
	"strconv"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Record is one committed write: a Redis command that has the same effect
// whenever it is replayed.
type Record struct {
	DB int
	// Command is a RESP request.
	Command []byte
}

// Stream receives the writes that are for replicas.
type Stream interface {
	// Commit takes all the records of one top-level command of by's, or of the engine's
	// own work if that is nil. It must copy what it keeps.
	Commit(by *Session, records []Record)
}

// SetStream sends every later write to stream, which may be nil. No command may be running.
func (e *Engine) SetStream(stream Stream) { e.stream = stream }

// reach is where a record goes.
type reach uint8

const (
	toLog reach = 1 << iota
	toReplicas
	toAll = toLog | toReplicas
)

// reach keeps a write from replicas if its script says so. The log takes it all the
// same, because later records may depend on it.
func (c *Call) reach() reach {
	if c.Origin == FromScript && c.Engine.host.innermost().unreplicated {
		return toLog
	}
	return toAll
}

func (e *Engine) recording() bool { return e.durability.log != nil || e.stream != nil }

// Propagate sends the command to the log and replicas as it is. That happens by
// itself if the command changed a key, and did not call Substitute.
func (c *Call) Propagate() { c.Substitute("").Args(c.Args) }

// Substitute starts a record to propagate in place of a command that would not
// replay to the same state, such as SPOP or a relative expiry. A handler may call
// it several times, once it has opened its keys: the removal of one that has expired
// must be recorded first. The result is valid until the next use of the store.
func (c *Call) Substitute(name string) *RecordBuilder {
	e := c.Engine
	if c.substituted = true; !e.recording() {
		return nil
	}
	e.effects.records.byCommand = true
	return e.newRecord(c.DB, name, c.reach())
}

// RecordBuilder adds arguments to the newest record. It is nil if nothing takes
// records, and its methods then do nothing.
type RecordBuilder records

// records is the stack of records that await commit. Their arguments are encoded
// as they come; each is framed at commit, when its length is known.
type records struct {
	list      []pendingRecord
	args      resp.Buffer
	byCommand bool // not all of them are of keys that expired or were evicted

	framed           resp.Buffer
	logged, streamed []Record // in framed
}

type pendingRecord struct {
	db, args int
	end      int // in records.args
	reach    reach
}

func (e *Engine) newRecord(db *store.DB, name string, to reach) *RecordBuilder {
	if !e.recording() {
		return nil
	}
	b := (*RecordBuilder)(&e.effects.records)
	b.list = append(b.list, pendingRecord{db: db.Index(), reach: to})
	if name != "" {
		b.Word(name)
	}
	return b
}

// Arg adds an argument.
func (b *RecordBuilder) Arg(arg []byte) *RecordBuilder {
	if b != nil {
		b.args.Bulk(arg)
		newest := &b.list[len(b.list)-1]
		newest.args++
		newest.end = len(b.args.Bytes)
	}
	return b
}

// Args adds several arguments.
func (b *RecordBuilder) Args(args [][]byte) *RecordBuilder {
	for i := 0; b != nil && i < len(args); i++ {
		b.Arg(args[i])
	}
	return b
}

// Word adds a keyword.
func (b *RecordBuilder) Word(word string) *RecordBuilder { return b.Arg([]byte(word)) }

// Int adds a number.
func (b *RecordBuilder) Int(n int64) *RecordBuilder {
	if b == nil {
		return nil
	}
	var digits [20]byte
	return b.Arg(strconv.AppendInt(digits[:0], n, 10))
}

type recordsMark struct{ records, bytes int }

func (r *records) mark() recordsMark { return recordsMark{len(r.list), len(r.args.Bytes)} }

func (r *records) rollback(m recordsMark) {
	r.list, r.args.Bytes = r.list[:m.records], r.args.Bytes[:m.bytes]
}

func (r *records) heldSince(m recordsMark) int {
	const recordBytes = 32
	return (len(r.list)-m.records)*recordBytes + len(r.args.Bytes) - m.bytes
}

func (e *Engine) commitRecords(actor *Session) {
	r := &e.effects.records
	from := 0
	for _, pending := range r.list {
		start := len(r.framed.Bytes)
		r.framed.Array(pending.args)
		r.framed.Bytes = append(r.framed.Bytes, r.args.Bytes[from:pending.end]...)
		record := Record{DB: pending.db, Command: r.framed.Bytes[start:]}
		if pending.reach&toLog != 0 && e.durability.log != nil {
			r.logged = append(r.logged, record)
		}
		if pending.reach&toReplicas != 0 && e.stream != nil {
			r.streamed = append(r.streamed, record)
		}
		from = pending.end
	}
	if len(r.logged) > 0 {
		e.durability.commit(actor, r.logged, r.byCommand)
	}
	if len(r.streamed) > 0 {
		e.stream.Commit(actor, r.streamed)
	}
	clear(r.logged)
	clear(r.streamed)
	r.list, r.logged, r.streamed = recycle(r.list, keptItems), recycle(r.logged, keptItems), recycle(r.streamed, keptItems)
	r.args.Bytes, r.framed.Bytes, r.byCommand = recycle(r.args.Bytes, keptBytes), recycle(r.framed.Bytes, keptBytes), false
}
