// Package sortcmd is SORT and SORT_RO.
package sortcmd

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "generic", Category: acl.Set | acl.SortedSet | acl.List | acl.Dangerous, Commands: []engine.Command{
	{Name: "sort", Arity: -2, Flags: row.Grow, Keys: sourceKeys.And(engine.FoundKeys(findTarget, engine.Writes)), ReadsAnyKey: looksUpKeys, Run: sort, Summary: "Gives or stores a collection's elements, sorted."},
	{Name: "sort_ro", Arity: -2, Flags: row.Read, Keys: sourceKeys, ReadsAnyKey: looksUpKeys, Run: sort, Summary: "Gives a collection's elements, sorted."},
}}

// sourceKeys has a second spec for the keys that BY and GET read, which cannot be
// known beforehand.
var sourceKeys = row.Reads.And(engine.FoundKeys(func([][]byte) (int, int) { return 0, 0 }, engine.Reads))

// findTarget locates the key of the last STORE option.
func findTarget(args [][]byte) (from, to int) {
	for i := 2; i+1 < len(args); i++ {
		switch {
		case engine.Is(args[i], "limit"):
			i += 2
		case engine.Is(args[i], "by") || engine.Is(args[i], "get"):
			i++
		case engine.Is(args[i], "store"):
			i++
			from, to = i, i+1
		}
	}
	return from, to
}

// request is the options of a SORT.
type request struct {
	start         store.End // Tail if descending
	alpha         bool
	offset, count int
	by            *pattern
	unsorted      bool // a BY had no wildcard
	gets          []pattern
	stores        bool
	target        []byte
}

// looksUpKeys reports whether BY or GET may have a pattern, which can name any key.
func looksUpKeys(args [][]byte) bool {
	for i := 2; i+1 < len(args); i++ {
		if (engine.Is(args[i], "by") || engine.Is(args[i], "get")) && parsePattern(args[i+1]).hasWildcard {
			return true
		}
	}
	return false
}

func parseRequest(c *engine.Call) (r request, err error) {
	r.count = -1
	for options := c.Args[2:]; len(options) > 0 && err == nil; {
		option, hasValue, used := options[0], len(options) > 1, 2
		switch {
		case engine.Is(option, "asc"):
			r.start, used = store.Head, 1
		case engine.Is(option, "desc"):
			r.start, used = store.Tail, 1
		case engine.Is(option, "alpha"):
			r.alpha, used = true, 1
		case engine.Is(option, "limit") && len(options) > 2:
			if r.offset, err = arg.Int(options[1]); err == nil {
				r.count, err = arg.Int(options[2])
			}
			used = 3
		case engine.Is(option, "store") && hasValue && c.Command.Flags.Has(engine.Write):
			r.stores, r.target = true, options[1]
		case engine.Is(option, "by") && hasValue:
			r.by = new(parsePattern(options[1]))
			r.unsorted = r.unsorted || !r.by.hasWildcard
		case engine.Is(option, "get") && hasValue:
			r.gets = append(r.gets, parsePattern(options[1]))
		default:
			return r, arg.ErrSyntax
		}
		options = options[used:]
	}
	return r, err
}

// window applies LIMIT to a result of the given length.
func (r *request) window(length int) (skip, n int) {
	skip = min(max(r.offset, 0), length)
	if r.count < 0 {
		return skip, length - skip
	}
	return skip, min(r.count, length-skip)
}

func sort(c *engine.Call) error {
	r, err := parseRequest(c)
	if err != nil {
		return err
	}
	key := c.DB.Open(c.Args[1])
	isSet := key.Kind() == store.KindSet
	if r.unsorted && isSet && (r.stores || c.Origin == engine.FromScript) {
		// A set has no order of its own, and these results must be repeatable.
		r.unsorted, r.alpha, r.by = false, true, nil
	}
	elements, err := r.load(key)
	if err == nil && !r.unsorted {
		elements, err = r.order(c.DB, elements)
	}
	switch {
	case err != nil:
		return err
	case r.stores:
		return r.store(c, elements, r.alpha && r.by != nil)
	default:
		r.reply(c, elements)
		return nil
	}
}

