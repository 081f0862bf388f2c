package store

import (
	"math/rand/v2"

	"github.com/tenon-server/tenon/engine/store/table"
)

// ExpireAt returns when the key expires, in Unix milliseconds, or 0 if it does not.
func (r *Ref) ExpireAt() int64 {
	if e := r.load(); e != nil {
		return e.expireAt()
	}
	return 0
}

// SetExpiry sets when an existing key expires; 0 is never.
func (r *Ref) SetExpiry(at int64) {
	e := r.load()
	if !e.timed() {
		next := e.copyAs(r.key, at != 0)
		next.access = e.access
		next.startExpiry(at)
		r.replace(next, timerSize)
		return
	}
	r.preserve()
	r.announce()
	if j := r.db.store.recording(); j != nil {
		j.push(record{op: opExpiry, db: r.db, entry: e, number: e.expireAt()})
	}
	r.db.setExpiry(e, at)
}

// setExpiry changes the expiry of a timed entry that is in db.
func (db *DB) setExpiry(e *entry, at int64) {
	t := e.timer()
	switch {
	case t.expireAt == 0 && at != 0:
		db.volatile.add(e)
	case t.expireAt != 0 && at == 0:
		db.volatile.remove(e)
	}
	t.expireAt = at
}

// startExpiry sets the expiry of a new entry, which must be timed unless at is 0.
func (e *entry) startExpiry(at int64) {
	if at != 0 {
		e.timer().expireAt = at
	}
}

// likelyToExpire reports whether the key's next entry should be timed. Room for an
// expiry costs a few bytes, and adding it later a copy, so a key that has none gets
// it only where expiry is common.
func (r *Ref) likelyToExpire() bool {
	const oneIn = 16
	return r.db.volatile.len*oneIn > r.db.Len() || r.ExpireAt() != 0
}

// Passed reports whether a key given the expiry time at should be deleted instead.
func (s *Store) Passed(at int64) bool { return at <= s.Now && s.Expiry != ExpiryIgnore }

func (s *Store) expired(e *entry) bool {
	at := e.expireAt()
	return at != 0 && at < s.Now && s.Expiry != ExpiryIgnore
}

// expire removes an expired key, if that is allowed. It can be undone like any
// write, but is not a change of the running command's.
func (db *DB) expire(hash table.Hash, e *entry) {
	if db.store.Expiry == ExpiryDelete {
		db.swapEntry(hash, e, nil, 0)
		db.store.observer.Expired(db, e.Key())
	}
}

// ExpireSome looks at up to n of the keys that have an expiry, going on from the
// last call, and returns how many of them it removed.
func (db *DB) ExpireSome(n int) (removed int) {
	v := &db.volatile
	for range min(n, v.len) {
		// Going down, the entry that fills a freed slot has already been seen.
		if v.cursor--; v.cursor < 0 || v.cursor >= v.len {
			v.cursor = v.len - 1
		}
		if e := *v.slot(v.cursor); db.store.expired(e) {
			db.expire(table.HashOf(e.Key()), e)
			removed++
		}
	}
	return removed
}

// Expiring returns the number of keys that have an expiry.
func (db *DB) Expiring() int { return db.volatile.len }

// AverageTTL estimates the mean time to live of those keys, in milliseconds.
func (db *DB) AverageTTL() int64 {
	const samples = 32
	var mean int64
	for i := 0; i < samples && db.volatile.len > 0; i++ {
		mean += max(0, db.volatile.random().expireAt()-db.store.Now) / samples
	}
	return mean
}

// volatileKeys lists the entries that have an expiry, in no order. An entry knows
// its slot, so adding, removing and sampling take constant time, and renewing
// an expiry costs nothing. It grows by pages, so as never to copy itself.
type volatileKeys struct {
	pages  []*[volatilePage]*entry
	len    int
	cursor int // where ExpireSome stopped
}

const volatilePage = 512

func (v *volatileKeys) slot(i int) **entry { return &v.pages[i/volatilePage][i%volatilePage] }

func (v *volatileKeys) random() *entry { return *v.slot(rand.IntN(v.len)) }

func (v *volatileKeys) add(e *entry) {
	if v.len == len(v.pages)*volatilePage {
		v.pages = append(v.pages, new([volatilePage]*entry))
	}
	*v.slot(v.len), e.timer().volatileSlot = e, uint32(v.len)
	v.len++
}

func (v *volatileKeys) remove(e *entry) {
	v.len--
	last, freed := *v.slot(v.len), e.timer().volatileSlot
	*v.slot(int(freed)), last.timer().volatileSlot = last, freed
	*v.slot(v.len) = nil
	if spare := len(v.pages) - 1; v.len < (spare-1)*volatilePage {
		v.pages[spare] = nil
		v.pages = v.pages[:spare]
	}
}
