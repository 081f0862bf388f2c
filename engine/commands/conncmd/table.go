// Package conncmd is the commands about connections.
package conncmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/row"
)

const (
	own = engine.NoScript | row.Anytime
	// handshake commands are served during a long call, so that a new connection
	// can get as far as KILL.
	handshake = own | engine.AllowBusy
	login     = handshake | row.Fast | engine.NoAuth
	leave     = login | engine.Immediate | engine.WhileSubscribed
	admin     = own | engine.Admin
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "connection", Category: acl.Connection, Commands: []engine.Command{
	{Name: "ping", Arity: -1, Flags: row.Fast | engine.WhileSubscribed, Run: ping, Summary: "Answers PONG, or the given text."},
	{Name: "echo", Arity: 2, Flags: row.Fast | row.Anytime, Run: echo, Summary: "Answers the given text."},
	{Name: "select", Arity: 2, Flags: row.Fast | row.Anytime, Run: selectDB, Summary: "Chooses the database."},
	{Name: "hello", Arity: -1, Flags: login, Run: hello, Summary: "Chooses the protocol, and describes the server."},
	{Name: "auth", Arity: -2, Flags: login, Run: auth, Summary: "Logs in."},
	{Name: "reset", Arity: 1, Flags: leave, Run: reset, Summary: "Returns the connection to its first state."},
	{Name: "quit", Arity: -1, Flags: leave, Run: quit, Summary: "Closes the connection."},

	{Name: "client", Arity: -2, Summary: "Manages connections.", Subcommands: []engine.Command{
		{Name: "id", Arity: 2, Flags: own, Run: clientID, Summary: "Gives the connection's ID."},
		{Name: "getname", Arity: 2, Flags: own, Run: getName, Summary: "Gives the connection's name."},
		{Name: "setname", Arity: 3, Flags: handshake, Run: setName, Usage: "<name>", Summary: "Names the connection."},
		{Name: "setinfo", Arity: 4, Flags: handshake, Run: setInfo, Usage: "LIB-NAME|LIB-VER <value>", Summary: "Records the client's library."},
		{Name: "reply", Arity: 3, Flags: own, Run: clientReply, Usage: "ON|OFF|SKIP", Summary: "Turns replies on or off."},
		{Name: "no-evict", Arity: 3, Flags: admin, Run: noEvict, Usage: "ON|OFF", Summary: "Marks the connection as not to be evicted; none ever is."},
		{Name: "no-touch", Arity: 3, Flags: own, Run: noTouch, Usage: "ON|OFF", Summary: "Keeps the connection's commands from counting as uses of keys."},

		{Name: "info", Arity: 2, Flags: own, Run: clientInfo, Summary: "Describes the connection."},
		{Name: "list", Arity: -2, Flags: admin, Run: clientList, Usage: "[TYPE <type>] [ID <id> ...]", Summary: "Describes the connections."},
		{Name: "kill", Arity: -3, Flags: admin, Run: clientKill, Usage: "<addr> | [ID|ADDR|LADDR|TYPE|USER|MAXAGE|SKIPME <value> ...]", Summary: "Closes connections."},
		{Name: "unblock", Arity: -3, Flags: admin, Run: unblock, Usage: "<id> [TIMEOUT|ERROR]", Summary: "Ends a connection's blocking command."},
		{Name: "pause", Arity: -3, Flags: admin, Run: pause, Usage: "<milliseconds> [WRITE|ALL]", Summary: "Holds back commands for a time."},
		{Name: "unpause", Arity: 2, Flags: admin, Run: unpause, Summary: "Ends a pause."},

		{Name: "tracking", Arity: -3, Flags: own, Run: tracking, Usage: "ON|OFF [REDIRECT <id>] [BCAST] [PREFIX <prefix> ...] [OPTIN] [OPTOUT] [NOLOOP]", Summary: "Asks to hear when cached keys change."},
		{Name: "caching", Arity: 3, Flags: own, Run: caching, Usage: "YES|NO", Summary: "Says whether to track the next command's keys."},
		{Name: "getredir", Arity: 2, Flags: own, Run: getRedirect, Summary: "Gives the ID that invalidations are sent to."},
		{Name: "trackinginfo", Arity: 2, Flags: own, Run: trackingInfo, Summary: "Describes the connection's tracking."},
	}},
}}
