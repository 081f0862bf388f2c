package store

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/tenon-server/tenon/engine/resp"
)

// The limits of a packed set are Redis's, so that its members come in the same
// order whenever that order is a fixed one there.
const (
	MaxPackedMembers  = 128
	MaxPackedIntegers = 512
)

// packedSet is a small set: a header byte, and then its members as packed strings.
//
// If the header is zero they are in order of arrival. Otherwise they are all
// integers, in ascending order, and the header is the width to which each is
// padded. Those can be searched by halving, and need no formatting to be read.
type packedSet struct {
	members packed
	width   int
}

const setHeaderSize = 1

func readPackedSet(data []byte) packedSet {
	if len(data) == 0 {
		return packedSet{}
	}
	return packedSet{members: data[setHeaderSize:], width: int(data[0])}
}

// slotSize returns the bytes that member takes.
func (p packedSet) slotSize(member []byte) int { return max(p.width, 1+len(member)) }

// offset returns where the i-th member is.
func (p packedSet) offset(i int) int {
	if p.width > 0 {
		return i * p.width
	}
	return p.members.skip(0, i)
}

// find returns where member is, or else where it would go.
func (p packedSet) find(member []byte) (offset int, exists bool) {
	if p.width == 0 {
		if offset = p.members.find(member, 1); offset < 0 {
			return len(p.members), false
		}
		return offset, true
	}
	i, exists := sort.Find(len(p.members)/p.width, func(i int) int {
		candidate, _ := p.members.at(i * p.width)
		return CompareIntegers(member, candidate)
	})
	return i * p.width, exists
}

// IsInteger reports whether a set treats member as an integer.
func IsInteger(member []byte) bool {
	_, ok := resp.ParseInt(member)
	return ok
}

// CompareIntegers orders two members that are integers by their values. Other
// members compare equal only if they are.
func CompareIntegers(a, b []byte) int {
	negative := len(a) > 0 && a[0] == '-'
	order := +1
	if negative == (len(b) > 0 && b[0] == '-') {
		if order = cmp.Compare(len(a), len(b)); order == 0 {
			order = bytes.Compare(a, b)
		}
	}
	if negative {
		return -order
	}
	return order
}

// sortIntegers sorts members that are integers, and returns the width that they need.
func sortIntegers(members [][]byte) (width int) {
	slices.SortFunc(members, CompareIntegers)
	for _, member := range members {
		width = max(width, 1+len(member))
	}
	return width
}

// pack replaces a packed set's bytes with distinct members, in the given order and
// width. They must not be part of those bytes.
func (s *Set) pack(members [][]byte, width int) {
	layout := packedSet{width: width}
	ed := edit{removed: len(s.bytes()), inserted: layout.sizeWith(members), elements: len(members) - s.Len()}
	layout.fill(s.splice(KindSet, ed), members)
}

// sizeWith returns the bytes that a set of members takes, at p's width.
func (p packedSet) sizeWith(members [][]byte) int {
	size := setHeaderSize
	for _, member := range members {
		size += p.slotSize(member)
	}
	return size
}

// fill writes a set of members at p's width.
func (p packedSet) fill(gap []byte, members [][]byte) {
	gap[0], gap = byte(p.width), gap[setHeaderSize:]
	for _, member := range members {
		fillSlot(gap[:p.slotSize(member)], member)
		gap = gap[p.slotSize(member):]
	}
}

func fillSlot(slot, member []byte) {
	slot[0] = byte(len(member))
	clear(slot[1+copy(slot[1:], member):])
}

// addPacked adds a member that does not exist, at the offset that find gave. It
// reports false if the set has to take its large form instead.
func (s *Set) addPacked(p packedSet, at int, member []byte) bool {
	n, width, limit := s.Len(), 0, MaxPackedMembers
	if (n == 0 || p.width > 0) && IsInteger(member) {
		width, limit = p.slotSize(member), MaxPackedIntegers
	}
	switch {
	case n >= limit || len(member) > maxPackedString:
		return false
	case n == 0:
		s.pack([][]byte{member}, width)
		return true
	case width != p.width:
		s.pack(slices.AppendSeq(make([][]byte, 0, n), packedSet{bytes.Clone(p.members), p.width}.all), width)
		p = readPackedSet(s.bytes())
		at, _ = p.find(member)
	}
	fillSlot(s.splice(KindSet, edit{at: setHeaderSize + at, inserted: p.slotSize(member), elements: 1}), member)
	return true
}

func (p packedSet) all(yield func([]byte) bool) {
	for at := 0; at < len(p.members); {
		member, _ := p.members.at(at)
		if !yield(member) {
			return
		}
		at += p.slotSize(member)
	}
}
