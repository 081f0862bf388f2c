package zsetcmd

import (
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/arg"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// operation is a way to combine sets.
type operation uint8

const (
	union operation = iota
	intersection
	difference
)

// combination is the operands and options of an operation.
type combination struct {
	operands   []collection.Operand
	aggregate  collection.Aggregate
	withScores bool
}

// openOperands reads a count and that many keys, and returns the other arguments.
func openOperands(c *engine.Call, args [][]byte) (operands []collection.Operand, options [][]byte, err error) {
	switch n, err := arg.Int(args[0]); {
	case err != nil:
		return nil, nil, err
	case n < 1:
		return nil, nil, resp.Errorf("ERR at least 1 input key is needed for '%s' command", c.Command.Name)
	case n >= len(args):
		return nil, nil, arg.ErrSyntax
	default:
		operands, err = collection.OpenOperands(c, args[1:1+n], true)
		return operands, args[1+n:], err
	}
}

func (op operation) parse(c *engine.Call, args [][]byte, stores bool) (k combination, err error) {
	k.operands, args, err = openOperands(c, args)
	for len(args) > 0 && err == nil {
		option, used := args[0], 1
		switch {
		case engine.Is(option, "weights") && op != difference && len(args) > len(k.operands):
			used += len(k.operands)
			err = k.parseWeights(args[1:used])
		case engine.Is(option, "aggregate") && op != difference && len(args) > 1:
			used++
			err = k.parseAggregate(args[1])
		case engine.Is(option, "withscores") && !stores:
			k.withScores = true
		default:
			err = arg.ErrSyntax
		}
		args = args[used:]
	}
	return k, err
}

func (k *combination) parseWeights(weights [][]byte) error {
	for i, text := range weights {
		var ok bool
		if k.operands[i].Weight, ok = resp.ParseFloat(text); !ok {
			return resp.Error("ERR weight value is not a float")
		}
	}
	return nil
}

func (k *combination) parseAggregate(text []byte) error {
	for aggregate, name := range [...]string{collection.Sum: "sum", collection.Min: "min", collection.Max: "max"} {
		if engine.Is(text, name) {
			k.aggregate = collection.Aggregate(aggregate)
			return nil
		}
	}
	return arg.ErrSyntax
}

// apply returns the result, in no particular order. Each score is combined in the
// order of the operands, so it is the same in every process.
func (op operation) apply(k combination) []store.Scored {
	switch op {
	case union:
		collection.SmallestFirst(k.operands)
		return collection.Union(k.operands, k.aggregate)
	case intersection:
		return collection.Intersection(k.operands, k.aggregate)
	default:
		return collection.Difference(k.operands)
	}
}

func (op operation) reply(c *engine.Call) error {
	k, err := op.parse(c, c.Args[1:], false)
	if err != nil {
		return err
	}
	result, layout := op.apply(k), membersOnly
	if k.withScores {
		layout = scoredShape(c)
	}
	slices.SortFunc(result, store.Scored.Compare)
	layout.begin(c.Reply, len(result))
	for _, m := range result {
		layout.write(c.Reply, m.Member, m.Score)
	}
	return nil
}

func (op operation) store(c *engine.Call) error {
	k, err := op.parse(c, c.Args[2:], true)
	if err != nil {
		return err
	}
	return collection.StoreZSet(c, c.Args[1], c.Command.Name, op.apply(k))
}

func zintercard(c *engine.Call) error {
	operands, options, err := openOperands(c, c.Args[1:])
	if err != nil {
		return err
	}
	limit, err := collection.ParseLimit(options)
	if err != nil {
		return err
	}
	return c.Int(collection.CountIntersection(operands, limit))
}
