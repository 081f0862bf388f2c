package collection

import (
	"slices"

	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/table"
)

// tally is distinct members in order of arrival. Unlike a map it does not copy
// their names. The zero value is ready for add.
type tally struct {
	members []store.Scored
	slots   []tallySlot // at most half full, and probed in sequence
}

type tallySlot struct {
	hash  table.Hash // zero if the slot is empty
	index uint32
}

// reset empties the tally, and makes room for a number of members.
func (t *tally) reset(expected int) {
	slots := 2*expected + 8
	t.members = slices.Grow(emptied(t.members), expected)
	t.slots = slices.Grow(emptied(t.slots), slots)[:slots]
}

// slot returns where member is, or would be put.
func (t *tally) slot(hash table.Hash, member []byte) *tallySlot {
	for i := int(uint64(hash) * uint64(len(t.slots)) >> 32); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		if s := &t.slots[i]; s.hash == 0 || s.hash == hash && string(t.members[s.index].Member) == string(member) {
			return s
		}
	}
}

func (t *tally) has(member []byte) bool { return t.slot(table.HashOf(member), member).hash != 0 }

// add appends a new member and returns nil, or else returns the one that was there.
func (t *tally) add(member []byte, score float64) *store.Scored {
	if len(t.slots) == 0 {
		t.reset(0)
	}
	hash := table.HashOf(member)
	s := t.slot(hash, member)
	if s.hash != 0 {
		return &t.members[s.index]
	}
	*s = tallySlot{hash, uint32(len(t.members))}
	t.members = append(t.members, store.Scored{Member: member, Score: score})
	if old := t.slots; 2*len(t.members) > len(old) {
		t.slots = make([]tallySlot, 2*len(old))
		for _, s := range old {
			if s.hash != 0 {
				*t.slot(s.hash, t.members[s.index].Member) = s
			}
		}
	}
	return nil
}
