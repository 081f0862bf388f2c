package table

// Probe is a search that is about to be made.
type Probe[T Item] struct {
	// Item is what the search will probably find, or the zero T. Prefetch sets it.
	Item T

	segment     *segment[T]
	home        int
	hash, first Hash
}

// Aim makes p the search for a hash, in a table that is not empty.
func (p *Probe[T]) Aim(t *Table[T], hash Hash) {
	seg := t.segmentOf(hash)
	p.segment, p.home, p.hash = seg, seg.home(hash), hash
}

// Prefetch brings the slots of the probes into the processor's cache. The loads of
// its first loop do not depend on one another, so the processor waits for them all at once.
func Prefetch[T Item](probes []Probe[T]) {
	for i := range probes {
		p := &probes[i]
		p.first, p.Item = p.segment.hashes[p.home], p.segment.items[p.home]
	}
	for i := range probes {
		if p := &probes[i]; p.first != p.hash {
			seg, at := p.segment, p.home
			for seg.hashes[at] != p.hash && seg.hashes[at] != 0 {
				at = seg.next(at)
			}
			p.Item = seg.items[at]
		}
	}
}
