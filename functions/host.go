package functions

import (
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// Host is the engine, as a running call needs it.
type Host interface {
	// Begin marks the start of a call, which may be nested in another. It
	// refuses one that the server's state rules out, such as a writer when
	// memory is full.
	Begin(flags Flags) error
	// End closes the innermost call, and keeps or undoes what it did.
	End(keep bool)

	// Exec runs a command for the innermost call. It writes the reply, or
	// returns the error reply and writes nothing. It may redact args.
	Exec(args [][]byte, reply resp.Writer) error
	// Permits reports whether the caller's user may run the command. The error
	// is for a command that does not exist or has the wrong arity.
	Permits(args [][]byte) (bool, error)
	// MayCall refuses a nested call that the caller's user could not make with FCALL,
	// nor, if it does not write, with FCALL_RO.
	MayCall(name []byte, flags Flags) error
	// Replicate chooses whether the innermost call's next writes are for replicas
	// too. The log always gets them.
	Replicate(on bool)

	// Held returns the bytes that the open calls have added to the engine: undo
	// records, held-back effects and the reply.
	Held() int
	// Time returns the time of the outermost call, which stands still during it.
	Time() time.Time
	// Elapsed returns the time since the outermost call began, by the engine's
	// last reading of the clock. Tick takes a reading, and so does Exec, but
	// for most of the commands that take constant time.
	Elapsed() time.Duration
	// Tick reads the clock.
	Tick()
	// Yield lets the server answer other clients, if the call has had its slice
	// of time.
	Yield()
}
