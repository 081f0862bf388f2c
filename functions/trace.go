package functions

import (
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// traceEnd is how many steps a trace keeps at each end. A failure is explained by
// the last steps, and how the call got there by the first.
const traceEnd = 500

// StepKind is what happened in a Step.
type StepKind string

// The kinds of step.
const (
	StepCommand StepKind = "command"
	StepCall    StepKind = "call"   // a nested call begins
	StepReturn  StepKind = "return" // and ends
	StepLog     StepKind = "log"
	StepGap     StepKind = "gap" // stands for the steps that were not kept
)

// Step is one thing that a traced call did. Its texts are cut short.
type Step struct {
	Kind StepKind
	// Depth is the number of nested calls around the step.
	Depth int
	// At is the time from the start of the traced call.
	At time.Duration
	// Text is a command or call with its arguments, the name of the function that
	// returns, or a log line.
	Text string

	// These describe a command or a return. Result is its reply, or its error.
	Took       time.Duration
	Result     string
	Failed     bool
	RolledBack bool

	Level   slog.Level // of a log line
	Skipped int        // in a gap
}

// Trace records one top-level call, in bounded space. The zero value is ready.
type Trace struct {
	// These are set when the call ends.
	Took       time.Duration
	RolledBack bool

	steps []Step // the first steps, then a ring of the last
	count int
}

// Steps returns the steps that were kept, in order.
func (t *Trace) Steps() []Step {
	if t.count == len(t.steps) {
		return t.steps
	}
	oldest := t.place()
	gap := Step{Kind: StepGap, At: t.steps[traceEnd-1].At, Skipped: t.count - len(t.steps)}
	return slices.Concat(t.steps[:traceEnd], []Step{gap}, t.steps[oldest:], t.steps[traceEnd:oldest])
}

// place returns where in the ring the next step goes.
func (t *Trace) place() int { return traceEnd + t.count%traceEnd }

func (t *Trace) add(step Step) {
	if len(t.steps) < 2*traceEnd {
		t.steps = append(t.steps, step)
	} else {
		t.steps[t.place()] = step
	}
	t.count++
}

// step begins a step of the innermost call.
func (r *Runner) step(kind StepKind, text string) Step {
	return Step{Kind: kind, Depth: r.depth - 1, Text: text, At: r.now()}
}

func (s *Step) finish(reply *summary, err error) {
	if s.Result, s.Failed = reply.String(), err != nil; s.Failed {
		s.Result = shorten(err.Error())
	}
}

func (r *Runner) traceCommand(args [][]byte, reply resp.Writer) error {
	step, seen := r.step(StepCommand, spellCommand(args)), &summary{next: reply}
	err := r.chain.host.Exec(args, seen)
	step.Took = r.now() - step.At
	if err != nil {
		step.Text = spellCommand(args) // now without its secrets
	}
	step.finish(seen, err)
	r.chain.trace.add(step)
	return err
}

func (r *Runner) traceCall(caller *Call, name []byte, keys, args [][]byte, reply resp.Writer) error {
	command := slices.Concat([][]byte{[]byte("FCALL"), name, strconv.AppendInt(nil, int64(len(keys)), 10)}, keys, args)
	entry, seen := r.step(StepCall, spellCommand(command)), &summary{next: reply}
	r.chain.trace.add(entry)
	rolledBack, err := r.runNested(caller, name, keys, args, seen)
	exit := r.step(StepReturn, spellCommand(command[1:2]))
	exit.Took, exit.RolledBack = exit.At-entry.At, rolledBack
	exit.finish(seen, err)
	r.chain.trace.add(exit)
	return err
}

func (r *Runner) traceLog(level slog.Level, text string) {
	step := r.step(StepLog, shorten(text))
	step.Level = level
	r.chain.trace.add(step)
}
