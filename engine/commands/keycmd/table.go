// Package keycmd is the commands on keys of any type, and on whole databases.
package keycmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/row"
)

var (
	moved     = row.Updates.And(engine.KeyAt(2, engine.Writes))
	copied    = row.Reads.And(engine.KeyAt(2, engine.Writes))
	described = engine.KeyAt(2, engine.Inspects)
)

func allKeys(access engine.Access) engine.Keys { return engine.KeyRange(1, -1, 1, access) }

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "generic", Category: acl.Keyspace, Commands: []engine.Command{
	{Name: "del", Arity: -2, Flags: row.Shrink, Keys: allKeys(engine.Writes), Run: del, Summary: "Deletes keys."},
	{Name: "unlink", Arity: -2, Flags: row.Shrink | row.Fast, Keys: allKeys(engine.Writes), Run: del, Summary: "Deletes keys, as DEL does."},
	{Name: "exists", Arity: -2, Flags: row.Read | row.Fast, Keys: allKeys(engine.Inspects), Run: exists, Summary: "Counts the keys that exist."},
	{Name: "touch", Arity: -2, Flags: row.Read | row.Fast, Keys: allKeys(engine.Inspects), Run: touch, Summary: "Marks keys as used, and counts those that exist."},
	{Name: "type", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Inspects, Run: typeOf, Summary: "Gives the type of a key's value."},
	{Name: "rename", Arity: 3, Flags: row.Shrink, Keys: moved, Run: rename, Summary: "Renames a key, replacing any of the new name."},
	{Name: "renamenx", Arity: 3, Flags: row.Shrink | row.Fast, Keys: moved, Run: renamenx, Summary: "Renames a key unless the new name is taken."},
	{Name: "move", Arity: 3, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: move, Summary: "Moves a key to another database."},
	{Name: "copy", Arity: -3, Flags: row.Grow, Keys: copied, Run: copyKey, Summary: "Copies a key's value to another key."},

	{Name: "expire", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: setExpiry(second, fromNow), Summary: "Makes a key expire after some seconds."},
	{Name: "pexpire", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: setExpiry(millisecond, fromNow), Summary: "Makes a key expire after some milliseconds."},
	{Name: "expireat", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: setExpiry(second, fromEpoch), Summary: "Makes a key expire at a Unix time in seconds."},
	{Name: "pexpireat", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: setExpiry(millisecond, fromEpoch), Summary: "Makes a key expire at a Unix time in milliseconds."},
	{Name: "persist", Arity: 2, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: persist, Summary: "Removes a key's expiry."},
	{Name: "ttl", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Reads, Run: getExpiry(second, fromNow), Summary: "Gives the seconds until a key expires."},
	{Name: "pttl", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Reads, Run: getExpiry(millisecond, fromNow), Summary: "Gives the milliseconds until a key expires."},
	{Name: "expiretime", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Reads, Run: getExpiry(second, fromEpoch), Summary: "Gives the Unix time at which a key expires, in seconds."},
	{Name: "pexpiretime", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Reads, Run: getExpiry(millisecond, fromEpoch), Summary: "Gives the Unix time at which a key expires, in milliseconds."},

	{Name: "keys", Arity: 2, Flags: row.Read, Categories: acl.Dangerous, Run: keys, Summary: "Gives every key that matches a pattern."},
	{Name: "scan", Arity: -2, Flags: row.Read, Run: scan, Summary: "Walks the keys, a few at a time."},
	{Name: "randomkey", Arity: 1, Flags: row.Read, Run: randomkey, Summary: "Gives a key chosen at random."},
	{Name: "dbsize", Arity: 1, Flags: row.Read | row.Fast, Run: dbsize, Summary: "Counts the keys."},
	{Name: "flushdb", Arity: -1, Flags: row.Shrink, Categories: acl.Dangerous, Run: flushdb, Summary: "Deletes every key of the selected database."},
	{Name: "flushall", Arity: -1, Flags: row.Shrink, Categories: acl.Dangerous, Run: flushall, Summary: "Deletes every key of every database."},
	{Name: "swapdb", Arity: 3, Flags: row.Shrink | row.Fast, Categories: acl.Dangerous, Run: swapdb, Summary: "Exchanges the contents of two databases."},

	{Name: "object", Arity: -2, Summary: "Describes how a key is stored.", Subcommands: []engine.Command{
		{Name: "encoding", Arity: 3, Flags: row.Read, Keys: described, Run: describe(encoding), Usage: "<key>", Summary: "Gives Redis's name for the nearest encoding."},
		{Name: "freq", Arity: 3, Flags: row.Read, Keys: described, Run: describe(frequency), Usage: "<key>", Summary: "Gives the key's use count, under an LFU policy."},
		{Name: "idletime", Arity: 3, Flags: row.Read, Keys: described, Run: describe(idleTime), Usage: "<key>", Summary: "Gives the seconds since the key was used."},
		{Name: "refcount", Arity: 3, Flags: row.Read, Keys: described, Run: describe(refCount), Usage: "<key>", Summary: "Gives 1: values are never shared."},
	}},
}}
