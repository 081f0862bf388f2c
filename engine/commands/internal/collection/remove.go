package collection

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/pubsub"
)

// RemoveEach ends a command that removes items from its first key, and replies with
// how many there were. The keyspace event is the command's name.
func RemoveEach[T any](c *engine.Call, class pubsub.Events, items []T, remove func(T) bool) error {
	removed := 0
	for _, item := range items {
		if remove(item) {
			removed++
		}
	}
	if removed > 0 {
		c.Notify(class, c.Command.Name, c.Args[1])
	}
	return c.Int(removed)
}
