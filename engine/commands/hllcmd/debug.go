package hllcmd

import (
	"math"
	"strconv"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/hllcmd/internal/sketch"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

func pfdebug(c *engine.Call) error {
	value, s, err := open(c, c.Args[2])
	switch subcommand := c.Args[1]; {
	case err != nil:
		return err
	case !value.Exists():
		return resp.Error("ERR The specified key does not exist")
	case engine.Is(subcommand, "encoding") && s.Dense():
		c.Reply.Status("dense")
	case engine.Is(subcommand, "encoding"):
		c.Reply.Status("sparse")
	case engine.Is(subcommand, "decode") && s.Dense():
		return resp.Error("ERR HLL encoding is not sparse")
	case engine.Is(subcommand, "decode"):
		if err := s.CheckSize(); err != nil {
			return err
		}
		c.Reply.BulkString(s.Describe())
	case engine.Is(subcommand, "todense"):
		if _, err := densify(&value, s); err != nil {
			return err
		}
		return c.Flag(!s.Dense())
	case engine.Is(subcommand, "getreg"):
		registers, err := densify(&value, s)
		if err != nil {
			return err
		}
		c.Reply.Array(len(registers))
		for _, rank := range registers {
			c.Reply.Int(int64(rank))
		}
	default:
		return resp.Errorf("ERR Unknown PFDEBUG subcommand '%s'", subcommand)
	}
	return nil
}

// densify stores s in its dense form, and returns its registers.
func densify(value *store.String, s sketch.Sketch) (*sketch.Registers, error) {
	registers := new(sketch.Registers)
	err := registers.Merge(s)
	if err == nil && !s.Dense() {
		value.SetString(registers.Dense(s.Header()))
	}
	return registers, err
}

// pfselftest counts to each power of ten up to a million, both in a sketch and in
// plain registers. The two must agree, and be within six standard errors.
func pfselftest(c *engine.Call) error {
	const most = 1_000_000
	tolerance := 6 * 1.04 / math.Sqrt(sketch.RegisterCount)
	var plain sketch.Registers
	s := append(sketch.Sketch(nil), sketch.Empty...)
	for n, checkpoint := int64(1), int64(1); n <= most; n++ {
		vote := sketch.VoteOf(strconv.AppendInt(c.Scratch(), n, 10))
		plain[vote.Register] = max(plain[vote.Register], vote.Rank)
		var err error
		if s, _, err = s.Raise(vote, c.Engine.Config.HLLSparseMaxBytes); err != nil {
			return err
		}
		if n == checkpoint {
			count, err := s.Count()
			if err != nil || count != plain.Count() || math.Abs(float64(count-n)) > math.Ceil(tolerance*float64(n)) {
				return resp.Errorf("ERR TESTFAILED %d elements were counted as %d and %d", n, count, plain.Count())
			}
			checkpoint *= 10
		}
	}
	return c.OK()
}
