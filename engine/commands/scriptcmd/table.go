// Package scriptcmd is the commands that load, call and stop scripts and functions.
package scriptcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/commands/internal/row"
)

const (
	// call is what every command that runs a script has.
	call      = engine.Script | engine.NoScript | engine.Stale | engine.SkipMonitor
	readWrite = call | engine.MayReplicate
	readOnly  = call | engine.ReadOnly
	manage    = engine.NoScript
	urgent    = engine.NoScript | engine.AllowBusy
)

var (
	updated = engine.CountedKeys(2, engine.Updates)
	read    = engine.CountedKeys(2, engine.Reads)
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "scripting", Category: acl.Scripting, Commands: []engine.Command{
	{Name: "eval", Arity: -3, Flags: readWrite, Keys: updated, Run: eval, Summary: "Runs a Lua script."},
	{Name: "eval_ro", Arity: -3, Flags: readOnly, Keys: read, Run: eval, Summary: "Runs a Lua script that may not write."},
	{Name: "evalsha", Arity: -3, Flags: readWrite, Keys: updated, Run: evalsha, Summary: "Runs a cached script, by its SHA-1."},
	{Name: "evalsha_ro", Arity: -3, Flags: readOnly, Keys: read, Run: evalsha, Summary: "Runs a cached script that may not write."},
	{Name: "fcall", Arity: -3, Flags: readWrite, Keys: updated, Run: fcall, Summary: "Calls a function, in any language."},
	{Name: "fcall_ro", Arity: -3, Flags: readOnly, Keys: read, Run: fcall, Summary: "Calls a function that has the flag no-writes."},

	{Name: "script", Arity: -2, Summary: "Manages the script cache.", Subcommands: []engine.Command{
		{Name: "load", Arity: 3, Flags: manage | engine.Stale, Run: scriptLoad, Usage: "<script>", Summary: "Caches a script for good, and gives its SHA-1."},
		{Name: "exists", Arity: -3, Flags: manage, Run: scriptExists, Usage: "<sha1> [<sha1> ...]", Summary: "Tells which scripts are cached."},
		{Name: "show", Arity: 3, Flags: manage, Run: scriptShow, Usage: "<sha1>", Summary: "Gives a cached script's text."},
		{Name: "flush", Arity: -2, Flags: manage, Run: scriptFlush, Usage: "[ASYNC|SYNC]", Summary: "Empties the cache."},
		{Name: "kill", Arity: 2, Flags: urgent, Run: kill, Summary: "Stops the running script or function, and undoes its writes."},
	}},
	{Name: "function", Arity: -2, Summary: "Manages the libraries of functions.", Subcommands: []engine.Command{
		{Name: "load", Arity: -3, Flags: manage | row.Grow, Prepare: compile, Run: functionLoad, Usage: "[REPLACE] <code>", Summary: "Loads a Lua library or a WebAssembly module."},
		{Name: "delete", Arity: 3, Flags: manage | row.Shrink, Run: functionDelete, Usage: "<library>", Summary: "Removes a library."},
		{Name: "flush", Arity: -2, Flags: manage | row.Shrink, Run: functionFlush, Usage: "[ASYNC|SYNC]", Summary: "Removes every library."},
		{Name: "list", Arity: -2, Flags: manage, Run: functionList, Usage: "[LIBRARYNAME <pattern>] [WITHCODE]", Summary: "Describes the libraries and their functions."},
		{Name: "stats", Arity: 2, Flags: urgent, Run: functionStats, Summary: "Describes the running function, and counts what is loaded."},
		{Name: "kill", Arity: 2, Flags: urgent, Run: kill, Summary: "Stops the running script or function, and undoes its writes."},
	}},
}}
