package compile

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// A run of fields ends at longRun, or sooner once crowded registers are in use,
// which leaves the rest to the constructors nested in it.
const (
	longRun = 50
	crowded = 100
)

// table evaluates a constructor. Its values are pushed in runs, and one call of a
// helper stores each run, so most tables are made and filled in one step.
func (f *function) table(e *syntax.Table) {
	fields, open := e.Fields, false
	if n := len(fields); n > 0 {
		open = fields[n-1].Key == nil && multiple(fields[n-1].Value)
	}
	shape := vm.Constructor{Items: -flag(open)}
	for _, field := range fields {
		shape.Items += flag(field.Key == nil)
		shape.Keyed += flag(field.Key != nil)
	}

	for base := f.top; len(fields) > 0 || !shape.Continues; shape.Continues = true {
		f.top = base + 1
		if shape.Continues {
			f.move(f.reserve(1), base)
		}
		load := f.append(vm.ABx(lua.OP_LOADK, base, 0)) // of the helper, once the run is known
		shape.Fields = nil
		items, args, line := 0, 0, e.Line
		for len(fields) > 0 && len(shape.Fields) < longRun && (f.top < crowded || len(shape.Fields) == 0) {
			field := fields[0]
			if fields = fields[1:]; open && len(fields) == 0 {
				args = f.pushAll(field.Value)
				break
			}
			key := f.pushField(field)
			shape.Fields = append(shape.Fields, key)
			if items += flag(key == vm.Item); key == vm.Computed {
				line = field.Line
			}
		}
		if args != vm.All {
			args = f.top - base - 1
		}
		f.code[load] |= uint32(f.constant(shape.Helper()))
		f.line = line
		f.call(base, args, 1)
		shape.Offset += items
	}
}

func (f *function) pushField(field syntax.Field) *vm.Key {
	key := vm.Item
	if name, ok := field.Key.(syntax.String); ok {
		key = vm.NewKey(string(name))
	} else if field.Key != nil {
		key = vm.Computed
		f.push(field.Key)
	}
	f.push(field.Value)
	return key
}
