package streamcmd

import (
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// census works out how many entries a group has passed, and how many it has yet
// to read, in constant time. Entries do not carry their numbers, so a deletion in
// the middle of the stream can make either unknown.
type census struct {
	store.StreamHistory
	first stream.ID
	len   int64
}

func censusOf(s *store.Stream) census { return census{s.History(), s.FirstID(), int64(s.Len())} }

// hasGap reports whether an entry may have been deleted at or after id, and
// after the first that remains.
func (n *census) hasGap(id stream.ID) bool {
	return n.len > 0 && !n.MaxDeleted.Less(n.first) && !n.MaxDeleted.Less(id)
}

// number counts the entries ever added up to id, if that can be known.
func (n *census) number(id stream.ID) int64 {
	switch {
	case n.Added == 0:
		return 0
	case n.LastID.Less(id):
		return store.Unknown
	case n.len == 0 || id == n.LastID:
		return n.Added
	case n.hasGap(stream.ID{}) || n.first.Less(id):
		return store.Unknown
	case id == n.first:
		return n.Added - n.len + 1
	default:
		return n.Added - n.len
	}
}

// next returns a group's position once it has read the next entry, whose ID is given.
func (n *census) next(p store.GroupPosition, id stream.ID) store.GroupPosition {
	if p.Read != store.Unknown && !n.hasGap(id) {
		return store.GroupPosition{LastID: id, Read: p.Read + 1}
	}
	return store.GroupPosition{LastID: id, Read: n.number(id)}
}

// lag returns how many entries a group has yet to read.
func (n *census) lag(p store.GroupPosition) (lag int64, known bool) {
	if n.Added == 0 || p.Read == store.Unknown || n.hasGap(p.LastID) {
		p.Read = n.number(p.LastID)
	}
	return n.Added - p.Read, p.Read != store.Unknown
}
