package engine

import (
	"time"

	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/functions"
)

// Handler runs a command. It writes one reply to c.Reply, or returns an error
// before it has written anything or changed any key.
type Handler func(c *Call) error

// Command is one row of the command table. Dispatch, the gate, COMMAND and the
// statistics all derive from it.
type Command struct {
	// Name is in lower case.
	Name string
	// Arity counts the name too. A negative arity is a minimum.
	Arity int
	Flags Flags
	// Categories adds to those that follow from Flags and from the Family.
	Categories acl.Category
	Keys       Keys
	// Member, if not zero, is the place of an argument that names a field or member of
	// the first key, for prefetching. A negative place counts from the end.
	Member int
	// ReadsAnyKey, if set, reports whether these arguments read keys that they do not name.
	ReadsAnyKey func(args [][]byte) bool
	Channels    ChannelArgs
	Run         Handler
	// Prepare, if set, does slow work off the engine before Run.
	Prepare Preparer
	Summary string
	// Usage is a subcommand's arguments, for HELP.
	Usage string
	// Subcommands are chosen by the first argument. Their arity counts both names.
	Subcommands []Command

	// The rest is filled in by the engine.

	// FullName is a subcommand's name after its parent's: "client|list".
	FullName string
	Group    string
	Stats    CommandStats
	byName   index
	sampled  uint8 // see startTiming
	id       int   // its place in Table.All
}

// CommandStats counts a command's calls.
type CommandStats struct {
	Calls    int64
	Time     time.Duration
	Rejected int64 // by the gate
	Failed   int64 // in the handler
	// Latency is kept under latency-tracking.
	Latency functions.Histogram
}

// Family is the commands for one type or topic.
type Family struct {
	// Group is the family's name in COMMAND DOCS.
	Group    string
	Category acl.Category
	Commands []Command
}

// Flags describes a command to the gate.
type Flags uint32

// The flags that COMMAND INFO shows, in its order.
const (
	// Write commands may change the keyspace.
	Write Flags = 1 << iota
	// ReadOnly commands read keys and change none.
	ReadOnly
	// DenyOOM commands may use more memory, and are refused when it is full.
	DenyOOM
	Admin
	PubSub
	NoScript
	Blocking
	// Loading and Stale commands do not depend on the data.
	Loading
	Stale
	SkipMonitor
	SkipSlowlog
	// Fast commands take constant or logarithmic time.
	Fast
	NoAuth
	NoMulti
	// AllowBusy commands are served in the middle of a long call, so they must
	// neither read nor change a key.
	AllowBusy

	// The rest are the engine's own.

	// MayReplicate commands can have effects to propagate without being Write.
	MayReplicate
	// Script commands run a script or function.
	Script
	// Immediate commands run at once inside MULTI.
	Immediate
	// WhileSubscribed commands are allowed on a RESP2 connection that has subscriptions.
	WhileSubscribed
	// ReplayOnly commands are what a newer Redis sends its replicas for a command of
	// 7.2. To clients they do not exist.
	ReplayOnly
)

var flagNames = []string{
	"write", "readonly", "denyoom", "admin", "pubsub", "noscript", "blocking", "loading", "stale",
	"skip_monitor", "skip_slowlog", "fast", "no_auth", "no_multi", "allow_busy",
}

// Has reports whether f includes any of flags.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

// Names returns the flags as COMMAND INFO shows them.
func (f Flags) Names() []string {
	var names []string
	for i, name := range flagNames {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// categories returns the ACL categories that follow from f.
func (f Flags) categories() acl.Category {
	categories := acl.Slow
	if f.Has(Fast) {
		categories = acl.Fast
	}
	for flag, category := range map[Flags]acl.Category{
		Write: acl.Write, Admin: acl.Admin | acl.Dangerous, PubSub: acl.PubSub, Blocking: acl.Blocking,
	} {
		if f.Has(flag) {
			categories |= category
		}
	}
	if f.Has(ReadOnly) && !f.Has(Script) {
		categories |= acl.Read
	}
	return categories
}

// Accepts reports whether the command can have n arguments, its name included.
func (c *Command) Accepts(n int) bool { return n == c.Arity || c.Arity < 0 && n >= -c.Arity }

// likelyMember returns the argument that Member places, or nil.
func (c *Command) likelyMember(args [][]byte) []byte {
	at := c.Member
	if at < 0 {
		at += len(args)
	}
	if at <= 0 || at >= len(args) {
		return nil
	}
	return args[at]
}
