package engine

import (
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

// effects holds back all that others could see of a top-level command, until it
// commits. Like the store's journal it is a stack, so a call that is rolled back
// takes its own effects with it.
type effects struct {
	began   int64 // when the command started, in Unix nanoseconds
	list    []effect
	bytes   []byte // what the effects refer to
	records records
	expired int64
}

type effect struct {
	kind      effectKind
	channel   pubsub.Kind // of a message
	db        int
	event     string
	key, data span
}

type effectKind uint8

const (
	// effectChange breaks WATCH, invalidates caches and wakes blocked clients.
	effectChange effectKind = iota
	// effectRemove is a change that the engine made, so NOLOOP does not hide it.
	effectRemove
	// effectVanish only breaks WATCH and wakes: the key went with its database.
	effectVanish
	// effectWake only wakes blocked clients.
	effectWake
	// effectFlush invalidates every cache.
	effectFlush
	effectNotify
	effectPublish
)

// span is a range of effects.bytes.
type span struct{ start, end int }

func (f *effects) keep(data []byte) span {
	f.bytes = append(f.bytes, data...)
	return span{len(f.bytes) - len(data), len(f.bytes)}
}

func (f *effects) at(s span) []byte { return f.bytes[s.start:s.end] }

func (f *effects) addKey(kind effectKind, db *store.DB, event string, key []byte) {
	f.list = append(f.list, effect{kind: kind, db: db.Index(), event: event, key: f.keep(key)})
}

type effectsMark struct {
	effects, bytes int
	records        recordsMark
	expired        int64
}

func (f *effects) mark() effectsMark {
	return effectsMark{len(f.list), len(f.bytes), f.records.mark(), f.expired}
}

func (f *effects) rollback(m effectsMark) {
	f.list, f.bytes, f.expired = f.list[:m.effects], f.bytes[:m.bytes], m.expired
	f.records.rollback(m.records)
}

func (f *effects) heldSince(m effectsMark) int {
	const effectBytes = 80
	return (len(f.list)-m.effects)*effectBytes + len(f.bytes) - m.bytes + f.records.heldSince(m.records)
}

// commit releases the effects of a command of actor's, or of the engine's own if
// that is nil.
func (e *Engine) commit(actor *Session) {
	f := &e.effects
	if len(f.records.list) > 0 {
		e.commitRecords(actor)
	}
	e.Stats.ExpiredKeys += f.expired
	f.expired = 0
	if len(f.list) > 0 {
		e.release(actor)
	}
	if e.tracking.clients > 0 {
		e.commitTracking()
	}
}

func (e *Engine) release(actor *Session) {
	f, flushed := &e.effects, false
	for i := range f.list {
		effect := &f.list[i]
		key := f.at(effect.key)
		switch effect.kind {
		case effectChange:
			e.invalidate(key, actor)
			e.alertWaiters(effect.db, key)
		case effectRemove:
			e.invalidate(key, nil)
			e.alertWaiters(effect.db, key)
		case effectVanish:
			e.alertWaiters(effect.db, key)
		case effectWake:
			e.blocking.signal(effect.db, key)
		case effectFlush:
			if !flushed { // FLUSHALL has one for each database
				e.invalidateAll()
			}
			flushed = true
		case effectNotify:
			e.publishEvent(effect.db, effect.event, key)
		case effectPublish:
			e.deliver(effect.channel, key, f.at(effect.data))
		}
	}
	f.list, f.bytes = recycle(f.list, keptItems), recycle(f.bytes, keptBytes)
}

func (e *Engine) alertWaiters(db int, key []byte) {
	e.breakWatches(db, key)
	e.blocking.signal(db, key)
}
