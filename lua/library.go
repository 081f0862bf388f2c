package lua

import (
	"errors"
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua/internal/compile"
	"github.com/tenon-server/tenon/lua/internal/stdlib"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// library is a functions.Program. Its state is whatever its functions' closures hold.
type library struct {
	runtime *Runtime
	code    compile.Result
	realm   vm.Realm
	// loaded is false until the top level has run, and again once the state is dropped.
	loaded bool
	// functions has, by name, every function that the top level has registered.
	functions map[string]*function
	manifest  functions.Manifest
}

type function struct {
	library  *library
	callback *vm.Function
}

// Start implements functions.Program. It runs beside the engine, so it uses a
// machine of its own.
func (l *library) Start(call *functions.Call) (functions.Manifest, error) {
	l.functions = map[string]*function{}
	l.drop()
	err := new(activation).run(vm.NewMachine(stdlib.StringMeta, false), call, &l.realm, l.runTopLevel)
	return l.manifest, err
}

func (l *library) runTopLevel(t *vm.Thread) error {
	activationOf(t).loading = l
	l.manifest.Portable = true // until it uses an extension
	t.Push(l.code.Main)
	if failure := t.Try(0, 0); failure != nil {
		return resp.Error("ERR Error registering functions: " + errorText(t, failure.Value))
	}
	t.Settle()
	l.realm.Globals, l.loaded = functionGlobals, true
	return nil
}

// drop frees the library's state. The next call runs the top level again.
func (l *library) drop() {
	l.realm, l.loaded, l.manifest = vm.Realm{Globals: loadGlobals}, false, functions.Manifest{}
	for _, f := range l.functions {
		f.callback = nil
	}
}

// Memory implements functions.Program.
func (l *library) Memory() int {
	if !l.loaded {
		return l.code.Size
	}
	return l.realm.Memory()
}

// Close implements functions.Program.
func (l *library) Close() { l.drop() }

// Run implements functions.Body.
func (f *function) Run(call *functions.Call) error {
	l := f.library
	if !l.loaded {
		if err := l.runtime.enter(call, &l.realm, l.runTopLevel); err != nil {
			l.drop()
			return err
		}
	}
	if f.callback == nil {
		return functions.ErrNotFound
	}
	err := l.runtime.enter(call, &l.realm, func(t *vm.Thread) error {
		pushCall(t, f.callback, call)
		return finishCall(t, call)
	})
	if l.realm.Overgrown() && !l.realm.Running() { // it would fail every later call, and never give the memory back
		l.drop()
	}
	return err
}

func registerFunction(t *vm.Thread) int {
	l := activationOf(t).loading
	if l == nil {
		raiseReply(t, "ERR server.register_function can only be called on FUNCTION LOAD command")
	}
	var r registration
	err := r.read(t)
	if err == nil {
		err = l.register(r)
	}
	if err != nil {
		raiseReply(t, "ERR "+err.Error())
	}
	t.Realm.Roots = append(t.Realm.Roots, r.callback)
	t.Reserve(256 + len(r.Name) + len(r.Description))
	return 0
}

func (l *library) register(r registration) error {
	if functions.CheckName(r.Name) != nil {
		return refusal("Library names can only contain letters, numbers, or underscores(_) and must be at least one character long")
	}
	f := l.functions[r.Name]
	if f == nil {
		f = &function{library: l}
		l.functions[r.Name] = f
	}
	if f.callback != nil {
		return refusal("Function already exists in the library")
	}
	f.callback, r.Body = r.callback, f
	l.manifest.Functions = append(l.manifest.Functions, r.Declaration)
	return nil
}

// refusal is an error whose words are Redis's, and not in Go's style.
type refusal string

func (r refusal) Error() string { return string(r) }

// registration is the arguments of register_function.
type registration struct {
	functions.Declaration
	callback *vm.Function
	named    bool
}

func (r *registration) read(t *vm.Thread) error {
	switch t.Count() {
	case 1:
		return r.readNamed(t)
	case 2:
		if r.Name, r.named = t.ToString(t.Arg(1)); !r.named {
			return errors.New("first argument to server.register_function must be a string")
		}
		if r.callback, _ = t.Arg(2).(*vm.Function); r.callback == nil {
			return errors.New("second argument to server.register_function must be a function")
		}
		return nil
	}
	return errors.New("wrong number of arguments to server.register_function")
}

func (r *registration) readNamed(t *vm.Thread) error {
	table, ok := vm.AsTable(t.Arg(1))
	if !ok {
		return refusal("calling server.register_function with a single argument is only applicable to Lua table (representing named arguments).")
	}
	for key, v := range table.All(t.Machine) {
		name, ok := t.ToString(key)
		if !ok {
			return errors.New("named argument key given to server.register_function is not a string")
		}
		if err := r.readField(t, strings.ToLower(name), v); err != nil {
			return err
		}
	}
	if !r.named {
		return errors.New("server.register_function must get a function name argument")
	}
	if r.callback == nil {
		return errors.New("server.register_function must get a callback argument")
	}
	return nil
}

func (r *registration) readField(t *vm.Thread, name string, v vm.Value) error {
	var ok bool
	wanted := "string"
	switch name {
	case "function_name":
		r.Name, ok = t.ToString(v)
		r.named = true
	case "description":
		r.Description, ok = t.ToString(v)
	case "callback":
		r.callback, ok = v.(*vm.Function)
		wanted = "function"
	case "flags":
		return r.readFlags(t, v)
	default:
		return errors.New("unknown argument given to server.register_function")
	}
	if !ok {
		return errors.New(name + " argument given to server.register_function must be a " + wanted)
	}
	return nil
}

func (r *registration) readFlags(t *vm.Thread, v vm.Value) error {
	list, ok := vm.AsTable(v)
	if !ok {
		return errors.New("flags argument to server.register_function must be a table representing function flags")
	}
	for i := 1; !vm.IsNil(list.GetInt(i)); i++ {
		name, _ := t.ToString(list.GetInt(i))
		flag, ok := functions.ParseFlag(strings.ToLower(name))
		if t.Work(100); !ok {
			return errors.New("unknown flag given")
		}
		r.Flags |= flag
	}
	return nil
}
