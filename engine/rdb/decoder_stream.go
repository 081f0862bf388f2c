package rdb

import (
	"encoding/binary"
	"slices"

	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// streamDecoder reads one stream. Its type says which parts it has.
type streamDecoder struct {
	*decoder
	store.Stream
	valueType byte

	fields [][]byte // that the entries of the current block may share
	pairs  [][]byte
	packed int // the bytes of the blocks so far
}

func (d *decoder) stream(valueType byte) {
	s := streamDecoder{decoder: d, Stream: d.builder.StartStream(), valueType: valueType}
	for range d.length() {
		s.block()
	}
	s.history()
	for range d.length() {
		s.group()
	}
	if valueType >= typeStream4 {
		s.producers()
	}
}

// block reads what Encoder.block describes.
func (s *streamDecoder) block() {
	name := s.string()
	if len(name) != rawIDSize {
		damaged("a stream's block is not named by an ID")
	}
	base, data := parseRawID(name), s.string()
	s.packed += len(data)
	s.items.open(data, listpack)
	live, deleted := s.items.int(), s.items.int()
	s.fields = s.fields[:0]
	for range s.items.int() {
		s.fields = append(s.fields, s.items.text())
	}
	if s.items.int() != 0 {
		damaged("a stream's block has a wrong header")
	}
	for perBlock := 1; s.items.more(); { // a limit of one makes the store start a block too
		if id, exists := s.entry(base); exists {
			s.add(id, perBlock)
			live, perBlock = live-1, 0
		} else {
			deleted--
		}
	}
	if live != 0 || deleted != 0 {
		damaged("a stream's block does not have the entries that it states")
	}
}

// entry reads one into pairs, and reports false if it was deleted.
func (s *streamDecoder) entry(base stream.ID) (id stream.ID, exists bool) {
	before := s.items.count
	flags := s.items.int()
	id = stream.ID{Millis: base.Millis + uint64(s.items.int()), Seq: base.Seq + uint64(s.items.int())}
	s.pairs = s.pairs[:0]
	if flags&entrySameFields != 0 {
		for _, field := range s.fields {
			s.pairs = append(s.pairs, field, s.items.text())
		}
	} else {
		for range s.items.int() {
			s.pairs = append(s.pairs, s.items.text(), s.items.text())
		}
	}
	if count := s.items.count - before; s.items.int() != int64(count) || len(s.pairs) == 0 {
		damaged("a stream's entry does not have the fields that it states")
	}
	return id, flags&entryDeleted == 0
}

func (s *streamDecoder) add(id stream.ID, perBlock int) {
	if !s.History().LastID.Less(id) {
		damaged("a stream's entries are out of order")
	}
	s.Add(id, s.pairs, perBlock)
	// The store shares fields only within its own small blocks, so a few bytes here
	// could each stand for a copy of a huge name.
	const maxGrowth = 32
	if s.builder.Size() > chunk+maxGrowth*s.packed {
		unsupported("a stream that is mostly repeats of very long field names")
	}
}

func (s *streamDecoder) history() {
	length := s.length()
	history := store.StreamHistory{LastID: s.id(), Added: int64(length)}
	if s.valueType >= typeStream2 {
		s.id() // that of the first entry
		history.MaxDeleted, history.Added = s.id(), int64(s.length())
	}
	if length != uint64(s.Len()) || uint64(history.Added) < length || history.LastID.Less(s.TopID()) {
		damaged("a stream's length or last ID does not agree with its entries")
	}
	s.SetHistory(history)
}

// pendingEntry is a delivery whose owner may not be known yet.
type pendingEntry struct {
	id stream.ID
	store.Delivery
}

func (p pendingEntry) compare(id stream.ID) int {
	switch {
	case p.id.Less(id):
		return -1
	case p.id == id:
		return 0
	default:
		return +1
	}
}

func (s *streamDecoder) group() {
	name := s.string()
	if s.Group(name) != nil {
		damaged("a stream's group comes twice")
	}
	group := s.AddGroup(name, store.GroupPosition{})
	s.SetPosition(group, s.position())

	var pending []pendingEntry
	for range s.length() {
		next := pendingEntry{id: s.rawID(), Delivery: store.Delivery{Time: s.millis(), Count: int64(s.length())}}
		if len(pending) > 0 && !pending[len(pending)-1].id.Less(next.id) {
			damaged("a group's pending entries are out of order")
		}
		pending = append(pending, next)
	}
	for range s.length() {
		s.consumer(group, pending)
	}
	if s.valueType >= typeStream5 && s.length() > 0 {
		unsupported("a stream with entries that XNACK released; XCLAIM or XACK them first")
	}
	for _, p := range pending {
		if p.Owner == nil {
			damaged("a group's pending entry has no consumer")
		}
		s.Deliver(group, p.id, p.Delivery)
	}
}

// position reads how far a group has read. The first type has no count of that, and
// is taken to have had no other entries than those that remain.
func (s *streamDecoder) position() store.GroupPosition {
	p := store.GroupPosition{LastID: s.id(), Read: store.Unknown}
	switch {
	case s.valueType >= typeStream2:
		p.Read = int64(s.length())
	case s.Len() == 0 || p.LastID == s.History().LastID:
		p.Read = int64(s.Len())
	case p.LastID.Less(s.FirstID()):
		p.Read = 0
	case p.LastID == s.FirstID():
		p.Read = 1
	}
	return p
}

// consumer reads one, and marks what it owns among the group's pending entries.
func (s *streamDecoder) consumer(group *store.Group, pending []pendingEntry) {
	name := s.string()
	if group.Consumer(name) != nil {
		damaged("a group's consumer comes twice")
	}
	consumer, seen := s.AddConsumer(group, name), s.millis()
	times := store.ConsumerTimes{Seen: seen, Active: seen}
	if s.valueType >= typeStream3 {
		times.Active = s.millis()
	}
	s.SetTimes(consumer, times)
	for range s.length() {
		i, found := slices.BinarySearchFunc(pending, s.rawID(), pendingEntry.compare)
		if !found || pending[i].Owner != nil {
			damaged("a consumer has an entry that is not pending, or is another's")
		}
		pending[i].Owner = consumer
	}
}

// producers reads the state of XADD's IDMP option, which must not be in use.
func (s *streamDecoder) producers() {
	const defaultSeconds, defaultIDs = 100, 100
	if s.length() != defaultSeconds || s.length() != defaultIDs || s.length() != 0 {
		unsupported("a stream with idempotent producers, or settings for them; let their IDs lapse, " +
			"with XCFGSET's IDMP-DURATION and IDMP-MAXSIZE at 100")
	}
	s.length() // statistics: the IDs ever recorded,
	s.length() // and the repeats ever caught
}

func (in *input) id() stream.ID { return stream.ID{Millis: in.length(), Seq: in.length()} }

func (in *input) rawID() stream.ID { return parseRawID(in.fixed(rawIDSize)) }

func parseRawID(raw []byte) stream.ID {
	return stream.ID{Millis: binary.BigEndian.Uint64(raw), Seq: binary.BigEndian.Uint64(raw[8:])}
}
