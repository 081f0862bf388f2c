// Package listcmd is the commands on lists.
package listcmd

import (
	"math"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "list", Category: acl.List, Commands: []engine.Command{
	{Name: "lpush", Arity: -3, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: push(store.Head, true), Summary: "Adds elements at the head."},
	{Name: "rpush", Arity: -3, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: push(store.Tail, true), Summary: "Adds elements at the tail."},
	{Name: "lpushx", Arity: -3, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: push(store.Head, false), Summary: "Adds elements at the head of a list that exists."},
	{Name: "rpushx", Arity: -3, Flags: row.Grow | row.Fast, Keys: row.Writes, Run: push(store.Tail, false), Summary: "Adds elements at the tail of a list that exists."},
	{Name: "linsert", Arity: 5, Flags: row.Grow, Keys: row.Writes, Run: linsert, Summary: "Adds an element next to another."},
	{Name: "lset", Arity: 4, Flags: row.Grow, Keys: row.Writes, Run: lset, Summary: "Replaces the element at an index."},
	{Name: "lrem", Arity: 4, Flags: row.Shrink, Keys: row.Writes, Run: lrem, Summary: "Removes the elements that have a value."},
	{Name: "ltrim", Arity: 4, Flags: row.Shrink, Keys: row.Writes, Run: ltrim, Summary: "Removes all but a range of elements."},
	{Name: "llen", Arity: 2, Flags: row.Read | row.Fast, Keys: row.Inspects, Run: llen, Summary: "Counts the elements."},
	{Name: "lindex", Arity: 3, Flags: row.Read, Keys: row.Reads, Run: lindex, Summary: "Gives the element at an index."},
	{Name: "lrange", Arity: 4, Flags: row.Read, Keys: row.Reads, Run: lrange, Summary: "Gives a range of elements."},
	{Name: "lpos", Arity: -3, Flags: row.Read, Keys: row.Reads, Run: lpos, Summary: "Finds the indexes of a value."},

	{Name: "lpop", Arity: -2, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: pop(store.Head), Summary: "Takes elements from the head."},
	{Name: "rpop", Arity: -2, Flags: row.Shrink | row.Fast, Keys: row.Updates, Run: pop(store.Tail), Summary: "Takes elements from the tail."},
	{Name: "lmpop", Arity: -4, Flags: row.Shrink, Keys: engine.CountedKeys(1, engine.Updates), Run: popper.Multi, Summary: "Takes elements from the first list that has any."},
	{Name: "lmove", Arity: 5, Flags: row.Grow, Keys: moveKeys, Run: lmove, Summary: "Moves an element from an end of one list to an end of another."},
	{Name: "rpoplpush", Arity: 3, Flags: row.Grow, Keys: moveKeys, Run: rpoplpush, Summary: "Moves the tail of one list to the head of another."},
	{Name: "blpop", Arity: -3, Flags: row.Shrink | engine.Blocking, Keys: waitKeys, Run: popper.Blocking(store.Head), Summary: "Takes the head of the first list that has one, waiting if none does."},
	{Name: "brpop", Arity: -3, Flags: row.Shrink | engine.Blocking, Keys: waitKeys, Run: popper.Blocking(store.Tail), Summary: "Takes the tail of the first list that has one, waiting if none does."},
	{Name: "blmpop", Arity: -5, Flags: row.Shrink | engine.Blocking, Keys: engine.CountedKeys(2, engine.Updates), Run: popper.BlockingMulti, Summary: "Is LMPOP, waiting if every list is empty."},
	{Name: "blmove", Arity: 6, Flags: row.Grow | engine.Blocking, Keys: moveKeys, Run: blmove, Summary: "Is LMOVE, waiting if the source is empty."},
	{Name: "brpoplpush", Arity: 4, Flags: row.Grow | engine.Blocking, Keys: moveKeys, Run: brpoplpush, Summary: "Is RPOPLPUSH, waiting if the source is empty."},
}}

var (
	moveKeys = row.Updates.And(engine.KeyAt(2, engine.Writes))
	waitKeys = engine.KeyRange(1, -2, 1, engine.Updates)
)

// The keyspace events, which are also the commands' names, for each end.
var (
	pushNames = [...]string{store.Head: "lpush", store.Tail: "rpush"}
	popNames  = [...]string{store.Head: "lpop", store.Tail: "rpop"}
)

func push(end store.End, creates bool) engine.Handler {
	return func(c *engine.Call) error {
		list, err := c.DB.List(c.Args[1])
		if err != nil {
			return err
		}
		if creates || list.Exists() {
			list.Push(end, c.Args[2:]...)
			c.Notify(pubsub.List, pushNames[end], c.Args[1])
		}
		return c.Int(list.Len())
	}
}

func linsert(c *engine.Call) error {
	index := 0
	if engine.Is(c.Args[2], "after") {
		index = 1
	} else if !engine.Is(c.Args[2], "before") {
		return arg.ErrSyntax
	}
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	if !list.Exists() {
		return c.Int(0)
	}
	found := false
	for element := range list.Walk(store.Head, 0, list.Len()) {
		if found = string(element) == string(c.Args[3]); found {
			break
		}
		index++
	}
	if !found {
		return c.Int(-1)
	}
	list.Insert(index, c.Args[4])
	c.Notify(pubsub.List, "linsert", c.Args[1])
	return c.Int(list.Len())
}

