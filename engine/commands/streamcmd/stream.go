// Package streamcmd is the commands on streams and their consumer groups.
package streamcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/row"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "stream", Category: acl.Stream, Commands: []engine.Command{
	{Name: "xadd", Arity: -5, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: xadd, Summary: "Appends an entry."},
	{Name: "xtrim", Arity: -4, Flags: row.Shrink, Keys: row.Writes, Run: xtrim, Summary: "Removes the oldest entries."},
	{Name: "xdel", Arity: -3, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: xdel, Summary: "Removes entries by ID."},
	{Name: "xsetid", Arity: -3, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: xsetid, Summary: "Sets the last ID given out."},
	{Name: "xlen", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Inspects, Run: xlen, Summary: "Counts the entries."},
	{Name: "xrange", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: xrange, Summary: "Gives the entries between two IDs."},
	{Name: "xrevrange", Arity: -4, Flags: row.Read, Keys: row.Reads, Run: xrevrange, Summary: "Gives the entries between two IDs, newest first."},
	{Name: "xread", Arity: -4, Flags: row.Read | engine.Blocking, Keys: readKeys, Run: xread, Summary: "Gives the entries after an ID, and can wait for some."},
	{Name: "xreadgroup", Arity: -7, Flags: row.Shrink | engine.Blocking, Keys: readKeys, Run: xreadgroup, Summary: "Delivers entries to a consumer, and can wait for some."},
	{Name: "xack", Arity: -4, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: xack, Summary: "Marks pending entries as done."},
	{Name: "xpending", Arity: -3, Flags: row.Read, Keys: row.Reads, Run: xpending, Summary: "Describes a group's pending entries."},
	{Name: "xclaim", Arity: -6, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: xclaim, Summary: "Hands the given pending entries to a consumer."},
	{Name: "xautoclaim", Arity: -6, Flags: row.Shrink | row.Fast, Keys: row.Writes, Run: xautoclaim, Summary: "Finds idle pending entries and hands them to a consumer."},
	{Name: "xgroup", Arity: -2, Summary: "Manages consumer groups.", Subcommands: []engine.Command{
		{Name: "create", Arity: -5, Flags: row.Grow, Keys: writesSecond, Run: createGroup, Usage: "<key> <group> <id|$> [MKSTREAM] [ENTRIESREAD <count>]", Summary: "Creates a group."},
		{Name: "setid", Arity: -5, Flags: row.Shrink, Keys: writesSecond, Run: setGroupID, Usage: "<key> <group> <id|$> [ENTRIESREAD <count>]", Summary: "Sets how far a group has read."},
		{Name: "destroy", Arity: 4, Flags: row.Shrink, Keys: writesSecond, Run: destroyGroup, Usage: "<key> <group>", Summary: "Removes a group."},
		{Name: "createconsumer", Arity: 5, Flags: row.Grow, Keys: writesSecond, Run: createConsumer, Usage: "<key> <group> <consumer>", Summary: "Adds a consumer to a group."},
		{Name: "delconsumer", Arity: 5, Flags: row.Shrink, Keys: writesSecond, Run: deleteConsumer, Usage: "<key> <group> <consumer>", Summary: "Removes a consumer, with its pending entries."},
	}},
	{Name: "xinfo", Arity: -2, Summary: "Describes a stream, its groups or their consumers.", Subcommands: []engine.Command{
		{Name: "stream", Arity: -3, Flags: row.Read, Keys: readsSecond, Run: infoStream, Usage: "<key> [FULL [COUNT <count>]]", Summary: "Describes a stream."},
		{Name: "groups", Arity: 3, Flags: row.Read, Keys: readsSecond, Run: infoGroups, Usage: "<key>", Summary: "Describes a stream's groups."},
		{Name: "consumers", Arity: 4, Flags: row.Read, Keys: readsSecond, Run: infoConsumers, Usage: "<key> <group>", Summary: "Describes a group's consumers."},
	}},
}}

var (
	readKeys     = engine.FoundKeys(findReadKeys, engine.Reads)
	readsSecond  = engine.KeyAt(2, engine.Reads)
	writesSecond = engine.KeyAt(2, engine.Writes)
)
