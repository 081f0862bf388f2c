package streamcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// member is a consumer at work on a stream. What XREADGROUP and the claims do
// depends on the clock, so they make their changes through a member, which
// propagates each as a command that does not.
type member struct {
	call     *engine.Call
	stream   store.Stream
	group    *store.Group
	consumer *store.Consumer
}

// join finds or creates a consumer, and notes that it was seen.
func join(c *engine.Call, s *store.Stream, g *store.Group, name []byte) member {
	consumer := g.Consumer(name)
	if consumer == nil {
		consumer = s.AddConsumer(g, name)
		c.Notify(pubsub.Stream, "xgroup-createconsumer", s.Key())
		c.Substitute("XGROUP").Word("CREATECONSUMER").Arg(s.Key()).Word(g.Name()).Arg(name)
	}
	s.SetTimes(consumer, store.ConsumerTimes{Seen: c.Now(), Active: consumer.Times().Active})
	return member{c, *s, g, consumer}
}

// markActive notes that the consumer got an entry.
func (m *member) markActive() {
	m.stream.SetTimes(m.consumer, store.ConsumerTimes{Seen: m.call.Now(), Active: m.call.Now()})
}

// take makes an entry pending for the consumer, as delivered count times, last at time.
func (m *member) take(id stream.ID, time, count int64) {
	m.stream.Deliver(m.group, id, store.Delivery{Owner: m.consumer, Time: time, Count: count})
	if record := m.call.Substitute("XCLAIM"); record != nil {
		record.Arg(m.stream.Key()).Word(m.group.Name()).Word(m.consumer.Name()).Int(0)
		recordID(record, id).Word("TIME").Int(time).Word("RETRYCOUNT").Int(count).Word("FORCE").Word("JUSTID")
	}
}

// forget drops an entry that was deleted from the stream, if it is pending.
func (m *member) forget(id stream.ID) {
	if m.stream.Acknowledge(m.group, id) {
		recordID(m.call.Substitute("XACK").Arg(m.stream.Key()).Word(m.group.Name()), id)
	}
}

// advance moves the group.
func (m *member) advance(position store.GroupPosition) {
	m.stream.SetPosition(m.group, position)
	if record := m.call.Substitute("XGROUP"); record != nil {
		record.Word("SETID").Arg(m.stream.Key()).Word(m.group.Name())
		recordID(record, position.LastID).Word("ENTRIESREAD").Int(position.Read)
	}
}
