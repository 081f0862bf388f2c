package tenon

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Call is a function's handle on the server. The function's goroutines can share
// it. Once the function returns, every method fails with [ErrCallEnded], so
// nothing that it left behind can act in another client's call.
type Call struct {
	guest *guest
}

// guest serves one call after another.
type guest struct {
	host
	calls  slab[Call]
	result []byte

	mu      lock // guards the host, and what follows
	current *Call
	request []byte
}

// Do runs any command, and returns its reply or its [Error].
//
// An argument is a string, []byte, number, bool (1 or 0), time.Duration (in
// milliseconds) or [Value]. A slice stands for its elements.
func (c *Call) Do(command string, args ...any) (Value, error) { return c.do(command, args) }

// doByCopying is the way to run a command that takes every kind of argument.
func (c *Call) doByCopying(command string, args []any) (Value, error) {
	g := c.guest
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.current != c {
		return Value{}, ErrCallEnded
	}
	request, err := appendArgs(appendString(g.request[:0], command), args)
	if err != nil {
		return Value{}, err
	}
	g.request = request
	return g.command(request).checked()
}

// FCall runs a function of any library, in any language, inside this call. If an
// atomic callee fails, only its own writes are undone.
func (c *Call) FCall(function string, keys []Key, args ...any) (Value, error) {
	return c.Do("FCALL", function, len(keys), keys, args)
}

// Level is the importance of a log line.
type Level int32

// The levels, which are those of log/slog.
const (
	LevelDebug Level = -4
	LevelInfo  Level = 0
	LevelWarn  Level = 4
	LevelError Level = 8
)

// Logf writes a line to the server's log, at [LevelInfo].
func (c *Call) Logf(format string, args ...any) { c.Log(LevelInfo, fmt.Sprintf(format, args...)) }

// Log writes a line to the server's log.
func (c *Call) Log(level Level, line string) {
	g := c.guest
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.current == c {
		g.log(level, line)
	}
}

// serve runs one call, and leaves its result in g.result. If the function
// panics, it tells the host instead.
func (g *guest) serve(f *function, input Value) (returned bool) {
	c := &g.calls.take(1)[0]
	c.guest = g
	g.mu.Lock()
	g.current = c
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		g.current = nil
		g.mu.Unlock()
		if !returned {
			g.panicked(describePanic(recover()))
		}
	}()
	var err error
	if g.result, err = f.run(c, input, g.result[:0]); err != nil {
		g.result = appendError(g.result[:0], err)
	}
	return true
}

// describePanic adds where a panic came from: the nearest frame outside Go's
// runtime. It is called while that stack is still in place.
func describePanic(cause any) string {
	const ownFrames = 3 // runtime.Callers, describePanic and the deferred function
	var stack [8]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(ownFrames, stack[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			return fmt.Sprintf("%v, in %s at %s:%d", cause, path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
}
