package store

// This file is what lists, sets and sorted sets share.

// End is an end of a list, or of a sorted set, whose head has the lowest score.
type End uint8

// The ends.
const (
	Head End = iota
	Tail
)

// Span returns the indexes, counted from the head, of the n elements that follow
// the first skip from this end of a sequence of the given length.
func (e End) Span(skip, n, length int) (from, to int) {
	if e == Tail {
		skip = length - skip - n
	}
	return skip, skip + n
}

// walk yields the offsets of a half-open range of elements, each of stride
// strings, starting at the given end of the range.
func (p packed) walk(start End, from, to, stride int, yield func(offset int) bool) {
	at := p.skip(0, from*stride)
	if start == Head {
		for n := to - from; n > 0 && yield(at); n-- {
			at = p.skip(at, stride)
		}
		return
	}
	var offsets [max(maxPackedElements, maxPackedScores)]uint16 // the lengths only lead forwards
	for i := range to - from {
		offsets[i], at = uint16(at), p.skip(at, stride)
	}
	for i := to - from - 1; i >= 0; i-- {
		if !yield(int(offsets[i])) {
			return
		}
	}
}

// reset gives the key an empty collection with no expiry, for the caller to fill.
// The bytes of the former value stay as they are.
func (r *Ref) reset(kind Kind) {
	next := newEntry(kind, r.key, 0, 0, false)
	next.access = r.db.store.firstAccess()
	r.replace(next, next.footprint())
	r.settleLater()
}
