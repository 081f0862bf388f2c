package engine

import (
	"math"
	"strconv"
	"time"

	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/functions"
)

// Origin is where a command came from. See also Call.Replayed.
type Origin uint8

// The origins of a command.
const (
	FromClient Origin = iota
	FromExec
	FromScript
)

// Call is one run of a command: all that its handler is given. It and its
// arguments are valid until the handler returns.
type Call struct {
	// Args starts with the command's name, and suits its arity. A handler may
	// replace an argument, but not change its bytes.
	Args  [][]byte
	Reply resp.Writer
	// DB is the selected database.
	DB      *store.DB
	Engine  *Engine
	Session *Session
	Command *Command
	Origin  Origin

	prepared    *prepared
	substituted bool // the handler said what to propagate
	inRun       bool // see request
	retry       bool // the command blocked earlier
}

// callFrames holds the Call of each origin, so that none is allocated. No command
// runs inside another of the same origin.
type callFrames [FromScript + 1]Call

// Now returns the time in Unix milliseconds. It stands still during a top-level
// command, so that no key expires in the middle of a script or transaction.
func (c *Call) Now() int64 { return c.Engine.Store.Now }

// Time is Now at full precision.
func (c *Call) Time() time.Time { return time.Unix(0, c.Engine.effects.began) }

// Notify names the keyspace event for a change to a key in the selected
// database. The events for a new key, and for a collection that is deleted with
// its last element, follow by themselves.
func (c *Call) Notify(class pubsub.Events, event string, key []byte) {
	c.Engine.notify(c.DB, class, event, key)
}

// NotifyIn is Notify for a key in another database.
func (c *Call) NotifyIn(db *store.DB, class pubsub.Events, event string, key []byte) {
	c.Engine.notify(db, class, event, key)
}

// Select changes the selected database. A script's choice ends with the script.
func (c *Call) Select(db *store.DB) {
	if c.Origin == FromScript {
		c.Engine.host.innermost().db = db
	} else {
		c.Session.DB = db
	}
}

// MaxStringLen returns the size of the largest string that the command may make.
func (c *Call) MaxStringLen() int {
	if c.Replayed() {
		return math.MaxInt32 // the limit may have been higher then
	}
	return c.Engine.Config.ProtoMaxBulkLen
}

// MayWrite reports whether a ReadOnly command may update what it caches in a key.
// If it does, it must call Propagate.
func (c *Call) MayWrite() bool {
	e := c.Engine
	readOnlyScript := c.Origin == FromScript && e.host.innermost().flags.Has(functions.NoWrites)
	return !readOnlyScript && e.Store.Expiry != store.ExpiryHide && e.durability.refusal == nil
}

// Scratch returns an empty buffer in which to spell one short value for Reply. A
// buffer of the handler's own would escape to the heap.
func (c *Call) Scratch() []byte { return c.Engine.scratch[:0] }

// Redact keeps an argument out of SLOWLOG and MONITOR.
func (c *Call) Redact(i int) { c.Args[i] = []byte("(redacted)") }

// OK writes the reply OK. It returns nil, to end a handler.
func (c *Call) OK() error {
	c.Reply.Status("OK")
	return nil
}

// Int writes an integer reply. It returns nil, to end a handler.
func (c *Call) Int(n int) error {
	c.Reply.Int(int64(n))
	return nil
}

// Flag writes the integer 1 or 0. It returns nil, to end a handler.
func (c *Call) Flag(set bool) error {
	if set {
		return c.Int(1)
	}
	return c.Int(0)
}

// Null writes a null reply. It returns nil, to end a handler.
func (c *Call) Null() error {
	c.Reply.Null()
	return nil
}

// BulkOrNull writes data if it exists, or else null. It returns nil, to end a handler.
func (c *Call) BulkOrNull(data []byte, exists bool) error {
	if !exists {
		return c.Null()
	}
	c.Reply.Bulk(data)
	return nil
}

// BulkInt writes an integer as a string.
func (c *Call) BulkInt(n int64) { c.Reply.Bulk(strconv.AppendInt(c.Scratch(), n, 10)) }

// WrongArity returns the error for arguments that the table's arity cannot rule out.
func (c *Call) WrongArity() error { return wrongArity(c.Command) }
