package vm

import (
	"fmt"
	"strconv"
	"strings"
)

// Failure is an error that Lua code raised.
type Failure struct {
	Value Value
	// Source and Line say where it was raised.
	Source string
	Line   int
}

func (f *Failure) Error() string { return "lua: " + f.Value.String() }

// Raise raises a value as an error.
func (t *Thread) Raise(v Value) { panic(&Failure{Value: v}) }

// Errorf raises a library function's error, at the line that called it.
func (t *Thread) Errorf(format string, args ...any) {
	t.Raise(t.Machine.String(t.Where(1) + fmt.Sprintf(format, args...)))
}

// Fault raises an error of the language, at the line that is running.
func (t *Thread) Fault(message string) { t.Raise(t.Machine.String(t.Where(0) + message)) }

// raiseForMachine raises, in Lua's words, the error that the virtual machine has
// pushed. It finds only two kinds by itself.
func (t *Thread) raiseForMachine() {
	const prefix = "attempt to compare "
	message := t.Pop().String()
	i := strings.LastIndex(message, prefix)
	if i < 0 {
		t.overflow()
	}
	left, right, _ := strings.Cut(message[i+len(prefix):], " with ")
	t.compareError(left, right)
}

func (t *Thread) overflow() { t.Raise(t.overflowMessage()) }

func (t *Thread) overflowMessage() Value {
	where := t.Where(0)
	if where == "" {
		where = t.Where(1)
	}
	return String(where + "stack overflow")
}

func (t *Thread) compareError(left, right string) {
	if left[2] == right[2] { // as in Lua, which takes a string and a thread for the same type
		t.Fault("attempt to compare two " + left + " values")
	}
	t.Fault("attempt to compare " + left + " with " + right)
}

// unnamed, or any negative number, is an operand that the source does not name.
const unnamed = -1

// typeError reports that an operand of the running instruction has the wrong type.
func (t *Thread) typeError(action string, v Value, operand int) {
	if name, ok := t.level(0).operand(operand); ok && name.Kind != Iterator {
		t.Fault(fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, name.Kind, CString(name.Text), TypeName(v)))
	}
	t.Fault("attempt to " + action + " a " + TypeName(v) + " value")
}

// tailCall stands for a frame that a tail call has replaced.
var tailCall = &frame{Fn: &Function{IsG: true}}

// level returns the frame of the running function for 0, of its caller for 1, and
// so on, or nil. Fallbacks do not count.
func (t *Thread) level(n int) *frame {
	for f := t.layout.currentFrame; f != nil; f = f.Parent {
		switch {
		case f.Fn.Env == fallbackMark:
			continue
		case n == 0:
			return f
		case n <= f.TailCall:
			return tailCall
		}
		n -= 1 + f.TailCall
	}
	return nil
}

func (f *frame) inLua() bool { return f != nil && !f.Fn.IsG }

func (f *frame) line() int { return f.Fn.Proto.DbgSourcePositions[max(f.Pc-1, 0)] }

func (f *frame) operand(operand int) (Name, bool) {
	if !f.inLua() {
		return Name{}, false
	}
	return infoOf(f.Fn).name(f.Pc-1, operand)
}

// Where returns the prefix, such as "user_script:3: ", of an error at a level.
func (t *Thread) Where(level int) string {
	f := t.level(level)
	if !f.inLua() {
		return ""
	}
	return f.Fn.Proto.SourceName + ":" + strconv.Itoa(f.line()) + ": "
}

// locate fills in the place of a failure, before its frames are unwound.
func (t *Thread) locate(failure *Failure) {
	f := t.level(0)
	if !f.inLua() {
		f = t.level(1)
	}
	if failure.Source, failure.Line = "=[C]", -1; f.inLua() {
		failure.Source, failure.Line = infoOf(f.Fn).Chunk.Source, f.line()
	}
}

// Try is Call, but returns the error that the function raises, with the function
// and its arguments removed. It does not catch a stop.
func (t *Thread) Try(args, results int) *Failure {
	err := t.protect(t.regs.top-args-1, func(t *Thread) { t.Call(args, results) })
	failure, failed := err.(*Failure) //nolint:errorlint // protect wraps nothing, and this is a hot path
	if !failed {
		t.Check(err)
	}
	return failure
}

// protect runs body. After an error, it unwinds the thread to the frame that is
// now running, with top registers.
func (t *Thread) protect(top int, body func(*Thread)) (err error) {
	current, frames := t.layout.currentFrame, t.frames.Sp()
	depth, boundaries, buffers, pinned := t.depth, t.boundaries, t.openBuffers, t.pinned
	defer func() {
		recovered := recover()
		if recovered == nil {
			return
		}
		err = t.classify(recovered)
		t.closeUpvalues(top)
		t.truncate(top)
		if t.frames.Sp() != frames { // the library cannot set the height that it has
			t.frames.SetSp(frames)
		}
		t.layout.currentFrame = current
		t.closeBuffers(buffers)
		t.depth, t.boundaries, t.pinned, t.paused = depth, boundaries, pinned, false
	}()
	body(t)
	return nil
}

func (t *Thread) classify(recovered any) error {
	if recovered == "lua callstack overflow" { // how a stack that grows reports it
		recovered = &Failure{Value: t.overflowMessage()}
	}
	if failure, ok := recovered.(*Failure); ok {
		t.locate(failure)
		return failure
	}
	if recovered != any(ErrStopped) {
		_ = t.meter.Stop(fmt.Errorf("ERR Script killed: internal error: %v", recovered))
	}
	return ErrStopped
}

// closeUpvalues gives closures their own copy of the registers from top on.
func (t *Thread) closeUpvalues(top int) {
	link := &t.layout.uvcache // in order of register
	for *link != nil && (*link).index < top {
		link = &(*link).next
	}
	for upvalue := *link; upvalue != nil; upvalue = upvalue.next {
		upvalue.close()
	}
	*link = nil
}