// parseIndex reads an index that counts from the tail if negative.
func parseIndex(text []byte, length int) (index int, inRange bool, err error) {
	if index, err = arg.Int(text); index < 0 {
		index += length
	}
	return index, 0 <= index && index < length, err
}

func lset(c *engine.Call) error {
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	index, inRange, err := parseIndex(c.Args[2], list.Len())
	switch {
	case !list.Exists():
		return arg.ErrNoSuchKey
	case err != nil:
		return err
	case !inRange:
		return resp.Error("ERR index out of range")
	}
	list.Set(index, c.Args[3])
	c.Notify(pubsub.List, "lset", c.Args[1])
	return c.OK()
}

func lindex(c *engine.Call) error {
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	index, inRange, err := parseIndex(c.Args[2], list.Len())
	switch {
	case err != nil && list.Exists():
		return err
	case !inRange:
		return c.Null()
	}
	c.Reply.Bulk(list.At(index))
	return nil
}

// parseSigned reads a number whose sign chooses the end to start from.
func parseSigned(text []byte) (start store.End, n int, err error) {
	if n, err = arg.IntBetween(text, -math.MaxInt, math.MaxInt); n < 0 {
		return store.Tail, -n, nil
	}
	return store.Head, n, err
}

// unlimitedIfZero interprets a limit.
func unlimitedIfZero(n int) int {
	if n == 0 {
		return math.MaxInt
	}
	return n
}

func lrem(c *engine.Call) error {
	if c.Replayed() && string(c.Args[2]) == "-9223372036854775808" { // Redis 7.2 takes this to mean all
		c.Args[2] = []byte("0")
	}
	start, limit, err := parseSigned(c.Args[2])
	if err != nil {
		return err
	}
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	removed := list.RemoveEqual(c.Args[3], start, unlimitedIfZero(limit))
	if removed > 0 {
		c.Notify(pubsub.List, "lrem", c.Args[1])
	}
	return c.Int(removed)
}

func parseRange(c *engine.Call) (start, stop int, err error) {
	if start, err = arg.Int(c.Args[2]); err == nil {
		stop, err = arg.Int(c.Args[3])
	}
	return start, stop, err
}

func ltrim(c *engine.Call) error {
	start, stop, err := parseRange(c)
	if err != nil {
		return err
	}
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	if list.Exists() {
		from, to := arg.Span(start, stop, list.Len())
		list.Trim(store.Tail, list.Len()-to)
		list.Trim(store.Head, from)
		c.Notify(pubsub.List, "ltrim", c.Args[1])
	}
	return c.OK()
}

func lrange(c *engine.Call) error {
	start, stop, err := parseRange(c)
	if err != nil {
		return err
	}
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	from, to := arg.Span(start, stop, list.Len())
	replyElements(c.Reply, &list, store.Head, from, to-from)
	return nil
}

func replyElements(reply resp.Writer, list *store.List, start store.End, skip, n int) {
	reply.Array(n)
	for element := range list.Walk(start, skip, n) {
		reply.Bulk(element)
	}
}

func llen(c *engine.Call) error {
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	return c.Int(list.Len())
}

// search is the options of LPOS.
type search struct {
	start   store.End
	rank    int // of the first match to give, from one
	count   int
	counted bool
	maxLen  int
}

func parseSearch(options [][]byte) (s search, err error) {
	s.rank, s.count = 1, 1
	for ; len(options) > 0 && err == nil; options = options[2:] {
		switch {
		case len(options) == 1:
			return s, arg.ErrSyntax
		case engine.Is(options[0], "rank"):
			if s.start, s.rank, err = parseSigned(options[1]); err == nil && s.rank == 0 {
				err = resp.Error("ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... " +
					"or use negative to start from the end of the list")
			}
		case engine.Is(options[0], "count"):
			s.count, err = arg.IntOr(options[1], 0, resp.Error("ERR COUNT can't be negative"))
			s.counted = true
		case engine.Is(options[0], "maxlen"):
			s.maxLen, err = arg.IntOr(options[1], 0, resp.Error("ERR MAXLEN can't be negative"))
		default:
			err = arg.ErrSyntax
		}
	}
	return s, err
}

func lpos(c *engine.Call) error {
	s, err := parseSearch(c.Args[3:])
	if err != nil {
		return err
	}
	list, err := c.DB.List(c.Args[1])
	if err != nil {
		return err
	}
	found := make([]int, 0, 8)
	value, length, passed := c.Args[2], list.Len(), 0
	for element := range list.Walk(s.start, 0, min(length, unlimitedIfZero(s.maxLen))) {
		if string(element) == string(value) {
			if s.rank--; s.rank <= 0 {
				index, _ := s.start.Span(passed, 1, length)
				if found = append(found, index); len(found) == s.count {
					break
				}
			}
		}
		passed++
	}
	if s.counted {
		c.Reply.Array(len(found))
	} else if len(found) == 0 {
		return c.Null()
	}
	for _, index := range found {
		c.Reply.Int(int64(index))
	}
	return nil
}
