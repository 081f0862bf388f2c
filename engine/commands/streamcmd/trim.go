package streamcmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

// trimming is the options that XADD and XTRIM share.
type trimming struct {
	stream.Trim
	wanted  bool // MAXLEN or MINID was given
	limited bool // LIMIT was given
	limit   int
}

// parseOption reads the option at the start of args, and returns how many of them
// it used: zero if it is not a trimming option.
func (t *trimming) parseOption(args [][]byte) (used int, err error) {
	if len(args) < 2 {
		return 0, nil
	}
	byLength := engine.Is(args[0], "maxlen")
	switch {
	case engine.Is(args[0], "limit"):
		t.limited = true
		t.limit, err = parseCount(args[1], "ERR The LIMIT argument must be >= 0.")
		return 2, err
	case !byLength && !engine.Is(args[0], "minid"):
		return 0, nil
	case t.wanted:
		return 0, resp.Error("ERR syntax error, MAXLEN and MINID options at the same time are not compatible")
	}
	t.Trim, t.wanted, used = stream.NoTrim, true, 2
	if mode := string(args[1]); len(args) > 2 && (mode == "~" || mode == "=") {
		t.WholeBlocks, used = mode == "~", 3
	}
	if byLength {
		t.MaxLen, err = parseCount(args[used-1], "ERR The MAXLEN argument must be >= 0.")
	} else {
		t.MinID, err = parseID(args[used-1])
	}
	return used, err
}

func parseCount(text []byte, errNegative resp.Error) (int, error) {
	n, err := arg.Int(text)
	if n < 0 {
		return 0, errNegative
	}
	return n, err
}

// check refuses options that do not go together.
func (t *trimming) check(c *engine.Call) error {
	switch {
	case c.Replayed(): // Redis turns ~ into = for its replicas, and leaves LIMIT in
		t.limit = 0
		return nil
	case t.limit > 0 && !t.wanted:
		return resp.Error("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy")
	case t.limited && !t.WholeBlocks:
		return resp.Error("ERR syntax error, LIMIT cannot be used without the special ~ option")
	default:
		return nil
	}
}

// apply trims s, and returns how many entries went.
func (t *trimming) apply(c *engine.Call, s *store.Stream) int {
	if !t.wanted {
		return 0
	}
	limit := math.MaxInt
	if t.limit > 0 {
		limit = t.limit
	} else if t.WholeBlocks && !t.limited {
		limit = defaultLimit(c.Engine.Config.StreamNodeMaxEntries)
	}
	removed := s.Trim(t.Trim, limit)
	if removed > 0 {
		c.Notify(pubsub.Stream, "xtrim", s.Key())
	}
	return removed
}

// defaultLimit bounds the work of an approximate trim.
func defaultLimit(perBlock int) int {
	const blocks, usualPerBlock, mostPerBlock = 100, 100, 10_000
	if perBlock == 0 {
		perBlock = usualPerBlock
	}
	return blocks * min(perBlock, mostPerBlock)
}

// recordTrim adds a trim that leaves what s now has, however its blocks lie.
func recordTrim(record *engine.RecordBuilder, s *store.Stream) {
	record.Word("MAXLEN").Word("=").Int(int64(s.Len()))
}

func xtrim(c *engine.Call) error {
	var t trimming
	for args := c.Args[2:]; len(args) > 0; {
		used, err := t.parseOption(args)
		if err != nil {
			return err
		}
		if used == 0 {
			return arg.ErrSyntax
		}
		args = args[used:]
	}
	if !t.wanted && t.limit == 0 {
		return resp.Error("ERR syntax error, XTRIM must be called with a trimming strategy")
	}
	if err := t.check(c); err != nil {
		return err
	}
	s, err := c.DB.Stream(c.Args[1])
	if err != nil {
		return err
	}
	removed := t.apply(c, &s)
	if removed > 0 && t.WholeBlocks {
		recordTrim(c.Substitute("XTRIM").Arg(c.Args[1]), &s)
	}
	return c.Int(removed)
}
