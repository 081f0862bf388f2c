package store

import (
	"iter"

	"github.com/tidwall/btree"

	"github.com/tenon-server/tenon/engine/store/stream"
)

// Group is a consumer group. It is changed through its Stream.
//
// An entry that was delivered and not yet acknowledged is pending. It is then in
// the group's index, and in that of the one consumer that owns it.
type Group struct {
	stream    *streamObject
	name      string
	position  GroupPosition
	consumers btree.Map[string, *Consumer]
	pending   stream.Index[Delivery]
	bytes     int // of its consumers and pending entries
}

// GroupPosition is how far a group has read.
type GroupPosition struct {
	LastID stream.ID
	// Read counts the entries up to LastID that the stream has ever had, or is Unknown.
	Read int64
}

// Consumer is a member of a group.
type Consumer struct {
	name    string
	times   ConsumerTimes
	pending stream.Index[struct{}]
}

// ConsumerTimes is when a consumer last asked for entries, and when it last got
// one, or Unknown. Both are in Unix milliseconds.
type ConsumerTimes struct{ Seen, Active int64 }

// Delivery is the state of a pending entry. The zero value stands for none.
type Delivery struct {
	Owner *Consumer
	// Time is that of the last delivery, in Unix milliseconds.
	Time  int64
	Count int64
}

// The memory of each part, with its share of the trees that hold it.
const (
	groupBytes    = 480
	consumerBytes = 180
	deliveryBytes = 76
)

// Name returns the group's name.
func (g *Group) Name() string { return g.name }

// Position returns how far the group has read.
func (g *Group) Position() GroupPosition { return g.position }

// Consumer returns the consumer with the given name, or nil.
func (g *Group) Consumer(name []byte) *Consumer {
	c, _ := g.consumers.Get(string(name))
	return c
}

// ConsumerCount returns the number of consumers.
func (g *Group) ConsumerCount() int { return g.consumers.Len() }

// Consumers returns the consumers in order of name. None may come or go meanwhile.
func (g *Group) Consumers() iter.Seq[*Consumer] { return inOrder(&g.consumers) }

// PendingCount returns the number of pending entries.
func (g *Group) PendingCount() int { return g.pending.Len() }

// Delivery returns the state of an entry, if it is pending.
func (g *Group) Delivery(id stream.ID) (Delivery, bool) { return g.pending.Get(id) }

// LastPending returns the greatest pending ID, or zero.
func (g *Group) LastPending() stream.ID {
	id, _, _ := g.pending.Floor(stream.MaxID)
	return id
}

// Pending returns the pending entries in r: those of owner, or all if that is nil.
// They must not change meanwhile.
func (g *Group) Pending(r stream.Range, owner *Consumer) iter.Seq2[stream.ID, Delivery] {
	return func(yield func(stream.ID, Delivery) bool) {
		if owner == nil {
			g.pending.In(r)(yield)
			return
		}
		for id := range owner.pending.In(r) {
			if delivery, _ := g.pending.Get(id); !yield(id, delivery) {
				return
			}
		}
	}
}

// Name returns the consumer's name.
func (c *Consumer) Name() string { return c.name }

// Times returns when the consumer was last heard from.
func (c *Consumer) Times() ConsumerTimes { return c.times }

// PendingCount returns the number of pending entries that the consumer owns.
func (c *Consumer) PendingCount() int { return c.pending.Len() }

func inOrder[T any](byName *btree.Map[string, T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		if byName != nil {
			byName.Scan(func(_ string, item T) bool { return yield(item) })
		}
	}
}

// Group returns the group with the given name, or nil.
func (s *Stream) Group(name []byte) (g *Group) {
	if groups := s.read().groups; groups != nil {
		g, _ = groups.Get(string(name))
	}
	return g
}

// GroupCount returns the number of groups.
func (s *Stream) GroupCount() int {
	if groups := s.read().groups; groups != nil {
		return groups.Len()
	}
	return 0
}

// Groups returns the groups in order of name. None may come or go meanwhile.
func (s *Stream) Groups() iter.Seq[*Group] { return inOrder(s.read().groups) }

// AddGroup creates a group, whose name must be new.
func (s *Stream) AddGroup(name []byte, position GroupPosition) *Group {
	g := &Group{stream: s.existing(), name: string(name), position: position}
	g.stream.setGroup(s.annotate(), g, true)
	return g
}

// RemoveGroup deletes a group with all that it holds, in constant time.
func (s *Stream) RemoveGroup(g *Group) { g.stream.setGroup(s.annotate(), g, false) }

// SetPosition moves a group.
func (s *Stream) SetPosition(g *Group, position GroupPosition) {
	assign(s.annotate(), &g.position, position)
}

