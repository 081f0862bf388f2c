package scriptcmd

import (
	"context"
	"log/slog"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

func functionTrace(c *engine.Call) error {
	in, err := parseTraced(c)
	if err == nil {
		report(c, in)
	}
	return err
}

func parseTraced(c *engine.Call) (*functions.Invocation, error) {
	function, keys, err := findFunction(c, c.Args[2:])
	if err != nil {
		return nil, err
	}
	in := invocation(c, function, c.Args[4:], keys)
	in.Trace = new(functions.Trace)
	return in, nil
}

func prepareDryRun(c *engine.Call) engine.Work {
	in, err := parseTraced(c)
	if err != nil {
		return nil
	}
	return copyLibraries(c, in.Function.Library)
}

func copyLibraries(c *engine.Call, libraries ...*functions.Library) engine.Work {
	loader, limits := c.Engine.Loader, loadLimits(c)
	limits.Size = 0 // they are installed already
	return func(ctx context.Context) (engine.Result, error) {
		dryRun, err := loader.NewDryRun(ctx, libraries, limits)
		if err != nil {
			return nil, err
		}
		return dryRun, nil
	}
}

func functionDryRun(c *engine.Call) error {
	in, err := parseTraced(c)
	if err != nil {
		return err
	}
	result, err := c.Prepared()
	if err != nil {
		return err
	}
	defer result.Close()
	in.DryRun = result.(*functions.DryRun)
	retract := mark(c)
	report(c, in)
	if wanted := in.DryRun.Wanted(); wanted != nil {
		retract()
		return c.Postpone(copyLibraries(c, wanted...))
	}
	return nil
}

// mark returns a function that takes back what the command writes from now on.
func mark(c *engine.Call) (retract func()) {
	out := c.Reply.(*resp.Buffer) // no script can send these commands, so it is a session's output
	start := len(out.Bytes)
	return func() { out.Bytes = out.Bytes[:start] }
}

// report makes a traced call, and describes it even if it fails.
func report(c *engine.Call, in *functions.Invocation) {
	w := c.Reply
	w.Map(5)
	resp.Field(w, "reply")
	retract := mark(c)
	if err := c.Engine.Runner.Run(in, w); err != nil {
		retract()
		w.Null()
		resp.Field(w, "error").BulkString(err.Error())
	} else {
		resp.Field(w, "error").Null()
	}
	resp.Field(w, "rolled_back").Bool(in.Trace.RolledBack)
	resp.Field(w, "duration_ns").Int(int64(in.Trace.Took))
	steps := in.Trace.Steps()
	resp.Field(w, "steps").Array(len(steps))
	for i := range steps {
		describeStep(w, &steps[i])
	}
}

func describeStep(w resp.Writer, step *functions.Step) {
	begin := func(fields int) {
		w.Map(3 + fields)
		resp.Field(w, "kind").BulkString(string(step.Kind))
		resp.Field(w, "depth").Int(int64(step.Depth))
		resp.Field(w, "at_ns").Int(int64(step.At))
	}
	finish := func() {
		outcome := "reply"
		if step.Failed {
			outcome = "error"
		}
		resp.Field(w, outcome).BulkString(step.Result)
		resp.Field(w, "duration_ns").Int(int64(step.Took))
	}
	switch step.Kind {
	case functions.StepCommand:
		begin(3)
		resp.Field(w, "text").BulkString(step.Text)
		finish()
	case functions.StepCall:
		begin(1)
		resp.Field(w, "text").BulkString(step.Text)
	case functions.StepReturn:
		begin(4)
		resp.Field(w, "text").BulkString(step.Text)
		finish()
		resp.Field(w, "rolled_back").Bool(step.RolledBack)
	case functions.StepLog:
		begin(2)
		resp.Field(w, "level").BulkString(levelName(step.Level))
		resp.Field(w, "text").BulkString(step.Text)
	case functions.StepGap:
		begin(1)
		resp.Field(w, "skipped").Int(int64(step.Skipped))
	}
}

// levelName gives every language's levels the same four names.
func levelName(level slog.Level) string {
	switch {
	case level < slog.LevelInfo:
		return "debug"
	case level < slog.LevelWarn:
		return "info"
	case level < slog.LevelError:
		return "warn"
	default:
		return "error"
	}
}
