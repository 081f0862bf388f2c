// Package servercmd is the commands that describe, configure and stop the server.
package servercmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/row"
)

const (
	admin     = engine.Admin | engine.NoScript | row.Anytime
	slowAdmin = engine.Admin | row.Anytime
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "server", Commands: []engine.Command{
	{Name: "time", Arity: 1, Flags: row.Anytime | row.Fast, Run: serverTime, Summary: "Gives the Unix time, in seconds and microseconds."},
	{Name: "info", Arity: -1, Flags: row.Anytime, Categories: acl.Dangerous, Run: info, Summary: "Gives the server's figures."},
	{Name: "lolwut", Arity: -1, Flags: row.Read | row.Fast, Run: lolwut, Summary: "Gives the server's version."},
	{Name: "monitor", Arity: 1, Flags: admin, Run: monitor, Summary: "Shows every command that the server runs."},
	{Name: "cluster", Arity: -2, Flags: row.Anytime | engine.NoScript, Run: noCluster, Summary: "Tells that there is no cluster."},
	{Name: "readonly", Arity: 1, Flags: row.Anytime | row.Fast, Categories: acl.Connection, Run: noCluster, Summary: "Tells that there is no cluster."},
	{Name: "readwrite", Arity: 1, Flags: row.Anytime | row.Fast, Categories: acl.Connection, Run: noCluster, Summary: "Tells that there is no cluster."},

	{Name: "config", Arity: -2, Summary: "Reads and changes settings.", Subcommands: []engine.Command{
		{Name: "get", Arity: -3, Flags: admin, Run: configGet, Usage: "<pattern> [<pattern> ...]", Summary: "Gives the settings that match."},
		{Name: "set", Arity: -4, Flags: admin, Run: configSet, Usage: "<name> <value> [<name> <value> ...]", Summary: "Changes settings, all or none."},
		{Name: "rewrite", Arity: 2, Flags: admin, Run: configRewrite, Summary: "Saves the settings in the config file."},
		{Name: "resetstat", Arity: 2, Flags: admin, Run: resetStats, Summary: "Clears the counters that INFO shows."},
	}},
	{Name: "command", Arity: -1, Flags: row.Anytime, Categories: acl.Connection, Run: commandInfo, Summary: "Describes the commands.", Subcommands: []engine.Command{
		{Name: "count", Arity: 2, Flags: row.Anytime, Categories: acl.Connection, Run: commandCount, Summary: "Counts the commands."},
		{Name: "list", Arity: -2, Flags: row.Anytime, Categories: acl.Connection, Run: commandList, Usage: "[FILTERBY ACLCAT|PATTERN|MODULE <value>]", Summary: "Names the commands."},
		{Name: "info", Arity: -2, Flags: row.Anytime, Categories: acl.Connection, Run: commandInfo, Usage: "[<command> ...]", Summary: "Gives commands' arities, flags and keys."},
		{Name: "docs", Arity: -2, Flags: row.Anytime, Categories: acl.Connection, Run: commandDocs, Usage: "[<command> ...]", Summary: "Gives commands' summaries."},
		{Name: "getkeys", Arity: -3, Flags: row.Anytime, Categories: acl.Connection, Run: getKeys(false), Usage: "<command> [<arg> ...]", Summary: "Picks the keys out of a command."},
		{Name: "getkeysandflags", Arity: -3, Flags: row.Anytime, Categories: acl.Connection, Run: getKeys(true), Usage: "<command> [<arg> ...]", Summary: "Picks the keys out of a command, with what it does to them."},
	}},
	{Name: "slowlog", Arity: -2, Summary: "Reads the log of slow commands.", Subcommands: []engine.Command{
		{Name: "get", Arity: -2, Flags: slowAdmin, Run: slowlogGet, Usage: "[<count>]", Summary: "Gives the newest entries: 10, or all for -1."},
		{Name: "len", Arity: 2, Flags: slowAdmin, Run: slowlogLen, Summary: "Counts the entries."},
		{Name: "reset", Arity: 2, Flags: slowAdmin, Run: slowlogReset, Summary: "Empties the log."},
	}},
	{Name: "latency", Arity: -2, Summary: "Describes how long commands take.", Subcommands: []engine.Command{
		{Name: "latest", Arity: 2, Flags: admin, Run: latencyLatest, Summary: "Gives each event's last delay and its worst, in milliseconds."},
		{Name: "history", Arity: 3, Flags: admin, Run: latencyHistory, Usage: "<event>", Summary: "Gives an event's recent delays."},
		{Name: "reset", Arity: -2, Flags: admin, Run: latencyReset, Usage: "[<event> ...]", Summary: "Forgets events, or all of them."},
		{Name: "doctor", Arity: 2, Flags: admin, Run: latencyDoctor, Summary: "Sums up the delays in words."},
		{Name: "histogram", Arity: -2, Flags: admin, Run: latencyHistogram, Usage: "[<command> ...]", Summary: "Gives the spread of commands' times, under latency-tracking."},
	}},
	{Name: "memory", Arity: -2, Summary: "Describes the use of memory.", Subcommands: []engine.Command{
		{Name: "usage", Arity: -3, Flags: row.Read, Keys: engine.KeyAt(2, engine.Inspects), Run: memoryUsage, Usage: "<key> [SAMPLES <count>]", Summary: "Gives the bytes that a key and its value take."},
		{Name: "stats", Arity: 2, Run: memoryStats, Summary: "Gives the totals."},
		{Name: "purge", Arity: 2, Prepare: purge, Run: (*engine.Call).OK, Flags: engine.NoScript, Summary: "Gives free memory back to the system now."},
	}},
}}
