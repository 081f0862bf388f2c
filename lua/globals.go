package lua

import (
	"slices"

	"github.com/tenon-server/tenon/lua/internal/codec"
	"github.com/tenon-server/tenon/lua/internal/stdlib"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// The version of Redis whose scripting this is.
const (
	redisVersion       = "7.2.4"
	redisVersionNumber = 7<<16 | 2<<8 | 4
)

// The three sets of globals differ in their redis table. As in Redis, a library's
// top level sees that table alone.
var (
	libraries = slices.Concat(stdlib.Globals(), codec.Globals())

	// strict is the metatable of a table in which a missing name is an error.
	strict = vm.NewReadOnly(nil, vm.Natives(map[string]vm.Native{"__index": missingGlobal})...)

	commonAPI = []vm.Entry{
		constant("LOG_DEBUG", 0), constant("LOG_VERBOSE", 1), constant("LOG_NOTICE", 2), constant("LOG_WARNING", 3),
		{Name: "REDIS_VERSION", Value: vm.String(redisVersion)},
		constant("REDIS_VERSION_NUM", redisVersionNumber),
	}

	// While a library loads, Redis has no SERVER_NAME, and log crashes Valkey 9.1.
	unportableAPI = append(vm.Natives(map[string]vm.Native{"log": logLine}),
		vm.Entry{Name: "SERVER_NAME", Value: vm.String("tenon")})

	callAPI = slices.Concat(commonAPI, unportableAPI, vm.Natives(map[string]vm.Native{
		"call":          raising(command),
		"pcall":         returning(command),
		"fcall":         raising(callFunction),
		"pfcall":        returning(callFunction),
		"acl_check_cmd": checkCommand,
		"error_reply":   errorReply,
		"status_reply":  statusReply,
		"sha1hex":       sha1Hex,
		"setresp":       setProtocol,
		"set_repl":      setPropagation,
	}), []vm.Entry{
		constant("REPL_NONE", 0),
		constant("REPL_AOF", replAOF),
		constant("REPL_REPLICA", replReplica),
		constant("REPL_SLAVE", replReplica),
		constant("REPL_ALL", replAll),
	})

	functionGlobals = newGlobals(vm.NewReadOnly(nil, callAPI...), libraries...)

	loadGlobals = newLoadGlobals()
)

func newLoadGlobals() *vm.Table {
	api := vm.NewReadOnly(extendedBy(vm.NewReadOnly(nil, unportableAPI...)),
		slices.Concat(commonAPI, vm.Natives(map[string]vm.Native{"register_function": registerFunction}))...)
	extensions := vm.NewReadOnly(nil, vm.Entry{Name: "server", Value: api.Value()})
	globals := vm.NewReadOnly(extendedBy(extensions), vm.Entry{Name: "redis", Value: api.Value()})
	extensions.Define("_G", globals.Value())
	return globals
}

// extendedBy returns a metatable like strict that also finds the names in extensions.
// A library that reads one while it loads is not portable.
func extendedBy(extensions *vm.Table) *vm.Table {
	return vm.NewReadOnly(nil, vm.Natives(map[string]vm.Native{"__index": func(t *vm.Thread) int {
		v := extensions.Get(t.Arg(2))
		if vm.IsNil(v) {
			return missingGlobal(t)
		}
		if l := activationOf(t).loading; l != nil {
			l.manifest.Portable = false
		}
		return t.Return(v)
	}})...)
}

// scriptGlobals returns new globals, since KEYS and ARGV change with each call.
func scriptGlobals() *vm.Table {
	api := vm.NewReadOnly(nil, slices.Concat(callAPI, vm.Natives(map[string]vm.Native{
		// Effects are always what is replicated, and no debugger is ever attached.
		"replicate_commands": func(t *vm.Thread) int { return t.Return(vm.True) },
		"breakpoint":         func(t *vm.Thread) int { return t.Return(vm.False) },
		"debug":              func(*vm.Thread) int { return 0 },
	}))...)
	globals := newGlobals(api, libraries...)
	globals.Define("KEYS", vm.False) // a nil would not keep its place
	globals.Define("ARGV", vm.False)
	return globals
}

func newGlobals(api *vm.Table, others ...vm.Entry) *vm.Table {
	globals := vm.NewReadOnly(strict, others...)
	globals.Define("redis", api.Value())
	globals.Define("server", api.Value())
	globals.Define("_G", globals.Value())
	return globals
}

func constant(name string, n int) vm.Entry { return vm.Entry{Name: name, Value: vm.Number(n)} }

func missingGlobal(t *vm.Thread) int {
	name, ok := t.ToString(t.Arg(2))
	if !ok {
		t.Errorf("Second argument to luaProtectedTableError must be a string or number")
	}
	t.Errorf("Script attempted to access nonexistent global variable '%s'", vm.CString(name))
	return 0
}
