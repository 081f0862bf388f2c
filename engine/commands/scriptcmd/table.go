// Package scriptcmd is the commands that load, call and stop scripts and functions.
package scriptcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/row"
)

const (
	// call is what every command that runs a script has.
	call      = engine.Script | engine.NoScript | engine.Stale | engine.SkipMonitor
	readWrite = call | engine.MayReplicate
	readOnly  = call | engine.ReadOnly
	manage    = engine.NoScript
	urgent    = engine.NoScript | engine.AllowBusy

	callUsage = "<function> <numkeys> [<key> ...] [<arg> ...]"
)

var (
	updated = engine.CountedKeys(2, engine.Updates)
	read    = engine.CountedKeys(2, engine.Reads)
	traced  = engine.CountedKeys(3, engine.Updates)
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "scripting", Category: acl.Scripting, Commands: []engine.Command{
	{Name: "eval", Arity: -3, Flags: readWrite, Keys: updated, Run: eval, Summary: "Runs a Lua script."},
	{Name: "eval_ro", Arity: -3, Flags: readOnly, Keys: read, Run: eval, Summary: "Runs a Lua script that may not write."},
	{Name: "evalsha", Arity: -3, Flags: readWrite, Keys: updated, Run: evalsha, Summary: "Runs a cached script, by its SHA-1."},
	{Name: "evalsha_ro", Arity: -3, Flags: readOnly, Keys: read, Run: evalsha, Summary: "Runs a cached script that may not write."},
	{Name: "fcall", Arity: -3, Flags: readWrite, Keys: updated, Prepare: awaitRestart, Run: fcall, Summary: "Calls a function, in any language."},
	{Name: "fcall_ro", Arity: -3, Flags: readOnly, Keys: read, Prepare: awaitRestart, Run: fcall, Summary: "Calls a function that has the flag no-writes."},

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
		{Name: "dump", Arity: 2, Flags: manage, Run: functionDump, Summary: "Gives every library, as a payload for RESTORE."},
		{Name: "restore", Arity: -3, Flags: manage | row.Grow, Prepare: compileAll, Run: functionRestore, Usage: "<payload> [FLUSH|APPEND|REPLACE]", Summary: "Loads all the libraries in a payload from DUMP, or none."},
		{Name: "list", Arity: -2, Flags: manage, Run: functionList, Usage: "[LIBRARYNAME <pattern>] [WITHCODE]", Summary: "Describes the libraries and their functions."},
		{Name: "stats", Arity: 2, Flags: urgent, Run: functionStats, Summary: "Describes the running function, and counts what is loaded."},
		{Name: "kill", Arity: 2, Flags: urgent, Run: kill, Summary: "Stops the running script or function, and undoes its writes."},

		{Name: "trace", Arity: -4, Flags: readWrite, Keys: traced, Run: functionTrace, Usage: callUsage, Summary: "Calls a function, and reports each thing that it did."},
		{Name: "dryrun", Arity: -4, Flags: readWrite | engine.NoMulti, Keys: traced, Prepare: prepareDryRun, Run: functionDryRun, Usage: callUsage, Summary: "Traces a call on a throwaway copy of the library, then undoes it."},
		{Name: "info", Arity: 2, Flags: urgent, Run: functionInfo, Summary: "Gives each library's language, size, checksum, load time and functions."},
		{Name: "logs", Arity: -2, Flags: urgent | engine.SkipMonitor, Run: functionLogs, Usage: "[<cursor>]", Summary: "Gives the latest lines that scripts and functions logged."},
		{Name: "metrics", Arity: 2, Flags: urgent, Run: functionMetrics, Summary: "Gives the calls and latency of each function, and the memory of each library."},
	}},
}}
