// Package pubsub keeps who is subscribed to what, and the classes of keyspace
// events. Delivery is the engine's.
package pubsub

import (
	"iter"
	"maps"
	"slices"

	"github.com/tenon-server/tenon/engine/glob"
)

// Kind is a namespace of subscriptions.
type Kind uint8

// The kinds of subscription.
const (
	Channel Kind = iota
	Pattern
	Shard
	kinds
)

// Hub holds the subscriptions of subscribers of type S. The zero value is empty and ready.
type Hub[S comparable] struct {
	subscribers [kinds]relation[string, S]
	names       [kinds]relation[S, string]
	patterns    map[string]glob.Pattern
}

// Subscribe adds a subscription, unless it exists. A pattern that does not compile
// matches nothing.
func (h *Hub[S]) Subscribe(s S, kind Kind, name string) {
	if kind == Pattern && h.subscribers[kind][name] == nil {
		if h.patterns == nil {
			h.patterns = map[string]glob.Pattern{}
		}
		h.patterns[name], _ = glob.Compile(name)
	}
	h.subscribers[kind].add(name, s)
	h.names[kind].add(s, name)
}

// Unsubscribe removes a subscription, if it exists.
func (h *Hub[S]) Unsubscribe(s S, kind Kind, name string) {
	h.subscribers[kind].remove(name, s)
	h.names[kind].remove(s, name)
	if kind == Pattern && h.subscribers[kind][name] == nil {
		delete(h.patterns, name)
	}
}

// Drop removes every subscription of s.
func (h *Hub[S]) Drop(s S) {
	for kind := range kinds {
		for name := range h.names[kind][s] {
			h.Unsubscribe(s, kind, name)
		}
	}
}

// Subscriptions returns the names that s is subscribed to, in order.
func (h *Hub[S]) Subscriptions(s S, kind Kind) []string {
	return slices.Sorted(maps.Keys(h.names[kind][s]))
}

// Count returns how many names s is subscribed to.
func (h *Hub[S]) Count(s S, kind Kind) int { return len(h.names[kind][s]) }

// Names returns the names that have a subscriber.
func (h *Hub[S]) Names(kind Kind) iter.Seq[string] { return maps.Keys(h.subscribers[kind]) }

// Len returns how many names have a subscriber.
func (h *Hub[S]) Len(kind Kind) int { return len(h.subscribers[kind]) }

// Subscribers returns how many are subscribed to name.
func (h *Hub[S]) Subscribers(kind Kind, name []byte) int {
	return len(h.subscribers[kind][string(name)])
}

// Delivery is one copy of a message. Pattern is set if Kind is Pattern.
type Delivery[S comparable] struct {
	To      S
	Kind    Kind
	Pattern string
}

// Deliveries returns the copies due of a message on a Channel or Shard channel.
func (h *Hub[S]) Deliveries(kind Kind, channel []byte) iter.Seq[Delivery[S]] {
	return func(yield func(Delivery[S]) bool) {
		for s := range h.subscribers[kind][string(channel)] {
			if !yield(Delivery[S]{To: s, Kind: kind}) {
				return
			}
		}
		if kind == Shard {
			return
		}
		for name, pattern := range h.patterns {
			if !pattern.Match(channel) {
				continue
			}
			for s := range h.subscribers[Pattern][name] {
				if !yield(Delivery[S]{To: s, Kind: Pattern, Pattern: name}) {
					return
				}
			}
		}
	}
}

// relation maps each key to a set of values, none of them empty.
type relation[K, V comparable] map[K]map[V]struct{}

func (r *relation[K, V]) add(key K, value V) {
	if *r == nil {
		*r = relation[K, V]{}
	}
	if (*r)[key] == nil {
		(*r)[key] = map[V]struct{}{}
	}
	(*r)[key][value] = struct{}{}
}

func (r *relation[K, V]) remove(key K, value V) {
	delete((*r)[key], value)
	if len((*r)[key]) == 0 {
		delete(*r, key)
	}
}
