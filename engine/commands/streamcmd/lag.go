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

// deletedFrom reports whether an entry at or after id may have been deleted.
func (n *census) deletedFrom(id stream.ID) bool {
	return n.len > 0 && !n.MaxDeleted.IsZero() && !n.MaxDeleted.Less(id)
}

// trusts reports whether a group's own count still holds: no entry that it has
// yet to read can have been deleted.
func (n *census) trusts(p store.GroupPosition) bool {
	return p.Read != store.Unknown && !n.deletedFrom(p.LastID)
}

// number counts the entries ever added up to id, if that can be known.
func (n *census) number(id stream.ID) int64 {
	switch {
	case n.Added == 0:
		return 0
	case n.LastID.Less(id):
		return store.Unknown
	case n.len == 0:
		return n.Added
	case !id.IsZero() && id.Less(n.MaxDeleted):
		return store.Unknown
	case id == n.LastID:
		return n.Added
	case n.deletedFrom(n.first) || n.first.Less(id):
		return store.Unknown
	case id == n.first:
		return n.Added - n.len + 1
	default:
		return n.Added - n.len
	}
}

// next returns a group's position once it has read the next entry, whose ID is given.
func (n *census) next(p store.GroupPosition, id stream.ID) store.GroupPosition {
	if n.trusts(p) && !p.LastID.Less(n.first) { // or unread entries may have been trimmed
		return store.GroupPosition{LastID: id, Read: oneMore(p.Read)}
	}
	return store.GroupPosition{LastID: id, Read: n.number(id)}
}

// lag returns how many entries a group has yet to read. As in Redis 7.2 and Valkey,
// those trimmed since its last reading still count.
func (n *census) lag(p store.GroupPosition) (lag int64, known bool) {
	if n.Added == 0 || !n.trusts(p) {
		p.Read = n.number(p.LastID)
	}
	return n.Added - p.Read, p.Read != store.Unknown
}
