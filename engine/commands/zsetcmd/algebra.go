package zsetcmd

import (
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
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

// openOperands reads a count and that many keys, and returns the other arguments.
func openOperands(c *engine.Call, a *collection.Algebra, args [][]byte) (options [][]byte, err error) {
	switch n, err := arg.Int(args[0]); {
	case err != nil:
		return nil, err
	case n < 1:
		return nil, resp.Errorf("ERR at least 1 input key is needed for '%s' command", c.Command.Name)
	case n >= len(args):
		return nil, arg.ErrSyntax
	default:
		return args[1+n:], a.Open(c.DB, args[1:1+n], true)
	}
}

// parse reads the operands and options into a, and returns the shape of the reply.
func (op operation) parse(c *engine.Call, a *collection.Algebra, args [][]byte) (layout shape, err error) {
	args, err = openOperands(c, a, args)
	for len(args) > 0 && err == nil {
		option, used := args[0], 1
		switch {
		case engine.Is(option, "weights") && op != difference && len(args) > len(a.Operands):
			used += len(a.Operands)
			err = parseWeights(a.Operands, args[1:used])
		case engine.Is(option, "aggregate") && op != difference && len(args) > 1:
			used++
			a.Aggregate, err = parseAggregate(args[1])
		case engine.Is(option, "withscores") && c.Command.Flags.Has(engine.ReadOnly):
			layout = scoredShape(c)
		default:
			err = arg.ErrSyntax
		}
		args = args[used:]
	}
	return layout, err
}

func parseWeights(operands []collection.Operand, weights [][]byte) error {
	for i, text := range weights {
		var ok bool
		if operands[i].Weight, ok = resp.ParseFloat(text); !ok {
			return resp.Error("ERR weight value is not a float")
		}
	}
	return nil
}

func parseAggregate(text []byte) (collection.Aggregate, error) {
	for aggregate, name := range [...]string{collection.Sum: "sum", collection.Min: "min", collection.Max: "max"} {
		if engine.Is(text, name) {
			return collection.Aggregate(aggregate), nil
		}
	}
	return 0, arg.ErrSyntax
}

// apply returns the result, in no particular order. Each score is combined in the
// order of the operands, so it is the same in every process.
func (op operation) apply(a *collection.Algebra) []store.Scored {
	switch op {
	case union:
		a.SmallestFirst()
		return a.Union()
	case intersection:
		return a.Intersection()
	default:
		return a.Difference()
	}
}

func (op operation) reply(c *engine.Call) error {
	a := collection.NewAlgebra()
	defer a.Release()
	layout, err := op.parse(c, a, c.Args[1:])
	if err != nil {
		return err
	}
	result := op.apply(a)
	slices.SortFunc(result, store.Scored.Compare)
	layout.begin(c.Reply, len(result))
	for _, m := range result {
		layout.write(c.Reply, m.Member, m.Score)
	}
	return nil
}

func (op operation) store(c *engine.Call) error {
	a := collection.NewAlgebra()
	defer a.Release()
	if _, err := op.parse(c, a, c.Args[2:]); err != nil {
		return err
	}
	return collection.StoreZSet(c, c.Args[1], c.Command.Name, op.apply(a))
}

func zintercard(c *engine.Call) error {
	a := collection.NewAlgebra()
	defer a.Release()
	options, err := openOperands(c, a, c.Args[1:])
	if err != nil {
		return err
	}
	limit, err := collection.ParseLimit(options)
	if err != nil {
		return err
	}
	return c.Int(a.CountIntersection(limit))
}
