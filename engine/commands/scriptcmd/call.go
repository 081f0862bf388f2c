package scriptcmd

import (
	"crypto/sha1"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

const errNoScript resp.Error = "NOSCRIPT No matching script. Please use EVAL."

func eval(c *engine.Call) error {
	keys, err := countKeys(c, arg.ErrNotInteger)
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
	keys, err := countKeys(c, arg.ErrNotInteger)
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
	function := c.Engine.Libraries.Function(c.Args[1])
	if function == nil {
		return functions.ErrNotFound
	}
	keys, err := countKeys(c, resp.Error("ERR Bad number of keys provided"))
	if err != nil {
		return err
	}
	return run(c, function, keys)
}

func countKeys(c *engine.Call, errNotInteger error) (int, error) {
	n, ok := resp.ParseInt(c.Args[2])
	switch {
	case !ok:
		return 0, errNotInteger
	case n > int64(len(c.Args)-3):
		return 0, resp.Error("ERR Number of keys can't be greater than number of args")
	case n < 0:
		return 0, resp.Error("ERR Number of keys can't be negative")
	}
	return int(n), nil
}

func run(c *engine.Call, function *functions.Function, keys int) error {
	config := &c.Engine.Config
	return c.Engine.Runner.Run(&functions.Invocation{
		Function: function,
		Keys:     c.Args[3 : 3+keys],
		Args:     c.Args[3+keys:],
		Command:  c.Args,
		ReadOnly: c.Command.Flags.Has(engine.ReadOnly),
		Limits:   functions.Limits{Time: config.ScriptTimeLimit, Memory: config.ScriptMemoryLimit},
	}, c.Reply)
}

func kill(c *engine.Call) error {
	if err := c.Engine.Runner.Kill(functions.ErrKilled); err != nil {
		return err
	}
	return c.OK()
}
