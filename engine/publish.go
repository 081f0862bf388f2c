package engine

import (
	"strconv"

	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Publish sends a message when the command commits, and returns how many copies are due.
func (c *Call) Publish(kind pubsub.Kind, channel, message []byte) (copies int) {
	for range c.Engine.PubSub.Deliveries(kind, channel) {
		copies++
	}
	if f := &c.Engine.effects; copies > 0 {
		f.list = append(f.list, effect{kind: effectPublish, channel: kind, key: f.keep(channel), data: f.keep(message)})
	}
	if c.Engine.stream != nil && c.reach() == toAll { // replicas have subscribers too
		c.Engine.newRecord(c.DB, "", toReplicas).Args(c.Args)
	}
	return copies
}

// Subscribe adds a subscription, and confirms it to the client with the word verb.
func (s *Session) Subscribe(verb string, kind pubsub.Kind, name string) {
	s.engine.PubSub.Subscribe(s, kind, name)
	s.confirm(verb, kind, &name)
}

// Unsubscribe ends the named subscriptions, or all of a kind if none is named, and
// confirms each to the client with the word verb.
func (s *Session) Unsubscribe(verb string, kind pubsub.Kind, names []string) {
	if len(names) == 0 {
		names = s.engine.PubSub.Subscriptions(s, kind)
	}
	if len(names) == 0 {
		s.confirm(verb, kind, nil)
	}
	for _, name := range names {
		s.engine.PubSub.Unsubscribe(s, kind, name)
		s.confirm(verb, kind, &name)
	}
}

// Subscribed reports whether the session has any subscription.
func (s *Session) Subscribed() bool { return s.subscribed }

func (s *Session) confirm(verb string, kind pubsub.Kind, name *string) {
	hub := &s.engine.PubSub
	plain, sharded := hub.Count(s, pubsub.Channel)+hub.Count(s, pubsub.Pattern), hub.Count(s, pubsub.Shard)
	s.subscribed = plain+sharded > 0
	s.out.Push(3)
	s.out.BulkString(verb)
	if name != nil {
		s.out.BulkString(*name)
	} else {
		s.out.Null()
	}
	if kind == pubsub.Shard {
		s.out.Int(int64(sharded))
	} else {
		s.out.Int(int64(plain))
	}
	s.pushed = len(s.out.Bytes)
}

// push adds an out-of-band message to the session's output. One that has stopped
// reading is dropped at its limit, so that it slows nobody.
func (s *Session) push(write func(out *resp.Buffer)) {
	if s.closing || s.closed {
		return
	}
	s.out.Limit = 0
	write(&s.out)
	s.enforceOutputLimit()
	s.Wake()
}

func (e *Engine) deliver(kind pubsub.Kind, channel, message []byte) {
	for delivery := range e.PubSub.Deliveries(kind, channel) {
		delivery.To.push(func(out *resp.Buffer) {
			switch delivery.Kind {
			case pubsub.Pattern:
				out.Push(4)
				out.BulkString("pmessage")
				out.BulkString(delivery.Pattern)
			case pubsub.Shard:
				out.Push(3)
				out.BulkString("smessage")
			default:
				out.Push(3)
				out.BulkString("message")
			}
			out.Bulk(channel)
			out.Bulk(message)
		})
	}
}

// notify holds back a keyspace event, if its class is published.
func (e *Engine) notify(db *store.DB, class pubsub.Events, event string, key []byte) {
	if e.Config.KeyspaceEvents&class != 0 {
		e.effects.addKey(effectNotify, db, event, key)
	}
}

func (e *Engine) publishEvent(db int, event string, key []byte) {
	var scratch [128]byte
	channel := func(prefix string, name []byte) []byte {
		return append(append(strconv.AppendInt(append(scratch[:0], prefix...), int64(db), 10), "__:"...), name...)
	}
	if e.Config.KeyspaceEvents&pubsub.Keyspace != 0 {
		e.deliver(pubsub.Channel, channel("__keyspace@", key), []byte(event))
	}
	if e.Config.KeyspaceEvents&pubsub.Keyevent != 0 {
		e.deliver(pubsub.Channel, channel("__keyevent@", []byte(event)), key)
	}
}
