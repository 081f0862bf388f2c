package zsetcmd

import (
	"bytes"
	"errors"
	"sort"
	"strconv"

	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// measure is what the bounds of an interval are.
type measure uint8

const (
	byRank measure = iota
	byScore
	byName
)

// interval is a range of a sorted set, as a command gives it.
type interval struct {
	by        measure
	low, high bound
}

// bound is one side of an interval. Which fields count depends on the measure.
type bound struct {
	rank      int
	score     float64
	name      []byte
	infinity  int8 // -1 or +1 in the place of a name
	exclusive bool
}

func (i *interval) parse(low, high []byte) error {
	if err := i.low.parse(i.by, low); err != nil {
		return err
	}
	return i.high.parse(i.by, high)
}

func (b *bound) parse(by measure, text []byte) (err error) {
	if by == byRank {
		b.rank, err = arg.Int(text)
		return err
	}
	if b.exclusive = len(text) > 0 && text[0] == '('; b.exclusive {
		text = text[1:]
	}
	switch {
	case by == byScore:
		b.score, err = parseScoreBound(text)
	case b.exclusive:
		b.name = text
	case len(text) > 0 && text[0] == '[':
		b.name = text[1:]
	case string(text) == "-":
		b.infinity = -1
	case string(text) == "+":
		b.infinity = +1
	default:
		err = resp.Error("ERR min or max not valid string range item")
	}
	return err
}

func parseScoreBound(text []byte) (float64, error) {
	if score, ok := resp.ParseFloat(text); ok || len(text) == 0 {
		return score, nil
	}
	// Unlike a score, a bound may follow white space, overflow to infinity or
	// underflow to zero.
	text = bytes.TrimLeft(text, " \t\n\v\f\r")
	if score, ok := resp.ParseFloat(text); ok {
		return score, nil
	}
	score, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrRange) || err == nil && score == 0 {
		return score, nil
	}
	return 0, resp.Error("ERR min or max is not a float")
}

// resolve returns how many members are before the interval, going inwards from an
// end, and how many are in it.
func (i *interval) resolve(zset *store.ZSet, start store.End) (skip, n int) {
	length := zset.Len()
	var from, to int
	switch {
	case length == 0:
		return 0, 0
	case i.by == byRank:
		from, to = arg.Span(i.low.rank, i.high.rank, length)
		return from, to - from
	case i.by == byScore:
		from, to = zset.Below(i.low.score, i.low.exclusive), zset.Below(i.high.score, !i.high.exclusive)
	default:
		from, to = i.resolveNames(zset, start)
	}
	if from >= to {
		return 0, 0
	}
	skip, _ = start.Span(from, to-from, length)
	return skip, to - from
}

func (i *interval) resolveNames(zset *store.ZSet, start store.End) (from, to int) {
	length := zset.Len()
	first, lowest := zset.At(0)
	last, highest := zset.At(length - 1)
	if i.low.compare(last, i.low.exclusive) < 0 || i.high.compare(first, !i.high.exclusive) > 0 {
		return 0, 0
	}
	if lowest == highest {
		return i.low.rankIn(zset, lowest, i.low.exclusive), i.high.rankIn(zset, lowest, !i.high.exclusive)
	}

	// Names are in order only among equal scores, so Redis leaves this case
	// undefined. Still the answer must follow from the members alone, to replay. In
	// a small set it is Redis's: from the first that is inside the near bound, to
	// the next that is outside the far one.
	const small = 128
	if length > small {
		return i.low.search(zset, i.low.exclusive), i.high.search(zset, !i.high.exclusive)
	}
	skip, n := 0, 0
	for name := range zset.Walk(start, 0, length) {
		early, late := i.low.compare(name, i.low.exclusive) < 0, i.high.compare(name, !i.high.exclusive) > 0
		if start == store.Tail {
			early, late = late, early
		}
		switch {
		case early && n == 0:
			skip++
		case late:
			return start.Span(skip, n, length)
		default:
			n++
		}
	}
	return start.Span(skip, n, length)
}

// compare returns -1 if name is below the bound, or equals it and orEqual is set,
// and otherwise +1.
func (b *bound) compare(name []byte, orEqual bool) int {
	order := -int(b.infinity)
	if order == 0 {
		order = bytes.Compare(name, b.name)
	}
	if order < 0 || order == 0 && orEqual {
		return -1
	}
	return +1
}

// rankIn returns how many members are below the bound, all having the same score.
func (b *bound) rankIn(zset *store.ZSet, score float64, orEqual bool) int {
	switch b.infinity {
	case -1:
		return 0
	case +1:
		return zset.Len()
	default:
		return zset.Before(score, b.name, orEqual)
	}
}

// search is rankIn for members whose scores differ.
func (b *bound) search(zset *store.ZSet, orEqual bool) int {
	return sort.Search(zset.Len(), func(rank int) bool {
		name, _ := zset.At(rank)
		return b.compare(name, orEqual) > 0
	})
}
