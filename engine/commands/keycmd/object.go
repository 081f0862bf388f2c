package keycmd

import (
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

const policyNote = " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

// describe returns a handler that gives null for a missing key, and asks reply
// about any other.
func describe(reply func(*engine.Call, *store.Ref) error) engine.Handler {
	return func(c *engine.Call) error {
		key := c.DB.Peek(c.Args[2])
		if !key.Exists() {
			return c.Null()
		}
		return reply(c, &key)
	}
}

var largeEncodings = map[store.Kind]string{
	store.KindList: "quicklist", store.KindSet: "hashtable", store.KindZSet: "skiplist",
	store.KindHash: "hashtable", store.KindStream: "stream",
}

func encoding(c *engine.Call, key *store.Ref) error {
	const longestEmbedded = 44
	value := (&store.String{Ref: *key}).Bytes()
	_, isInt := resp.ParseInt(value)
	switch {
	case !key.Packed():
		c.Reply.BulkString(largeEncodings[key.Kind()])
	case key.Kind() != store.KindString:
		c.Reply.BulkString("listpack")
	case isInt:
		c.Reply.BulkString("int")
	case len(value) <= longestEmbedded:
		c.Reply.BulkString("embstr")
	default:
		c.Reply.BulkString("raw")
	}
	return nil
}

func frequency(c *engine.Call, key *store.Ref) error {
	if !c.Engine.Store.Usage.Frequency {
		return resp.Error("ERR An LFU maxmemory policy is not selected, access frequency not tracked." + policyNote)
	}
	return c.Int(key.Frequency())
}

func idleTime(c *engine.Call, key *store.Ref) error {
	if c.Engine.Store.Usage.Frequency {
		return resp.Error("ERR An LFU maxmemory policy is selected, idle time not tracked." + policyNote)
	}
	return c.Int(int(key.Idle() / time.Second))
}

func refCount(c *engine.Call, _ *store.Ref) error { return c.Int(1) }