// AddConsumer creates a consumer, whose name must be new, as seen now.
func (s *Stream) AddConsumer(g *Group, name []byte) *Consumer {
	c := &Consumer{name: string(name), times: ConsumerTimes{Seen: s.db.store.Now, Active: Unknown}}
	g.setConsumer(s.annotate(), c, true)
	return c
}

// RemoveConsumer deletes a consumer, and the pending entries that it owns.
func (s *Stream) RemoveConsumer(g *Group, c *Consumer) { g.setConsumer(s.annotate(), c, false) }

// SetTimes notes when a consumer was heard from. Like a key's last use, that is
// not a change to propagate; but it is undone.
func (s *Stream) SetTimes(c *Consumer, times ConsumerTimes) {
	if c.times != times {
		s.preserve()
		assign(s.db.store.recording(), &c.times, times)
	}
}

// Deliver makes an entry pending, or changes its state if it already is.
func (s *Stream) Deliver(g *Group, id stream.ID, delivery Delivery) {
	s.preserve()
	s.noteDelivery(g, id, g.exchange(id, delivery))
}

// Acknowledge ends an entry's time as pending, and reports whether it was.
func (s *Stream) Acknowledge(g *Group, id stream.ID) bool {
	s.preserve()
	old := g.exchange(id, Delivery{})
	if old.Owner != nil {
		s.noteDelivery(g, id, old)
	}
	return old.Owner != nil
}

func (s *Stream) noteDelivery(g *Group, id stream.ID, old Delivery) {
	if j := s.annotate(); j != nil {
		j.onUndo(deliveryBytes, func() { g.exchange(id, old) })
	}
}

// exchange sets the state of an entry, and returns the one that it had.
func (g *Group) exchange(id stream.ID, next Delivery) (old Delivery) {
	if next.Owner == nil {
		old, _ = g.pending.Delete(id)
	} else {
		old, _ = g.pending.Set(id, next)
	}
	if old.Owner != nil && old.Owner != next.Owner {
		old.Owner.pending.Delete(id)
		g.charge(-deliveryBytes)
	}
	if next.Owner != nil && old.Owner != next.Owner {
		next.Owner.pending.Set(id, struct{}{})
		g.charge(+deliveryBytes)
	}
	return old
}

func (g *Group) charge(bytes int) {
	g.bytes += bytes
	g.stream.groupBytes += bytes
}

// setGroup puts g in the stream or takes it out. It records its undo in j, unless
// that is nil.
func (o *streamObject) setGroup(j *journal, g *Group, present bool) {
	if o.groups == nil {
		o.groups = new(btree.Map[string, *Group])
	}
	own := groupBytes + len(g.name)
	if present {
		o.groups.Set(g.name, g)
		o.groupBytes += own + g.bytes
	} else {
		o.groups.Delete(g.name)
		o.groupBytes -= own + g.bytes
	}
	if j != nil {
		j.onUndo(own, func() { o.setGroup(nil, g, !present) })
	}
}

// setConsumer is setGroup for a consumer. One that is put in owns no entries.
func (g *Group) setConsumer(j *journal, c *Consumer, present bool) {
	own := consumerBytes + len(c.name)
	if present {
		g.consumers.Set(c.name, c)
		g.charge(+own)
	} else {
		g.disown(j, c)
		g.consumers.Delete(c.name)
		g.charge(-own)
	}
	if j != nil {
		j.onUndo(own, func() { g.setConsumer(nil, c, !present) })
	}
}

// disown drops all of a consumer's pending entries.
func (g *Group) disown(j *journal, c *Consumer) {
	owned := c.pending
	c.pending = stream.Index[struct{}]{}
	var dropped []Delivery // old values, so they do not count against a call
	for id := range owned.In(stream.All) {
		if old := g.exchange(id, Delivery{}); j != nil {
			dropped = append(dropped, old)
		}
	}
	if j != nil {
		j.onUndo(0, func() {
			for id := range owned.In(stream.All) {
				g.exchange(id, dropped[0])
				dropped = dropped[1:]
			}
		})
	}
}

// clone returns a copy of g, to be put in o.
func (g *Group) clone(o *streamObject) *Group {
	clone := &Group{stream: new(streamObject), name: g.name, position: g.position}
	owners := make(map[*Consumer]*Consumer, g.consumers.Len())
	for c := range g.Consumers() {
		owners[c] = &Consumer{name: c.name, times: c.times}
		clone.setConsumer(nil, owners[c], true)
	}
	for id, delivery := range g.pending.In(stream.All) {
		delivery.Owner = owners[delivery.Owner]
		clone.exchange(id, delivery)
	}
	clone.stream = o // only now, because setGroup charges it for the whole group
	return clone
}
