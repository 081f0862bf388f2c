package stdlib

import (
	"strings"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

var baseFunctions = map[string]vm.Native{
	"assert":         assert,
	"collectgarbage": collectGarbage,
	"error":          raise,
	"gcinfo":         func(t *vm.Thread) int { return t.ReturnInt(t.Estimate() >> 10) },
	"getmetatable":   getMetatable,
	"ipairs":         iterate(nextItem, vm.Number(0)),
	"load":           load,
	"loadstring":     loadString,
	"next":           next,
	"pairs":          iterate(next, vm.Nil),
	"pcall":          pcall,
	"rawequal":       func(t *vm.Thread) int { return t.Return(vm.Bool(t.AnyArg(1) == t.AnyArg(2))) },
	"rawget":         func(t *vm.Thread) int { return t.Return(t.TableArg(1).Get(t.AnyArg(2))) },
	"rawset":         rawSet,
	"select":         selectArgs,
	"setmetatable":   setMetatable,
	"tonumber":       toNumber,
	"tostring":       func(t *vm.Thread) int { return t.Return(ToString(t, t.AnyArg(1))) },
	"type":           func(t *vm.Thread) int { return t.Return(typeNames[t.AnyArg(1).Type()]) },
	"unpack":         unpack,
	"xpcall":         xpcall,
}

// typeNames is indexed by a value's Type.
var typeNames = [...]vm.Value{
	vm.String("nil"), vm.String("boolean"), vm.String("number"), vm.String("string"),
	vm.String("function"), vm.String("userdata"), vm.String("thread"), vm.String("table"),
}

var (
	toStringEvent  = vm.NewKey("__tostring")
	metatableEvent = vm.NewKey("__metatable")
)

// ToString is the function tostring. A __tostring may make it return any value.
func ToString(t *vm.Thread, v vm.Value) vm.Value {
	switch n := v.(type) {
	case vm.String:
		return v
	case vm.Number:
		return t.NumberText(n)
	}
	if handler := t.Metamethod(v, toStringEvent); !vm.IsNil(handler) {
		return t.Apply(handler, v)
	}
	return t.Machine.String(v.String())
}

func toNumber(t *vm.Thread) int {
	if t.Count() > 1 {
		if base := t.OptionalInt(2, 10); base != 10 {
			return toNumberInBase(t, base)
		}
	}
	if f, ok := t.ToNumber(t.AnyArg(1)); ok {
		return t.ReturnNumber(f)
	}
	return t.Return(vm.Nil)
}

func toNumberInBase(t *vm.Thread, base int) int {
	text := t.StringArg(1)
	t.ArgCheck(2 <= base && base <= 36, 2, "base out of range")
	parser := func(text string) (uint64, bool) { return number.ParseInBase(text, base) }
	if n, ok := vm.Parse(t.Machine, text, parser); ok {
		return t.ReturnNumber(float64(n))
	}
	return t.Return(vm.Nil)
}

func getMetatable(t *vm.Thread) int {
	meta := t.MetaOf(t.AnyArg(1))
	if meta == nil {
		return t.Return(vm.Nil)
	}
	if shown := meta.GetKey(metatableEvent); !vm.IsNil(shown) {
		return t.Return(shown)
	}
	return t.Return(meta.Value())
}

func setMetatable(t *vm.Thread) int {
	table := t.TableArg(1)
	meta, ok := vm.AsTable(t.Arg(2))
	t.ArgCheck(ok || t.Count() >= 2 && vm.IsNil(t.Arg(2)), 2, "nil or table expected")
	if !vm.IsNil(t.Metamethod(t.Arg(1), metatableEvent)) {
		t.Errorf("cannot change a protected metatable")
	}
	t.BeforeWrite(table)
	table.SetMeta(meta)
	return t.Return(t.Arg(1))
}

func rawSet(t *vm.Thread) int {
	t.RawSet(t.TableArg(1), t.AnyArg(2), t.AnyArg(3))
	return t.Return(t.Arg(1))
}

// iterate returns pairs or ipairs.
func iterate(step vm.Native, first vm.Value) vm.Native {
	iterator := vm.NewFunction(step)
	return func(t *vm.Thread) int {
		table := t.TableArg(1)
		t.Push(iterator)
		t.Push(table.Value())
		t.Push(first)
		return 3
	}
}

func next(t *vm.Thread) int {
	key, v := t.EntryAfter(t.TableArg(1), t.Arg(2), &t.Cursor)
	if t.Push(key); vm.IsNil(key) {
		return 1
	}
	t.Push(v)
	return 2
}

func nextItem(t *vm.Thread) int {
	i := t.IntArg(2) + 1
	v := t.TableArg(1).GetInt(i)
	if vm.IsNil(v) {
		return 0
	}
	t.Push(t.Int(i))
	t.Push(v)
	return 2
}

func selectArgs(t *vm.Thread) int {
	count := t.Count()
	if text, ok := t.Arg(1).(vm.String); ok && strings.HasPrefix(string(text), "#") {
		return t.ReturnInt(count - 1)
	}
	first := t.IntArg(1)
	if first < 0 {
		first += count
	}
	t.ArgCheck(first >= 1, 1, "index out of range")
	return max(count-first, 0)
}

func unpack(t *vm.Thread) int {
	table := t.TableArg(1)
	first, last := t.OptionalInt(2, 1), t.OptionalInt(3, table.Len())
	count := max(last-first+1, 0)
	if count > 0 && !t.Fits(count) {
		t.Errorf("too many results to unpack")
	}
	t.Work(20 * count)
	for i := first; i <= last; i++ {
		t.Push(table.GetInt(i))
	}
	return count
}

// collectGarbage measures. There is nothing for it to collect or tune, since Go's
// collector serves the whole process.
func collectGarbage(t *vm.Thread) int {
	options := []string{"collect", "count", "step", "setpause", "setstepmul", "stop", "restart"}
	option := "collect"
	if !vm.IsNil(t.Arg(1)) {
		option = options[t.OptionArg(1, options...)]
	}
	amount := t.OptionalInt(2, 0)
	tune := func(setting *int) int {
		const initial = 200
		previous := *setting + initial
		*setting = amount - initial
		return t.ReturnInt(previous)
	}
	switch option {
	case "collect":
		t.Recount()
	case "count":
		return t.ReturnNumber(float64(t.Estimate()) / 1024)
	case "step":
		return t.Return(vm.True)
	case "setpause":
		return tune(&t.Realm.Collector[0])
	case "setstepmul":
		return tune(&t.Realm.Collector[1])
	}
	return t.ReturnInt(0)
}
