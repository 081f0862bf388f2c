// Package stringcmd is the commands on strings.
package stringcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/row"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "string", Category: acl.String, Commands: []engine.Command{
	{Name: "get", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Reads, Run: get, Summary: "Gives a key's string."},
	{Name: "mget", Arity: -2, Flags: row.Read | row.Fast, Keys: engine.KeyRange(1, -1, 1, engine.Reads), Run: mget, Summary: "Gives the strings of several keys."},
	{Name: "getdel", Arity: 2, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: getdel, Summary: "Gives a key's string, and deletes the key."},
	{Name: "getex", Arity: -2, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: getex, Summary: "Gives a key's string, and can change its expiry."},

	{Name: "set", Arity: -3, Flags: row.Grow, Keys: engine.KeyUpdatedIf("get", 3), Run: set, Summary: "Sets a key to a string, whatever it held."},
	{Name: "setnx", Arity: 3, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: setnx, Summary: "Sets a key unless it exists."},
	{Name: "setex", Arity: 4, Flags: row.Grow, Keys: row.Writes, Run: setFor(seconds), Summary: "Sets a key that expires after some seconds."},
	{Name: "psetex", Arity: 4, Flags: row.Grow, Keys: row.Writes, Run: setFor(millis), Summary: "Sets a key that expires after some milliseconds."},
	{Name: "getset", Arity: 3, Flags: row.Grow | row.Fast, Keys: row.Updates, Run: getset, Summary: "Sets a key, and gives its old string."},
	{Name: "mset", Arity: -3, Flags: row.Grow, Keys: engine.KeyRange(1, -1, 2, engine.Writes), Run: mset, Summary: "Sets several keys."},
	{Name: "msetnx", Arity: -3, Flags: row.Grow, Keys: engine.KeyRange(1, -1, 2, engine.Writes), Run: msetnx, Summary: "Sets several keys if none of them exists."},

	{Name: "incr", Arity: 2, Flags: row.Grow | row.Fast, Keys: row.Updates, Run: incr, Summary: "Adds one to an integer."},
	{Name: "decr", Arity: 2, Flags: row.Grow | row.Fast, Keys: row.Updates, Run: decr, Summary: "Takes one from an integer."},
	{Name: "incrby", Arity: 3, Flags: row.Grow | row.Fast, Keys: row.Updates, Run: incrby, Summary: "Adds to an integer."},
	{Name: "decrby", Arity: 3, Flags: row.Grow | row.Fast, Keys: row.Updates, Run: decrby, Summary: "Takes from an integer."},
	{Name: "incrbyfloat", Arity: 3, Flags: row.Grow | row.Fast, Keys: row.Updates, Run: incrbyfloat, Summary: "Adds to a float."},

	{Name: "strlen", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Inspects, Run: strlen, Summary: "Gives a string's length."},
	{Name: "append", Arity: 3, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: appendTo, Summary: "Adds to the end of a string."},
	{Name: "setrange", Arity: 4, Flags: row.Grow, Keys: row.Writes, Run: setrange, Summary: "Overwrites part of a string."},
	{Name: "getrange", Arity: 4, Flags: row.Read, Keys: row.Reads, Run: getrange, Summary: "Gives part of a string."},
	{Name: "substr", Arity: 4, Flags: row.Read, Keys: row.Reads, Run: getrange, Summary: "Is the old name of GETRANGE."},
	{Name: "lcs", Arity: -3, Flags: row.Read, Keys: engine.KeyRange(1, 2, 1, engine.Reads), Run: lcs, Summary: "Finds the longest common subsequence of two strings."},
}}
