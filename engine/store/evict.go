package store

import (
	"math"
	"math/rand/v2"

	"github.com/tenon-server/tenon/engine/store/table"
)

// Eviction is a way to choose the key to drop when memory is full.
type Eviction struct {
	// VolatileOnly spares the keys that have no expiry.
	VolatileOnly bool
	// Soonest prefers the key that expires first to the one used least.
	Soonest bool
	// Samples is how many random keys are compared. One makes the choice random.
	Samples int
}

// Evict removes one key, and reports whether there was any to remove.
func (s *Store) Evict(how Eviction) bool {
	candidates := 0
	for i := range s.dbs {
		candidates += s.dbs[i].candidates(how)
	}
	if candidates == 0 {
		return false
	}
	var victim *entry
	var victimDB *DB
	worst := int64(math.MinInt64)
	for range how.Samples {
		db, e := s.sample(how, rand.IntN(candidates))
		if score := s.dispensability(how, e); score >= worst {
			victimDB, victim, worst = db, e, score
		}
	}
	victimDB.swapEntry(table.HashOf(victim.Key()), victim, nil, 0)
	s.observer.Evicted(victimDB, victim.Key())
	return true
}

func (db *DB) candidates(how Eviction) int {
	if how.VolatileOnly {
		return db.Expiring()
	}
	return db.Len()
}

// sample returns a random key from the database that holds the nth candidate.
func (s *Store) sample(how Eviction, n int) (*DB, *entry) {
	db := &s.dbs[0]
	for n >= db.candidates(how) {
		n -= db.candidates(how)
		db = &s.dbs[db.index+1]
	}
	if how.VolatileOnly {
		return db, db.volatile.random()
	}
	return db, db.keys.Random()
}

func (s *Store) dispensability(how Eviction, e *entry) int64 {
	switch {
	case how.Soonest:
		return -e.expireAt()
	case s.Usage.Frequency:
		return -int64(s.frequency(e))
	default:
		return int64(s.idle(e))
	}
}
