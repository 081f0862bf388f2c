package functions

import (
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// Call is one run of a script or function, and a runtime's whole view of the
// server. It and its arguments are valid until Body.Run returns.
type Call struct {
	Keys, Args [][]byte
	// Reply takes the call's result, in the caller's protocol.
	Reply resp.Writer

	chain  *chain
	target *Function
	flags  Flags
	memory int // this call's share of chain.memory
}

// chain is what a top-level call shares with the calls nested in it.
type chain struct {
	host   Host
	limits Limits
	logger *slog.Logger
	runner *Runner // nil while a library loads
	memory int     // what the runtimes hold
	stop   error   // why the chain was stopped; once set, never cleared
	killed bool    // the stop came from outside the guest
	grew   bool    // see Call.Grew
	trace  *Trace  // nil for an ordinary call, as dryRun is
	dryRun *DryRun
}

// Limits bound a top-level call together with those nested in it. Zero is no limit.
type Limits struct {
	Time   time.Duration
	Memory int
	// Size bounds the code of a library that is being loaded.
	Size int
}

// Name returns the function's name, or the script's SHA-1.
func (c *Call) Name() string { return c.target.Name }

// Command runs a Redis command. It writes the reply, or returns the error reply
// and writes nothing. It polls too: after an error, Stopped tells a stop, which
// the guest must not be allowed to catch, from an error reply.
func (c *Call) Command(args [][]byte, reply resp.Writer) error {
	if c.chain.stop != nil {
		return c.chain.stop
	}
	var err error
	if c.chain.trace == nil {
		err = c.chain.host.Exec(args, reply)
	} else {
		err = c.chain.runner.traceCommand(args, reply)
	}
	if stop := c.chain.check(); stop != nil {
		return stop
	}
	return err
}

// FCall runs a function of any library inside this call. After an error, what
// was written to reply must be discarded; see Command for stops.
func (c *Call) FCall(name []byte, keys, args [][]byte, reply resp.Writer) error {
	if c.chain.runner == nil {
		return errLoading
	}
	if c.chain.trace != nil {
		return c.chain.runner.traceCall(c, name, keys, args, reply)
	}
	_, err := c.chain.runner.runNested(c, name, keys, args, reply)
	return err
}

// Permits reports whether the caller's user may run a command. The error is for
// one that does not exist or has the wrong number of arguments.
func (c *Call) Permits(args [][]byte) (bool, error) { return c.chain.host.Permits(args) }

// Replicate chooses whether the call's next writes are for replicas too.
func (c *Call) Replicate(on bool) { c.chain.host.Replicate(on) }

// Time returns the time that the TIME command gives, and that keys expire by.
func (c *Call) Time() time.Time { return c.chain.host.Time() }

// Poll lets the server answer other clients and enforces the limits. A runtime
// calls it about every 100 µs of work, whatever the work is. An error means that
// the call is stopped.
func (c *Call) Poll() error {
	c.chain.host.Tick()
	return c.chain.check()
}

// Sleep waits, holding the engine, until d has passed or the call is stopped.
func (c *Call) Sleep(d time.Duration) error {
	start := time.Now()
	for left := d; left > 0; left = d - time.Since(start) {
		time.Sleep(min(left, time.Millisecond))
		if err := c.Poll(); err != nil {
			return err
		}
	}
	return c.chain.stop
}

// Charge counts n more bytes (fewer, if negative) against the memory limit until
// the call ends. A runtime charges before it allocates. An error means that the
// call is stopped.
func (c *Call) Charge(n int) error {
	if n > c.Headroom() {
		return c.chain.kill(c.chain.memoryError())
	}
	c.memory += n
	c.chain.memory += n
	return c.chain.stop
}

// Grew tells that the library will hold more memory after the call than before.
func (c *Call) Grew() { c.chain.grew = true }

// Headroom returns how many more bytes Charge would allow.
func (c *Call) Headroom() int { return c.chain.headroom() }

// Stop ends the call and those around it, as a trap does: their writes are
// undone and the client gets reason. It returns the first reason given.
func (c *Call) Stop(reason error) error { return c.chain.stopWith(reason) }

// Stopped returns why the call was stopped, or nil.
func (c *Call) Stopped() error { return c.chain.stop }

// Log writes a line of the function's own to the server's log. A dry run's lines
// go only to its trace.
func (c *Call) Log(level slog.Level, text string) {
	if c.chain.trace != nil {
		c.chain.runner.traceLog(level, text)
	}
	if c.chain.dryRun != nil {
		return
	}
	attrs := make([]slog.Attr, 0, 3)
	if c.target.Library != nil {
		attrs = append(attrs, slog.String(libraryKey, c.target.Library.Name))
	}
	if c.chain.runner != nil {
		attrs = append(attrs, slog.String(functionKey, c.target.Name))
	}
	c.chain.logger.LogAttrs(context.Background(), level, "function log", append(attrs, slog.String(textKey, text))...)
}

func (ch *chain) check() error {
	if ch.stop != nil {
		return ch.stop
	}
	ch.host.Yield()
	if ch.limits.Time > 0 && ch.host.Elapsed() > ch.limits.Time {
		return ch.kill(ch.timeError())
	}
	if ch.headroom() < 0 {
		return ch.kill(ch.memoryError())
	}
	return ch.stop
}

func (ch *chain) stopWith(reason error) error {
	if ch.stop == nil {
		ch.stop = reason
	}
	return ch.stop
}

// kill stops the chain for a reason that is not a fault in the guest's code.
func (ch *chain) kill(reason error) error {
	ch.killed = ch.killed || ch.stop == nil
	return ch.stopWith(reason)
}

func (ch *chain) headroom() int {
	if ch.limits.Memory == 0 {
		return math.MaxInt / 2
	}
	return ch.limits.Memory - ch.memory - ch.host.Held()
}

func (ch *chain) timeError() error {
	if ch.runner == nil {
		return resp.Errorf("ERR FUNCTION LOAD timeout: the library ran longer than function-load-time-limit (%d ms)",
			ch.limits.Time.Milliseconds())
	}
	return resp.Errorf("ERR Script killed: it ran longer than script-time-limit (%d ms)", ch.limits.Time.Milliseconds())
}

func (ch *chain) memoryError() error {
	return resp.Errorf("ERR Script killed: it needed more memory than script-memory-limit (%d bytes)", ch.limits.Memory)
}
