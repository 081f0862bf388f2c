// Package sortcmd is SORT and SORT_RO.
package sortcmd

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/commands/internal/arg"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/commands/internal/row"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "generic", Category: acl.Set | acl.SortedSet | acl.List | acl.Dangerous, Commands: []engine.Command{
	{Name: "sort", Arity: -2, Flags: row.Grow, Keys: sourceKeys.And(engine.FoundKeys(findTarget, engine.Writes)), Run: sort, Summary: "Gives or stores a collection's elements, sorted."},
	{Name: "sort_ro", Arity: -2, Flags: row.Read, Keys: sourceKeys, Run: sort, Summary: "Gives a collection's elements, sorted."},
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

// item is an element with what it is sorted by.
type item struct {
	element []byte
	text    []byte // nil if BY found nothing
	number  float64
	index   int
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
	items, err := r.load(key)
	if err == nil && !r.unsorted {
		items, err = r.order(c.DB, items)
	}
	switch {
	case err != nil:
		return err
	case r.stores:
		return r.store(c, items, isSet && r.alpha && r.by != nil)
	default:
		r.reply(c, items)
		return nil
	}
}

// load returns the key's elements. If they are not to be sorted it applies LIMIT.
func (r *request) load(key store.Ref) ([]item, error) {
	var items []item
	span := func(length int) (start store.End, skip, n int) {
		if n = length; r.unsorted {
			start = r.start
			skip, n = r.window(length)
		}
		items = make([]item, 0, n)
		return start, skip, n
	}
	add := func(element []byte) { items = append(items, item{element: element, index: len(items)}) }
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
			if len(items) == n {
				break
			}
			if skip--; skip < 0 {
				add(member)
			}
		}
	default:
		return nil, store.ErrWrongType
	}
	return items, nil
}

// order sorts items and applies LIMIT.
func (r *request) order(db *store.DB, items []item) ([]item, error) {
	for i := range items {
		it := &items[i]
		if it.text = it.element; r.by != nil {
			it.text = r.by.lookUp(db, it.element)
		}
		if !r.alpha && it.text != nil {
			var ok bool
			if it.number, ok = resp.ParseFloat(it.text); !ok {
				return nil, resp.Error("ERR One or more scores can't be converted into double")
			}
		}
	}
	skip, n := r.window(len(items))
	return collection.Least(items, skip+n, r.compare)[skip:], nil
}

func (r *request) compare(a, b item) (order int) {
	switch {
	case !r.alpha && a.number == b.number:
		order = bytes.Compare(a.element, b.element)
	case !r.alpha:
		order = cmp.Compare(a.number, b.number)
	case a.text == nil && b.text != nil:
		order = -1
	case a.text != nil && b.text == nil:
		order = +1
	default:
		order = bytes.Compare(a.text, b.text)
	}
	switch {
	case order == 0:
		return a.index - b.index
	case r.start == store.Tail:
		return -order
	default:
		return order
	}
}

// outputs returns the patterns to give for each element.
func (r *request) outputs() []pattern {
	if len(r.gets) == 0 {
		return onlyElement
	}
	return r.gets
}

func (r *request) reply(c *engine.Call, items []item) {
	outputs := r.outputs()
	c.Reply.Array(len(items) * len(outputs))
	for i := 0; i < len(items) && !c.Reply.Full(); i++ {
		for k := range outputs {
			value := outputs[k].lookUp(c.DB, items[i].element)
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
func (r *request) store(c *engine.Call, items []item, unrepeatable bool) error {
	const errTooLarge resp.Error = "ERR the values that SORT would fetch and store exceed 1 GiB"
	outputs, fetched := r.outputs(), len(items)*len(r.gets)*valueOverhead
	if fetched > maxFetched {
		return errTooLarge
	}
	values := make([][]byte, 0, len(items)*len(outputs))
	for i := range items {
		for k := range outputs {
			value := outputs[k].lookUp(c.DB, items[i].element)
			if fetched += len(value); fetched > maxFetched && len(r.gets) > 0 {
				return errTooLarge
			}
			values = append(values, value)
		}
	}
	if unrepeatable && len(values) > 0 {
		c.Substitute("DEL").Arg(r.target)
		for batch := range slices.Chunk(values, collection.RecordBatch) {
			c.Substitute("RPUSH").Arg(r.target).Args(batch)
		}
	}
	return collection.StoreList(c, r.target, "sortstore", values)
}
