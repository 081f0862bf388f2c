// Package stdlib is the part of Lua 5.1's standard library that Redis exposes,
// and the bit library. Its tables are read-only and its functions keep their
// state in the realm, so one copy serves every script and library.
package stdlib

import (
	"time"

	"github.com/tenon-server/tenon/lua/internal/vm"
)

// StringMeta is the metatable of strings.
var StringMeta = vm.NewReadOnly(nil, vm.Entry{Name: "__index", Value: stringLibrary.Value()})

// Globals returns the base functions and the libraries.
func Globals() []vm.Entry {
	return append(vm.Natives(baseFunctions),
		vm.Entry{Name: "_VERSION", Value: vm.String("Lua 5.1")},
		vm.Entry{Name: "string", Value: stringLibrary.Value()},
		vm.Entry{Name: "table", Value: library(tableFunctions).Value()},
		vm.Entry{Name: "math", Value: mathLibrary().Value()},
		vm.Entry{Name: "coroutine", Value: library(coroutineFunctions, vm.Entry{Name: "yield", Value: vm.Yield}).Value()},
		vm.Entry{Name: "bit", Value: library(bitFunctions).Value()},
		vm.Entry{Name: "os", Value: library(map[string]vm.Native{"clock": clock}).Value()},
	)
}

func library(functions map[string]vm.Native, others ...vm.Entry) *vm.Table {
	return vm.NewReadOnly(nil, append(vm.Natives(functions), others...)...)
}

var started = time.Now()

// clock gives elapsed time. The process's CPU time, which C gives, would include
// the collector and other threads, and so run faster than the script does.
func clock(t *vm.Thread) int {
	return t.ReturnNumber(float64(time.Since(started).Microseconds()) / 1e6)
}
