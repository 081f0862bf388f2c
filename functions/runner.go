package functions

import (
	"errors"
	"log/slog"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// MaxDepth is how many calls can be open at once, the outermost included.
const MaxDepth = 16

// Errors of starting and stopping calls.
const (
	ErrNotFound resp.Error = "ERR Function not found"
	ErrKilled   resp.Error = "ERR Script killed by user with SCRIPT KILL..."
	ErrShutdown resp.Error = "ERR Script killed: the server is shutting down"
	ErrNotBusy  resp.Error = "NOTBUSY No scripts in execution right now."

	errWriteFlag  resp.Error = "ERR Can not execute a script with write flag using *_ro command."
	errBusyScript resp.Error = "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."
	errBusyFunc   resp.Error = "BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE."
)

// Function is something that can be called: a library's function, or a script,
// which has no library and is named by its SHA-1.
type Function struct {
	Declaration
	Library *Library
	Stats   Stats
}

// Invocation is a client's request to run a function.
type Invocation struct {
	Function   *Function
	Keys, Args [][]byte
	// Command is the whole request, which FUNCTION STATS shows.
	Command [][]byte
	// ReadOnly is set by EVAL_RO, EVALSHA_RO and FCALL_RO.
	ReadOnly bool
	Limits   Limits
	// Trace, if not nil, records the call.
	Trace *Trace
	// DryRun, if not nil, runs copies of the functions, and has the call rolled back.
	DryRun *DryRun
}

// Runner runs one top-level call at a time, and decides from how each call ends
// what becomes of its writes. Like the engine, it is not safe for concurrent use.
type Runner struct {
	libraries *Libraries
	chain     chain
	command   [][]byte
	calls     [MaxDepth]Call
	depth     int
	untimed   *Function // the library function that the last Run called, until Timed
}

// NewRunner returns a Runner whose calls act on host, and can call libraries.
func NewRunner(host Host, libraries *Libraries, logger *slog.Logger) *Runner {
	r := &Runner{libraries: libraries}
	r.chain = chain{host: host, logger: logger, runner: r}
	return r
}

// Run makes a top-level call. After an error, what was written to reply must be
// discarded.
func (r *Runner) Run(in *Invocation, reply resp.Writer) (err error) {
	fn := in.Function
	if in.DryRun != nil {
		if fn, err = in.DryRun.copyOf(fn); err != nil {
			return err
		}
	}
	flags := fn.Flags
	if in.ReadOnly {
		if !flags.Has(NoWrites | Undeclared) {
			return errWriteFlag
		}
		flags |= NoWrites
	}
	r.command, r.chain.limits, r.chain.stop, r.chain.killed = in.Command, in.Limits, nil, false
	r.chain.trace, r.chain.dryRun = in.Trace, in.DryRun
	rolledBack, err := r.run(fn, flags, in.Keys, in.Args, reply)
	if in.Trace != nil {
		in.Trace.RolledBack = rolledBack
	}
	r.command, r.chain.trace, r.chain.dryRun = nil, nil, nil
	if r.chain.grew {
		r.chain.grew = false
		r.libraries.shrink()
	}
	return err
}

// Timed tells how long the command took that has just called Run, if it did. The
// engine knows that anyway, so a call reads no clock for its statistics.
func (r *Runner) Timed(took time.Duration) {
	if r.untimed != nil {
		r.untimed.Stats.Latency.Add(took)
		r.untimed = nil
	}
}

// now returns the time since the top-level call began, by a fresh reading.
func (r *Runner) now() time.Duration {
	r.chain.host.Tick()
	return r.chain.host.Elapsed()
}

func (r *Runner) runNested(caller *Call, name []byte, keys, args [][]byte, reply resp.Writer) (rolledBack bool, err error) {
	began := r.now()
	if err := r.chain.check(); err != nil {
		return false, err
	}
	callee := r.libraries.Function(name)
	if callee == nil {
		return false, ErrNotFound
	}
	if err := r.chain.host.MayCall(name, callee.Flags); err != nil {
		return false, err
	}
	if r.depth == MaxDepth {
		return false, resp.Errorf("ERR Function calls are nested more than %d deep", MaxDepth)
	}
	if r.chain.dryRun != nil {
		if callee, err = r.chain.dryRun.copyOf(callee); err != nil {
			return false, r.chain.stopWith(err)
		}
	}
	rolledBack, err = r.run(callee, callee.Flags|caller.flags&NoWrites, keys, args, reply)
	callee.Stats.Latency.Add(r.now() - began)
	return rolledBack, err
}

func (r *Runner) run(fn *Function, flags Flags, keys, args [][]byte, reply resp.Writer) (rolledBack bool, err error) {
	if err := r.chain.host.Begin(flags); err != nil {
		return false, err
	}
	call := &r.calls[r.depth]
	*call = Call{Keys: keys, Args: args, Reply: reply, chain: &r.chain, target: fn, flags: flags}
	r.depth++
	err = fn.Body.Run(call)
	r.depth--
	r.chain.memory -= call.memory
	*call = Call{}

	if r.chain.headroom() < 0 { // the reply counts, and is written after the last poll
		_ = r.chain.kill(r.chain.memoryError())
	}
	if rolledBack = err != nil && flags.Has(Atomic); r.chain.stop != nil {
		rolledBack, err = true, r.chain.stop
	}
	fn.Stats.count(err != nil, r.chain.killed, rolledBack)
	if r.depth == 0 {
		rolledBack = rolledBack || r.chain.dryRun != nil
		r.finishTopLevel(fn)
	}
	r.chain.host.End(!rolledBack)
	return rolledBack, err
}

func (r *Runner) finishTopLevel(fn *Function) {
	if fn.Library != nil {
		r.untimed = fn
	}
	if r.chain.trace != nil {
		r.chain.trace.Took = r.now()
	}
}

// Poll is Call.Poll for long work that the engine does on the running call's behalf.
// If there is no call it does nothing.
func (r *Runner) Poll() error {
	if r.depth == 0 {
		return nil
	}
	return r.calls[0].Poll()
}

// Kill stops the running call, which then fails with reason.
func (r *Runner) Kill(reason error) error {
	if r.depth == 0 {
		return ErrNotBusy
	}
	_ = r.chain.kill(reason)
	return nil
}

// Running describes the top-level call in progress.
type Running struct {
	Function *Function
	Command  [][]byte
	Elapsed  time.Duration
}

// Running returns the call in progress, if there is one.
func (r *Runner) Running() (Running, bool) {
	if r.depth == 0 {
		return Running{}, false
	}
	return Running{Function: r.calls[0].target, Command: r.command, Elapsed: r.chain.host.Elapsed()}, true
}

// Busy returns the error that other clients get once the running call has passed
// threshold, or nil while they should wait. A call that is stopped is about to
// end, so the command that follows a KILL waits for it and succeeds.
func (r *Runner) Busy(threshold time.Duration) error {
	running, ok := r.Running()
	switch {
	case !ok || r.chain.stop != nil || threshold <= 0 || running.Elapsed < threshold:
		return nil
	case running.Function.Library == nil:
		return errBusyScript
	default:
		return errBusyFunc
	}
}

// asReply gives an error from outside the protocol the code that a reply needs.
func asReply(err error) error {
	if reply, ok := errors.AsType[resp.Error](err); ok {
		return reply
	}
	return resp.Error("ERR " + err.Error())
}
