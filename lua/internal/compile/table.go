package compile

import (
	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// A run of fields ends at longRun, or sooner once crowded registers are in use,
// which leaves the rest to the constructors nested in it.
const (
	longRun = 50
	crowded = 100
)

// table evaluates a constructor. Its values are gathered in runs, and one helper stores
// each run, so most tables are made and filled in one step.
func (f *function) table(e *syntax.Table) {
	target, fields, keyed := f.reserve(1), e.Fields, 0
	if names := f.fieldNames(fields); len(names) > 0 && f.top+len(names) < crowded {
		values := make([]vm.Operand, len(fields))
		for i, field := range fields {
			values[i] = f.snapshot(field.Value)
		}
		f.info.Size += fieldSize * len(names)
		f.run(vm.NewRecord(target, names, values))
		return
	}
	var rest syntax.Expr
	if n := len(fields); n > 0 && fields[n-1].Key == nil && multiple(fields[n-1].Value) {
		fields, rest = fields[:n-1], fields[n-1].Value
	}
	for _, field := range fields {
		keyed += flag(field.Key != nil)
	}

	next := vm.Constructor{Target: target, Items: len(fields) - keyed, Keyed: keyed}
	for ; len(fields) > 0 || rest != nil || !next.Continues; next.Continues = true {
		run, line := next, e.Line
		run.Fields = make([]vm.Initializer, 0, min(len(fields), longRun))
		f.top = target + 1
		hasRoom := func() bool { return len(run.Fields) < longRun && (f.top < crowded || len(run.Fields) == 0) }
		for ; len(fields) > 0 && hasRoom(); fields = fields[1:] {
			var key *vm.Operand
			if fields[0].Key == nil {
				next.Offset++
			} else {
				key = new(f.snapshot(fields[0].Key))
				if _, isName := fields[0].Key.(syntax.String); !isName {
					line = fields[0].Line
				}
			}
			run.Fields = append(run.Fields, vm.Initializer{Key: key, Value: f.snapshot(fields[0].Value)})
		}
		if len(fields) == 0 && rest != nil && hasRoom() {
			run.Rest = f.top
			f.pushValues(rest, vm.All)
			rest = nil
		}
		f.line = line
		f.run(&run)
	}
}

// fieldNames returns the keys of fields, if all are names.
func (c *chunk) fieldNames(fields []syntax.Field) []*vm.Key {
	var names []*vm.Key
	for _, field := range fields {
		name, ok := field.Key.(syntax.String)
		if !ok {
			return nil
		}
		names = append(names, c.key(string(name)))
	}
	return names
}
