package scriptcmd

import (
	"bytes"
	"context"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

func functionDump(c *engine.Call) error {
	var codes [][]byte
	for _, library := range c.Engine.Libraries.All() {
		codes = append(codes, library.Code)
	}
	c.Reply.Bulk(rdb.DumpLibraries(codes))
	return nil
}

func parsePolicy(c *engine.Call) (functions.Policy, error) {
	switch {
	case len(c.Args) > 4:
		return 0, arg.ErrSubcommand(c)
	case len(c.Args) == 3 || engine.Is(c.Args[3], "append"):
		return functions.Append, nil
	case engine.Is(c.Args[3], "replace"):
		return functions.Replace, nil
	case engine.Is(c.Args[3], "flush"):
		return functions.Flush, nil
	default:
		return 0, resp.Error("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")
	}
}

// compileAll is compile for the libraries in a payload.
func compileAll(c *engine.Call) engine.Work {
	if _, err := parsePolicy(c); err != nil {
		return nil
	}
	payload, maxString, loader, limits := bytes.Clone(c.Args[2]), c.MaxStringLen(), c.Engine.Loader, loadLimits(c)
	return func(ctx context.Context) (engine.Result, error) {
		codes, err := rdb.RestoreLibraries(payload, maxString)
		if err != nil {
			return nil, arg.ErrPayload(err)
		}
		return loader.LoadAll(ctx, codes, limits)
	}
}

func functionRestore(c *engine.Call) error {
	policy, err := parsePolicy(c)
	if err != nil {
		return err
	}
	result, err := c.Prepared()
	if err != nil {
		return err
	}
	batch := result.(functions.Batch)
	if err = checkMemory(c, batch, policy); err == nil {
		err = c.Engine.Libraries.InstallAll(batch, policy)
	}
	if err != nil {
		batch.Close()
		return err
	}
	c.Propagate()
	return c.OK()
}
