package store

import "math"

// packed is a small collection: a run of strings, each after a byte that gives
// its length. It lives in its entry's bytes, so splice is its only primitive.
type packed []byte

// A collection outgrows the packed form past these sizes, or past its type's
// own limit on the number of elements.
const (
	maxPackedString = math.MaxUint8
	maxPackedBytes  = 72 << 10
)

// at returns the string at an offset, and the offset of the next.
func (p packed) at(offset int) (item []byte, next int) {
	next = offset + 1 + int(p[offset])
	return p[offset+1 : next : next], next
}

// skip returns the offset n strings after the given one.
func (p packed) skip(offset, n int) int {
	for range n {
		offset += 1 + int(p[offset])
	}
	return offset
}

// find returns the offset of item among every stride-th string, or -1.
func (p packed) find(item []byte, stride int) int {
	last := byte(0) // of an item as it is packed; names most often differ at their end
	if len(item) > 0 {
		last = item[len(item)-1]
	}
	for offset := 0; offset < len(p); offset = p.skip(offset, stride) {
		if int(p[offset]) != len(item) || p[offset+len(item)] != last {
			continue
		}
		if candidate, _ := p.at(offset); string(candidate) == string(item) {
			return offset
		}
	}
	return -1
}

// fits reports whether p can take items and stay packed.
func (p packed) fits(items ...[]byte) bool {
	for _, item := range items {
		if len(item) > maxPackedString {
			return false
		}
	}
	return len(p)+packedSize(items...) <= maxPackedBytes
}

func packedSize(items ...[]byte) int {
	size := len(items)
	for _, item := range items {
		size += len(item)
	}
	return size
}

func (p packed) append(item []byte) packed { return append(append(p, byte(len(item))), item...) }

// splicePacked does an edit that inserts items, whose size it works out.
func (r *Ref) splicePacked(kind Kind, ed edit, items ...[]byte) {
	ed.inserted = packedSize(items...)
	gap := r.splice(kind, ed)
	for _, item := range items {
		gap[0] = byte(len(item))
		gap = gap[1+copy(gap[1:], item):]
	}
}
