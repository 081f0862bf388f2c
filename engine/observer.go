package engine

import (
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

// observer turns what the store reports into effects.
type observer Engine

var _ store.Observer = (*observer)(nil)

func (o *observer) Changed(db *store.DB, key []byte) { o.report(effectChange, db, key) }

// report holds back a change to key, if anyone may care. Nobody else can start to
// care during a command: WATCH and the blocking commands wait for a long call.
func (o *observer) report(kind effectKind, db *store.DB, key []byte) {
	if o.tracking.clients > 0 || o.watchers.has(db.Index(), key) || o.blocking.waiters.has(db.Index(), key) {
		o.effects.addKey(kind, db, "", key)
	}
}

func (o *observer) Created(db *store.DB, key []byte) {
	(*Engine)(o).notify(db, pubsub.New, "new", key)
}

func (o *observer) Emptied(db *store.DB, key []byte) {
	(*Engine)(o).notify(db, pubsub.Generic, "del", key)
}

func (o *observer) Missed(db *store.DB, key []byte) {
	(*Engine)(o).notify(db, pubsub.Miss, "keymiss", key)
}

func (o *observer) Expired(db *store.DB, key []byte) {
	o.effects.expired++
	o.removed(db, pubsub.Expired, "expired", key)
}

func (o *observer) Evicted(db *store.DB, key []byte) {
	o.Stats.EvictedKeys++
	o.removed(db, pubsub.Evicted, "evicted", key)
}

func (o *observer) removed(db *store.DB, class pubsub.Events, event string, key []byte) {
	e := (*Engine)(o)
	o.report(effectRemove, db, key)
	e.notify(db, class, event, key)
	e.newRecord(db, "DEL", toAll).Arg(key)
}

func (o *observer) Flushing(db *store.DB) { o.replacing(db, db) }

func (o *observer) Swapping(a, b *store.DB) {
	o.replacing(a, b)
	o.replacing(b, a)
}

// replacing invalidates every cache, and reports the keys in db that someone waits on,
// if they exist there or in the database that is about to take its place.
func (o *observer) replacing(db, next *store.DB) {
	if o.tracking.clients > 0 {
		o.effects.addKey(effectFlush, db, "", nil)
	}
	report := func(name string) {
		key := []byte(name)
		here, _ := db.Inspect(key)
		there, _ := next.Inspect(key)
		if here != store.KindNone || there != store.KindNone {
			o.effects.addKey(effectVanish, db, "", key)
		}
	}
	for key := range o.watchers.keys(db.Index()) {
		report(key)
	}
	for key := range o.blocking.waiters.keys(db.Index()) {
		report(key)
	}
}
