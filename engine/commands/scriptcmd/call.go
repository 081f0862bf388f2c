package scriptcmd

import (
	"context"
	"crypto/sha1"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

const errNoScript resp.Error = "NOSCRIPT No matching script. Please use EVAL."

func eval(c *engine.Call) error {
	keys, err := countKeys(c.Args[2:], arg.ErrNotInteger)
	if err != nil {
		return err
	}
	script, err := c.Engine.Scripts.Compile(c.Args[1], false)
	if err != nil {
		return err
	}
	return run(c, script, keys)
}

func evalsha(c *engine.Call) error {
	if len(c.Args[1]) != 2*sha1.Size {
		return errNoScript
	}
	keys, err := countKeys(c.Args[2:], arg.ErrNotInteger)
	if err != nil {
		return err
	}
	script := c.Engine.Scripts.Lookup(c.Args[1])
	if script == nil {
		return errNoScript
	}
	return run(c, script, keys)
}

func fcall(c *engine.Call) error {
	function, keys, err := findFunction(c, c.Args[1:])
	if err != nil {
		return err
	}
	return run(c, function, keys)
}

// awaitRestart has a call wait off the engine for its library's new instance.
func awaitRestart(c *engine.Call) engine.Work {
	function := c.Engine.Libraries.Function(c.Args[1])
	if function == nil {
		return nil
	}
	restarted := function.Library.Restarting()
	if restarted == nil {
		return nil
	}
	return func(ctx context.Context) (engine.Result, error) {
		select {
		case <-restarted:
		case <-ctx.Done():
		}
		return nil, nil
	}
}

// findFunction reads the name and the number of keys that args start with.
func findFunction(c *engine.Call, args [][]byte) (function *functions.Function, keys int, err error) {
	if function = c.Engine.Libraries.Function(args[0]); function == nil {
		return nil, 0, functions.ErrNotFound
	}
	keys, err = countKeys(args[1:], resp.Error("ERR Bad number of keys provided"))
	return function, keys, err
}

// countKeys reads the number of keys that args start with.
func countKeys(args [][]byte, errNotInteger error) (int, error) {
	n, ok := resp.ParseInt(args[0])
	switch {
	case !ok:
		return 0, errNotInteger
	case n > int64(len(args)-1):
		return 0, resp.Error("ERR Number of keys can't be greater than number of args")
	case n < 0:
		return 0, resp.Error("ERR Number of keys can't be negative")
	}
	return int(n), nil
}

func run(c *engine.Call, function *functions.Function, keys int) error {
	return c.Engine.Runner.Run(invocation(c, function, c.Args[3:], keys), c.Reply)
}

// invocation describes a call whose args start with the given number of keys.
func invocation(c *engine.Call, function *functions.Function, args [][]byte, keys int) *functions.Invocation {
	config := &c.Engine.Config
	return &functions.Invocation{
		Function: function,
		Keys:     args[:keys],
		Args:     args[keys:],
		Command:  c.Args,
		ReadOnly: c.Command.Flags.Has(engine.ReadOnly),
		Limits:   functions.Limits{Time: config.ScriptTimeLimit, Memory: config.ScriptMemoryLimit},
	}
}

func kill(c *engine.Call) error {
	if err := c.Engine.Runner.Kill(functions.ErrKilled); err != nil {
		return err
	}
	return c.OK()
}
