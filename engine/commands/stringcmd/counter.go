package stringcmd

import (
	"math"
	"strconv"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
)

func incr(c *engine.Call) error { return add(c, 1) }

func decr(c *engine.Call) error { return add(c, -1) }

func incrby(c *engine.Call) error {
	n, err := arg.Int(c.Args[2])
	if err != nil {
		return err
	}
	return add(c, int64(n))
}

func decrby(c *engine.Call) error {
	n, err := arg.Int(c.Args[2])
	if err != nil {
		return err
	}
	if n == math.MinInt64 {
		return resp.Error("ERR decrement would overflow")
	}
	return add(c, int64(-n))
}

func add(c *engine.Call, increment int64) error {
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	n, ok := resp.ParseInt(key.Bytes())
	if !ok && key.Exists() {
		return arg.ErrNotInteger
	}
	if n, err = arg.AddInts(n, increment); err != nil {
		return err
	}
	var digits [20]byte
	key.SetString(strconv.AppendInt(digits[:0], n, 10))
	c.Notify(pubsub.String, "incrby", key.Key())
	c.Reply.Int(n)
	return nil
}

func incrbyfloat(c *engine.Call) error {
	key, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	var value, increment arg.LongDouble
	if key.Exists() && !value.Parse(key.Bytes()) || !increment.Parse(c.Args[2]) {
		return arg.ErrNotFloat
	}
	sum, err := value.AppendSum(c.Scratch(), &increment)
	if err != nil {
		return err
	}
	key.SetString(sum)
	c.Notify(pubsub.String, "incrbyfloat", key.Key())
	c.Substitute("SET").Arg(key.Key()).Arg(sum).Word("KEEPTTL")
	c.Reply.Bulk(sum)
	return nil
}
