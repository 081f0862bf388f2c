package stdlib

import (
	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

var tableFunctions = map[string]vm.Native{
	"concat":   tableConcat,
	"foreach":  forEach,
	"foreachi": forEachItem,
	"getn":     func(t *vm.Thread) int { return t.ReturnInt(t.TableArg(1).Len()) },
	"insert":   insert,
	"maxn":     largestKey,
	"remove":   remove,
	"setn":     setLength,
	"sort":     sortTable,
}

func setLength(t *vm.Thread) int {
	t.TableArg(1)
	t.Errorf("'setn' is obsolete")
	return 0
}

func tableConcat(t *vm.Thread) int {
	separator := t.OptionalString(2, "")
	table := t.TableArg(1)
	first, last := t.OptionalInt(3, 1), t.OptionalInt(4, table.Len())
	text := t.OpenBuffer()
	size := 0 // but for the numbers
	for i := first; i <= last; i++ {
		t.Work(20)
		switch v := table.GetInt(i).(type) {
		case vm.String:
			size += len(v) + len(separator)
		case vm.Number:
		default:
			t.Errorf("invalid value (%s) at index %d in table for 'concat'", vm.TypeName(v), i)
		}
	}
	text.Grow(size)
	for i := first; i <= last; i++ {
		if s, ok := table.GetInt(i).(vm.String); ok {
			t.Work(20 + len(s))
			text.Add(string(s))
		} else {
			t.Work(100)
			text.Grow(vm.MaxNumberLength)
			text.Bytes = number.Append(text.Bytes, float64(table.GetInt(i).(vm.Number)))
		}
		if i < last {
			t.Work(len(separator))
			text.Add(separator)
		}
	}
	return t.Return(text.Close())
}

func forEach(t *vm.Thread) int {
	table, visit := t.TableArg(1), t.FunctionArg(2)
	position := 0
	for key, v := t.EntryAfter(table, vm.Nil, &position); !vm.IsNil(key); key, v = t.EntryAfter(table, key, &position) {
		if result := t.Apply(visit, key, v); !vm.IsNil(result) {
			return t.Return(result)
		}
	}
	return 0
}

func forEachItem(t *vm.Thread) int {
	table, visit := t.TableArg(1), t.FunctionArg(2)
	for i := range table.Len() {
		if result := t.Apply(visit, t.Int(i+1), table.GetInt(i+1)); !vm.IsNil(result) {
			return t.Return(result)
		}
	}
	return 0
}

func largestKey(t *vm.Thread) int {
	table := t.TableArg(1)
	largest := vm.Number(0)
	for key := range table.All(t.Machine) {
		if n, ok := key.(vm.Number); ok && n > largest {
			largest = n
		}
	}
	return t.ReturnNumber(float64(largest))
}

func insert(t *vm.Thread) int {
	table := t.TableArg(1)
	end := table.Len() + 1
	position := end
	if t.Count() == 3 {
		position = t.IntArg(2)
	} else if t.Count() != 2 {
		t.Errorf("wrong number of arguments to 'insert'")
	}
	t.BeforeWrite(table)
	for ; end > position; end-- {
		if array := table.Array(); position >= 1 && end <= len(array) {
			t.Work(2 * copy(array[position:end], array[position-1:]))
			break
		}
		t.Work(50)
		table.SetInt(t.Machine, end, table.GetInt(end-1))
	}
	table.SetInt(t.Machine, position, t.Arg(t.Count()))
	return 0
}

func remove(t *vm.Thread) int {
	table := t.TableArg(1)
	last := table.Len()
	position := t.OptionalInt(2, last)
	if position < 1 || position > last {
		return 0
	}
	t.BeforeWrite(table)
	t.Push(table.GetInt(position))
	if array := table.Array(); last <= len(array) {
		t.Work(2 * copy(array[position-1:], array[position:last]))
	} else {
		for ; position < last; position++ {
			t.Work(50)
			table.SetInt(t.Machine, position, table.GetInt(position+1))
		}
	}
	table.SetInt(t.Machine, last, vm.Nil)
	return 1
}
