package scriptcmd

import (
	"context"
	"log/slog"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

func functionTrace(c *engine.Call) error { return trace(c, nil) }

// prepareDryRun copies the function's library off the engine. If the function is
// another by the time of the call, as it can be in a transaction, the call makes
// the copy that it needs.
func prepareDryRun(c *engine.Call) engine.Work {
	function, _, invalid := findFunction(c, c.Args[2:])
	dryRun := c.Engine.Loader.NewDryRun(loadLimits(c))
	return func(ctx context.Context) (engine.Result, error) {
		if invalid != nil {
			return dryRun, nil //nolint:nilerr // the handler looks again, and reports it
		}
		return dryRun, dryRun.Prepare(ctx, function.Library)
	}
}

func functionDryRun(c *engine.Call) error {
	dryRun, err := c.Prepared()
	defer dryRun.Close()
	if err != nil {
		return err
	}
	return trace(c, dryRun.(*functions.DryRun))
}

// trace replies with a report, even of a call that fails.
func trace(c *engine.Call, dryRun *functions.DryRun) error {
	function, keys, err := findFunction(c, c.Args[2:])
	if err != nil {
		return err
	}
	in := invocation(c, function, c.Args[4:], keys)
	in.Trace, in.DryRun = new(functions.Trace), dryRun

	w := c.Reply.(*resp.Buffer) // no script can send this command, so it is a session's output
	w.Map(5)
	resp.Field(w, "reply")
	start := len(w.Bytes)
	if err := c.Engine.Runner.Run(in, w); err != nil {
		w.Bytes = w.Bytes[:start]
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
	return nil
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