// load returns the key's elements. If they are not to be sorted it applies LIMIT.
func (r *request) load(key store.Ref) ([][]byte, error) {
	var elements [][]byte
	span := func(length int) (start store.End, skip, n int) {
		if n = length; r.unsorted {
			start = r.start
			skip, n = r.window(length)
		}
		elements = make([][]byte, 0, n)
		return start, skip, n
	}
	add := func(element []byte) { elements = append(elements, element) }
	switch key.Kind() {
	case store.KindList, store.KindNone:
		list := store.List{Ref: key}
		for element := range list.Walk(span(list.Len())) {
			add(element)
		}
	case store.KindZSet:
		zset := store.ZSet{Ref: key}
		for member := range zset.Walk(span(zset.Len())) {
			add(member)
		}
	case store.KindSet:
		set := store.Set{Ref: key}
		_, skip, n := span(set.Len())
		for member := range set.All() {
			if len(elements) == n {
				break
			}
			if skip--; skip < 0 {
				add(member)
			}
		}
	default:
		return nil, store.ErrWrongType
	}
	return elements, nil
}

// order sorts elements and applies LIMIT.
func (r *request) order(db *store.DB, elements [][]byte) ([][]byte, error) {
	weights, sign := elements, 1
	if r.by != nil {
		weights = make([][]byte, len(elements))
		for i, element := range elements {
			weights[i] = r.by.lookUp(db, element)
		}
	}
	if r.start == store.Tail {
		sign = -1
	}
	keys := slices.Grow(make([]collection.SortKey, 0, 32), len(elements))
	for i, weight := range weights {
		number, ok := r.number(weight)
		if !ok {
			return nil, resp.Error("ERR One or more scores can't be converted into double")
		}
		keys = append(keys, collection.SortKey{Number: float64(sign) * number, Index: i})
	}
	ties := elements
	if r.alpha {
		ties = weights
	}
	skip, n := r.window(len(elements))
	sorted := make([][]byte, n)
	for i, key := range collection.Least(keys, skip+n, func(i, j int) int { return sign * bytes.Compare(ties[i], ties[j]) })[skip:] {
		sorted[i] = elements[key.Index]
	}
	return sorted, nil
}

// number returns what a weight, which is nil if BY found none, is sorted by. Under
// ALPHA that is as many of its leading bytes as a double can hold.
func (r *request) number(weight []byte) (float64, bool) {
	switch {
	case weight == nil && r.alpha:
		return -1, true
	case weight == nil:
		return 0, true
	case r.alpha:
		var prefix [8]byte
		copy(prefix[2:], weight)
		return float64(binary.BigEndian.Uint64(prefix[:])), true
	default:
		return resp.ParseFloat(weight)
	}
}

// outputs returns the patterns to give for each element.
func (r *request) outputs() []pattern {
	if len(r.gets) == 0 {
		return onlyElement
	}
	return r.gets
}

func (r *request) reply(c *engine.Call, elements [][]byte) {
	outputs := r.outputs()
	c.Reply.Array(len(elements) * len(outputs))
	for i := 0; i < len(elements) && !c.Reply.Full(); i++ {
		for k := range outputs {
			value := outputs[k].lookUp(c.DB, elements[i])
			_ = c.BulkOrNull(value, value != nil)
		}
	}
}

// maxFetched bounds what GET can make of a collection for STORE, which is otherwise
// the product of three sizes. Each value counts with its slice header.
const (
	maxFetched    = 1 << 30
	valueOverhead = 24
)

// store saves the result. If its order may differ in another process, it is
// propagated in the place of the command.
func (r *request) store(c *engine.Call, elements [][]byte, unrepeatable bool) error {
	const errTooLarge resp.Error = "ERR the values that SORT would fetch and store exceed 1 GiB"
	outputs, fetched := r.outputs(), len(elements)*len(r.gets)*valueOverhead
	if fetched > maxFetched {
		return errTooLarge
	}
	values := make([][]byte, 0, len(elements)*len(outputs))
	for i := range elements {
		for k := range outputs {
			value := outputs[k].lookUp(c.DB, elements[i])
			if fetched += len(value); fetched > maxFetched && len(r.gets) > 0 {
				return errTooLarge
			}
			values = append(values, value)
		}
	}
	if unrepeatable && len(values) > 0 {
		c.DB.Peek(r.target)
		c.Substitute("DEL").Arg(r.target)
		for batch := range slices.Chunk(values, collection.RecordBatch) {
			c.Substitute("RPUSH").Arg(r.target).Args(batch)
		}
	}
	return collection.StoreList(c, r.target, "sortstore", values)
}
