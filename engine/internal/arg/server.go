package arg

import (
	"bytes"
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// DB parses the number of a database.
func DB(c *engine.Call, text []byte) (*store.DB, error) {
	index, err := IntBetween(text, math.MinInt32, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= c.Engine.Store.Databases() {
		return nil, resp.Error("ERR DB index is out of range")
	}
	return c.Engine.Store.DB(index), nil
}

// FlushMode reports whether args are none, or one of SYNC and ASYNC. The two mean
// the same here: the collector frees whatever is flushed.
func FlushMode(args [][]byte) bool {
	return len(args) == 0 || len(args) == 1 && (engine.Is(args[0], "sync") || engine.Is(args[0], "async"))
}

// ErrSubcommand returns the error for a subcommand whose arguments make no sense.
func ErrSubcommand(c *engine.Call) error {
	return resp.Errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.",
		c.Args[1], bytes.ToUpper(c.Args[0]))
}
