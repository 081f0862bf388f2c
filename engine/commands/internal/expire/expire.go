// Package expire changes a key's expiry for a command, with its event and record.
package expire

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/store"
)

// At makes an existing key expire at a time in Unix milliseconds, or deletes it if
// that has passed.
func At(c *engine.Call, key *store.Ref, at int64) {
	if c.Engine.Store.Passed(at) {
		key.Delete()
		c.Notify(pubsub.Generic, "del", key.Key())
		c.Substitute("DEL").Arg(key.Key())
		return
	}
	key.SetExpiry(max(at, 1)) // a replay may bring any time, and 0 would mean never
	c.Notify(pubsub.Generic, "expire", key.Key())
	c.Substitute("PEXPIREAT").Arg(key.Key()).Int(at)
}

// Never removes the key's expiry, and reports whether it had one.
func Never(c *engine.Call, key *store.Ref) bool {
	if key.ExpireAt() == 0 {
		return false
	}
	key.SetExpiry(0)
	c.Notify(pubsub.Generic, "persist", key.Key())
	c.Substitute("PERSIST").Arg(key.Key())
	return true
}
