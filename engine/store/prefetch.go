package store

import "github.com/tenon-server/tenon/engine/store/table"

// Lookup is a key that is about to be opened.
type Lookup struct {
	Key []byte
	// Member is the field or member that will then be sought in it, or nil.
	Member []byte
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
	var members [maxPrefetch][]byte
	n := 0
	for _, l := range lookups[:min(len(lookups), maxPrefetch)] {
		if db.Len() >= cachedItems || l.Member != nil {
			keys[n], members[n] = db.keys.Probe(table.HashOf(l.Key)), l.Member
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
	for i := range n {
		if e := keys[i].Item; e != nil && e.inline() {
			whole := e.whole()
			sum += whole[min(len(whole), cacheLine+inlineUnit)-1] // an entry often straddles two lines
		} else if e != nil && members[i] != nil {
			boxes = true
		}
	}
	if boxes {
		sum += prefetchMembers(keys[:n], members[:n])
	}
	db.store.prefetched = sum
}

// prefetchMembers is Prefetch inside the large collections among keys. It returns
// the sum of some bytes that it read.
func prefetchMembers(keys []table.Probe[*entry], members [][]byte) (sum uint8) {
	probes := make([]table.Probe[*cell], 0, maxPrefetch)
	for i, member := range members {
		if e := keys[i].Item; e != nil && member != nil {
			if c := cellsOf(e.object()); c != nil && c.len() > 0 {
				probes = append(probes, c.table.Probe(table.HashOf(member)))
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
