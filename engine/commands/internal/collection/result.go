package collection

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

// StoreList ends a command that stores its result, as a list. It replaces the key,
// or deletes it if the result is empty, and replies with the result's length.
func StoreList(c *engine.Call, key []byte, event string, values [][]byte) error {
	return storeResult(c, key, pubsub.List, event, values, (*store.Ref).StoreList)
}

// StoreSet is StoreList for a set.
func StoreSet(c *engine.Call, key []byte, event string, members [][]byte) error {
	return storeResult(c, key, pubsub.Set, event, members, (*store.Ref).StoreSet)
}

// StoreZSet is StoreList for a sorted set.
func StoreZSet(c *engine.Call, key []byte, event string, members []store.Scored) error {
	return storeResult(c, key, pubsub.ZSet, event, members, (*store.Ref).StoreZSet)
}

func storeResult[T any](c *engine.Call, key []byte, class pubsub.Events, event string, items []T, fill func(*store.Ref, []T)) error {
	target := c.DB.Open(key)
	if len(items) > 0 {
		fill(&target, items)
		c.Notify(class, event, key)
	} else if target.Delete() {
		c.Notify(pubsub.Generic, "del", key)
	}
	return c.Int(len(items))
}

// RecordBatch is how many elements go in one substituted record, so that none has
// more arguments than a request may.
const RecordBatch = 1024
