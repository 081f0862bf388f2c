package store

import "github.com/tenon-server/tenon/engine/store/table"

// Lookup is a key that is about to be opened.
type Lookup struct {
	Key []byte
	// Member is the field or member that will then be sought in it, or nil.
	Member []byte

	// What Prefetch found, which holds for as long as the store's version does.
	db      *DB
	entry   *entry
	hash    table.Hash
	version uint64
}

// search finds a key's entry, or nil. It takes what Prefetch found for the Expected look-up,
// if that is still true, rather than hash and probe again.
func (db *DB) search(key []byte) (table.Hash, *entry) {
	s := db.store
	if l := s.Expected; l != nil && l.db == db && l.version == s.version && string(l.entry.Key()) == string(key) {
		return l.hash, l.entry
	}
	hash := table.HashOf(key)
	return hash, db.keys.Get(hash, key)
}

const (
	maxPrefetch = 16
	// A table of fewer items than this is likely to be in the processor's cache.
	cachedItems = 2048
	cacheLine   = 64
)

// Prefetch brings what the look-ups will read into the processor's cache. Each step
// is taken for all of them before the next, so that their cache misses overlap.
func (db *DB) Prefetch(lookups []Lookup) {
	if db.Len() == 0 || db.used < cachedItems*cacheLine {
		return
	}
	var keys [maxPrefetch]table.Probe[*entry]
	var sought [maxPrefetch]*Lookup
	n := 0
	for i := range min(len(lookups), maxPrefetch) {
		if l := &lookups[i]; db.Len() >= cachedItems || l.Member != nil {
			l.hash, sought[n] = table.HashOf(l.Key), l
			keys[n].Aim(&db.keys, l.hash)
			n++
		}
	}
	table.Prefetch(keys[:n])

	var sum uint8
	for i := range n {
		if e := keys[i].Item; e != nil {
			sum += e.inlineUnits
		}
	}
	boxes := false
	for i, l := range sought[:n] {
		e := keys[i].Item
		if e == nil {
			continue
		}
		l.db, l.entry, l.version = db, e, db.store.version
		if e.inline() {
			whole := e.whole()
			sum += whole[min(len(whole), cacheLine+inlineUnit)-1] // an entry often straddles two lines
		} else if l.Member != nil {
			boxes = true
		}
	}
	if boxes {
		sum += prefetchMembers(sought[:n])
	}
	db.store.prefetched = sum
}

// prefetchMembers is Prefetch inside the large collections that were found. It returns
// the sum of some bytes that it read.
func prefetchMembers(lookups []*Lookup) (sum uint8) {
	probes := make([]table.Probe[*cell], 0, maxPrefetch)
	for _, l := range lookups {
		if l.entry != nil && l.Member != nil {
			if c := cellsOf(l.entry.object()); c != nil && c.len() > 0 {
				probes = probes[:len(probes)+1]
				probes[len(probes)-1].Aim(&c.table, table.HashOf(l.Member))
			}
		}
	}
	table.Prefetch(probes)
	for i := range probes {
		if c := probes[i].Item; c != nil {
			sum += uint8(c.keyLen)
		}
	}
	for i := range probes {
		if c := probes[i].Item; c != nil {
			whole := c.whole()
			sum += whole[min(len(whole), cacheLine)-1]
		}
	}
	return sum
}

// cellsOf returns the table in which a large collection finds its members, or nil.
func cellsOf(o object) *cells {
	if z, ok := o.(*largeZSet); ok {
		return &z.cells
	}
	c, _ := o.(*cells)
	return c
}
