// Package row is shorthand for the command table, so that a row fits on a line.
package row

import "github.com/tenon-server/tenon/engine"

// The usual flags of a data command.
const (
	Read = engine.ReadOnly
	// Shrink is a write that needs no more memory, and Grow one that may.
	Shrink = engine.Write
	Grow   = engine.Write | engine.DenyOOM
	Fast   = engine.Fast
	// Anytime is a command that does not depend on the data.
	Anytime = engine.Loading | engine.Stale
)

// The usual keys: the first argument alone, with each kind of access.
var (
	Inspects = engine.KeyAt(1, engine.Inspects)
	Reads    = engine.KeyAt(1, engine.Reads)
	Writes   = engine.KeyAt(1, engine.Writes)
	Updates  = engine.KeyAt(1, engine.Updates)
)
