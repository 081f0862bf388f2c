package vm

import (
	"math/bits"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/number"
)

// helperMark is the Env of a function that stands for an instruction. Such a
// function is no level of an error, and its operands are named by its caller.
var helperMark = new(lua.LTable)

func helper(native Native) *Function {
	fn := NewFunction(native)
	fn.Env = helperMark
	return fn
}

// The helpers that compiled code calls, each with its arguments and result.
var (
	// Enter() counts the start of a function, and returns a link for its loops.
	Enter = helper(func(t *Thread) int { return t.tick(enterWork) })
	// Poll() polls.
	Poll = helper(func(t *Thread) int { return t.tick(pollInterval) })

	// Index(object, key) returns object[key].
	Index = helper(func(t *Thread) int { return t.Return(t.Index(t.Arg(1), t.Arg(2))) })
	// SetIndex(object, key, value) does object[key] = value.
	SetIndex = helper(func(t *Thread) int {
		t.SetIndex(t.Arg(1), t.Arg(2), t.Arg(3))
		return 0
	})
	// Append(object, value) does object[#object+1] = value.
	Append = helper(appendValue)
	// SetGlobal() refuses an assignment to a global.
	SetGlobal = helper(func(t *Thread) int {
		t.CheckWritable(t.Realm.Globals)
		return 0
	})

	// Length(value) returns #value.
	Length = helper(func(t *Thread) int { return t.ReturnInt(t.length(t.Arg(1))) })
	// Concat(...) joins its arguments with "..".
	Concat = helper(concat)
	// Modulo(a, b) returns a % b.
	Modulo = arithmeticHelper(number.Modulo)
	// Power(a, b) returns a ^ b.
	Power = arithmeticHelper(number.Power)

	// SignedZero[op](zero, a, b) returns the zero that a op b gave, with its sign.
	SignedZero = [...]*Function{
		signedZero(number.Add), signedZero(number.Subtract), signedZero(number.Multiply), signedZero(number.Divide),
	}

	// ForBounds(start, limit, step) returns its arguments as numbers.
	ForBounds = helper(forBounds)
	// ArgTable(...) returns the table "arg" of a vararg function.
	ArgTable = helper(argTable)
)

func arithmeticHelper(op number.Op) *Function {
	return helper(func(t *Thread) int { return t.Return(t.arithmetic(op, t.Arg(1), t.Arg(2))) })
}

func signedZero(op number.Op) *Function {
	return helper(func(t *Thread) int {
		a, leftIsNumber := t.Arg(2).(Number)
		b, rightIsNumber := t.Arg(3).(Number)
		if !leftIsNumber || !rightIsNumber { // a metamethod gave the zero
			return t.Return(t.Arg(1))
		}
		return t.ReturnNumber(number.Apply(op, float64(a), float64(b)))
	})
}

// GetGlobal returns the helper that reads a global.
func GetGlobal(name string) *Function {
	key := NewKey(name)
	return helper(func(t *Thread) int { return t.Return(t.field(t.Realm.Globals.Value(), key)) })
}

// GetField returns the helper (object) that returns object.name.
func GetField(name string) *Function {
	key := NewKey(name)
	return helper(func(t *Thread) int { return t.Return(t.field(t.Arg(1), key)) })
}

// GetMethod returns the helper (object) that returns object.name and object.
func GetMethod(name string) *Function {
	key := NewKey(name)
	return helper(func(t *Thread) int {
		t.Push(t.field(t.Arg(1), key))
		t.Push(t.Arg(1))
		return 2
	})
}

// SetField returns the helper (object, value) that does object.name = value.
func SetField(name string) *Function {
	key := NewKey(name)
	return helper(func(t *Thread) int {
		if table, ok := AsTable(t.Arg(1)); ok && !table.readOnly && IsNil(t.Metamethod(t.Arg(1), newIndexEvent)) {
			table.SetKey(t.Machine, key, t.Arg(2))
		} else {
			t.SetIndex(t.Arg(1), key.value, t.Arg(2))
		}
		return 0
	})
}

// CountClosure returns the helper () that counts a closure about to be made.
func CountClosure(upvalues int) *Function {
	return helper(func(t *Thread) int {
		t.Reserve(closureSize + upvalues*upvalueSize)
		return 0
	})
}

func appendValue(t *Thread) int {
	next := t.length(t.Arg(1)) + 1
	if table, ok := AsTable(t.Arg(1)); ok && table.meta == nil && !table.readOnly {
		table.SetInt(t.Machine, next, t.Arg(2))
	} else {
		t.SetIndex(t.Arg(1), t.Int(next), t.Arg(2))
	}
	return 0
}

func forBounds(t *Thread) int {
	for i, bound := range t.Args() {
		if _, ok := bound.(Number); ok {
			continue
		}
		f, ok := t.ToNumber(bound)
		if !ok {
			t.Fault("'for' " + [...]string{"initial value", "limit", "step"}[i] + " must be a number")
		}
		t.Args()[i] = t.Number(f)
	}
	return 3
}

func argTable(t *Thread) int {
	count := t.Count()
	table := t.NewTable(count, 1)
	copy(table.array, t.Args())
	table.Set(t.Machine, String("n"), t.Int(count))
	return t.Return(table.Value())
}

// Constructor describes a run of the fields of a table constructor.
type Constructor struct {
	// Fields has a key for each field of the run: Item, Computed, or a constant.
	// Any arguments beyond the fields are items too.
	Fields []*Key
	// Continues reports that this is not the first run, so the table is the
	// first argument.
	Continues bool
	// Items and Keyed count the fields of the whole constructor, and Offset the
	// items before this run.
	Items, Keyed, Offset int
}

// The fields of a Constructor that have no constant key.
var (
	// Item is an item of the list. It takes one argument.
	Item = new(Key)
	// Computed takes two arguments, its key and its value.
	Computed = new(Key)
)

// Helper returns the helper that takes the run's values and returns the table.
func (c Constructor) Helper() *Function {
	arraySize, hashSize := roundSize(c.Items), roundSize(c.Keyed)
	return helper(func(t *Thread) int {
		args := t.Args()
		var table *Table
		if c.Continues {
			table, _ = AsTable(args[0])
			args = args[1:]
		} else {
			table = t.NewTable(arraySize, hashSize)
		}
		t.Push(table.Value())
		c.fill(t, table, args)
		return 1
	})
}

// fill stores a run. Lua stores items fifty at a time, so an item wins over a later
// key that names its place, unless its batch was complete by then.
func (c *Constructor) fill(t *Thread, table *Table, args []Value) {
	const batch = 50
	items := c.Offset
	for _, key := range c.Fields {
		switch key {
		case Item:
			table.array[items] = args[0]
			items++
		case Computed:
			if index := integerKey(args[0]); index <= items-items%batch || index > items {
				t.RawSet(table, args[0], args[1])
			}
			args = args[1:]
		default:
			table.SetKey(t.Machine, key, args[0])
		}
		args = args[1:]
	}
	if last := items + len(args); last > len(table.array) {
		table.resize(t.Machine, last, len(table.nodes))
	}
	copy(table.array[items:], args)
}

// roundSize rounds a size up to four significant bits, as Lua's instruction for a
// new table does.
func roundSize(n int) int {
	shift := max(0, bits.Len(uint(n))-4)
	return (n + 1<<shift - 1) >> shift << shift
}
