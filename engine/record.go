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
	// Local is set for a write that its script keeps from replicas. The log takes it all
	// the same, because later records may depend on it.
	Local bool
	// Command is a RESP request.
	Command []byte
}

// Sink receives the committed writes.
type Sink interface {
	// Commit takes all the records of one top-level command. It is called under
	// the engine's lock, and must copy what it keeps.
	Commit(records []Record)
}

// AddSink sends every later write to sink. Anyone may call it, while no call runs.
func (e *Engine) AddSink(sink Sink) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sinks = append(e.sinks, sink)
}

// Propagate sends the command to the log and replicas as it is. That happens by
// itself if the command changed a key, and did not call Substitute.
func (c *Call) Propagate() { c.Substitute("").Args(c.Args) }

// Substitute starts a record to propagate in place of a command that would not
// replay to the same state, such as SPOP or a relative expiry. A handler may call
// it several times. The result is valid until the next use of the store.
func (c *Call) Substitute(name string) *RecordBuilder {
	e := c.Engine
	if c.substituted = true; len(e.sinks) == 0 {
		return nil
	}
	e.effects.records.byCommand = true
	return e.newRecord(c.DB, name, c.Origin == FromScript && e.host.innermost().unreplicated)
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

	committed []Record
	framed    resp.Buffer
}

type pendingRecord struct {
	db, args int
	end      int // in records.args
	local    bool
}

func (e *Engine) newRecord(db *store.DB, name string, local bool) *RecordBuilder {
	if len(e.sinks) == 0 {
		return nil
	}
	b := (*RecordBuilder)(&e.effects.records)
	b.list = append(b.list, pendingRecord{db: db.Index(), local: local})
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

func (e *Engine) commitRecords() {
	r := &e.effects.records
	from := 0
	for _, pending := range r.list {
		start := len(r.framed.Bytes)
		r.framed.Array(pending.args)
		r.framed.Bytes = append(r.framed.Bytes, r.args.Bytes[from:pending.end]...)
		r.committed = append(r.committed, Record{DB: pending.db, Local: pending.local, Command: r.framed.Bytes[start:]})
		from = pending.end
	}
	for _, sink := range e.sinks {
		sink.Commit(r.committed)
	}
	clear(r.committed)
	r.list, r.committed = recycle(r.list, maxSpare/64), recycle(r.committed, maxSpare/64)
	r.args.Bytes, r.framed.Bytes = recycle(r.args.Bytes, maxSpare), recycle(r.framed.Bytes, maxSpare)
}
