package codec

import (
	"fmt"
	"math"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// switchSetting is an option that is off or on, or for invalid numbers, "null".
type switchSetting int

const (
	off switchSetting = iota
	on
	asNull
)

// jsonOptions are the options of one cjson module.
type jsonOptions struct {
	convertSparse, keepBuffer    switchSetting
	encodeInvalid, decodeInvalid switchSetting
	markArrays                   switchSetting
	sparseRatio, sparseSafe      int
	encodeDepth, decodeDepth     int
	precision                    int
}

var defaultJSONOptions = jsonOptions{
	keepBuffer: on, decodeInvalid: on,
	sparseRatio: 2, sparseSafe: 10,
	encodeDepth: 1000, decodeDepth: 1000,
	precision: number.Digits,
}

// arrayMark is the field of a metatable that makes its tables encode as arrays.
var arrayMark = vm.NewKey("__is_cjson_array")

var arrayMeta = vm.NewReadOnly(nil, vm.Entry{Name: "__is_cjson_array", Value: vm.True})

// jsonEntries returns a module that has options of its own. With nil, it is the
// global one, whose options belong to the realm that uses it.
func jsonEntries(own *jsonOptions) []vm.Entry {
	use := func(run func(*vm.Thread, *jsonOptions) int) vm.Native {
		return func(t *vm.Thread) int {
			options := own
			if options == nil {
				if options, _ = t.Realm.JSON.(*jsonOptions); options == nil {
					options = &defaultJSONOptions
				}
			}
			t.ArgCheck(t.Count() == 1, 1, "expected 1 argument")
			return run(t, options)
		}
	}
	configure := func(count int, set func(*vm.Thread, *jsonOptions)) vm.Native {
		return func(t *vm.Thread) int {
			t.ArgCheck(t.Count() <= count, count+1, "found too many arguments")
			t.SetCount(count)
			if own != nil {
				set(t, own)
				return count
			}
			if t.Realm.JSON == nil {
				t.Realm.JSON = new(defaultJSONOptions)
			}
			set(t, t.Realm.JSON.(*jsonOptions))
			return count
		}
	}
	type options = *jsonOptions
	entries := vm.Natives(map[string]vm.Native{
		"encode": use(encodeJSON),
		"decode": use(decodeJSON),
		"new":    newJSONModule,
		"encode_sparse_array": configure(3, func(t *vm.Thread, o options) {
			setSwitch(t, &o.convertSparse, "off", "on")
			setInteger(t, 2, &o.sparseRatio, 0, math.MaxInt32)
			setInteger(t, 3, &o.sparseSafe, 0, math.MaxInt32)
		}),
		"encode_max_depth":           configure(1, func(t *vm.Thread, o options) { setInteger(t, 1, &o.encodeDepth, 1, math.MaxInt32) }),
		"decode_max_depth":           configure(1, func(t *vm.Thread, o options) { setInteger(t, 1, &o.decodeDepth, 1, math.MaxInt32) }),
		"encode_number_precision":    configure(1, func(t *vm.Thread, o options) { setInteger(t, 1, &o.precision, 1, number.Digits) }),
		"encode_keep_buffer":         configure(1, func(t *vm.Thread, o options) { setSwitch(t, &o.keepBuffer, "off", "on") }),
		"encode_invalid_numbers":     configure(1, func(t *vm.Thread, o options) { setSwitch(t, &o.encodeInvalid, "off", "on", "null") }),
		"decode_invalid_numbers":     configure(1, func(t *vm.Thread, o options) { setSwitch(t, &o.decodeInvalid, "off", "on") }),
		"decode_array_with_array_mt": configure(1, func(t *vm.Thread, o options) { setSwitch(t, &o.markArrays, "off", "on") }),
	})
	return append(entries,
		vm.Entry{Name: "null", Value: vm.Null},
		vm.Entry{Name: "_NAME", Value: vm.String("cjson")},
		vm.Entry{Name: "_VERSION", Value: vm.String("2.1.0")})
}

func newJSONModule(t *vm.Thread) int {
	module := t.NewTable(0, 0)
	t.Push(module.Value())
	for _, entry := range jsonEntries(new(defaultJSONOptions)) {
		module.Set(t.Machine, t.Machine.String(entry.Name), entry.Value)
	}
	return 1
}

// setInteger sets an option to an argument unless that is nil, and pushes the option.
func setInteger(t *vm.Thread, arg int, option *int, least, most int) {
	if !vm.IsNil(t.Arg(arg)) {
		n := t.IntArg(arg)
		if n < least || n > most {
			t.ArgError(1, fmt.Sprintf("expected integer between %d and %d", least, most))
		}
		*option = n
	}
	t.Push(t.Int(*option))
}

// setSwitch is setInteger for a first argument that is a boolean or one of names.
func setSwitch(t *vm.Thread, option *switchSetting, names ...string) {
	switch arg := t.Arg(1); {
	case arg == vm.True:
		*option = on
	case arg == vm.False:
		*option = off
	case !vm.IsNil(arg):
		*option = switchSetting(t.OptionArg(1, names...))
	}
	if *option == asNull {
		t.Push(vm.String(names[asNull]))
	} else {
		t.Push(vm.Bool(*option == on))
	}
}
