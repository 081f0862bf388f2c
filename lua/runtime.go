// Package lua runs Redis's Lua scripts and libraries.
//
// This package is the edge: the redis table, and values to and from replies. Under
// internal, syntax and compile turn source into code for gopher-lua's virtual
// machine, vm runs it within the limits, and stdlib and codec are the libraries.
package lua

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua/internal/compile"
	"github.com/tenon-server/tenon/lua/internal/stdlib"
	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// Runtime is the Lua runtime of one engine. All its calls share one machine: a
// script or library owns nothing but the values that it made.
type Runtime struct {
	machine *vm.Machine
	open    [functions.MaxDepth]activation
	depth   int

	// scripts is the realm of whichever script is running, and keys and args
	// are the places of KEYS and ARGV in its globals.
	scripts    vm.Realm
	keys, args *vm.Value
}

var _ functions.ScriptRuntime = (*Runtime)(nil)

// New returns a Runtime.
func New() *Runtime {
	globals := scriptGlobals()
	r := &Runtime{
		machine: vm.NewMachine(stdlib.StringMeta, true),
		scripts: vm.Realm{Globals: globals, Transient: true},
		keys:    globals.Field("KEYS"),
		args:    globals.Field("ARGV"),
	}
	*r.keys, *r.args = vm.Nil, vm.Nil
	return r
}

// Name implements functions.Runtime.
func (*Runtime) Name() string { return "lua" }

// Recognizes implements functions.Runtime. A Lua library always has a shebang.
func (*Runtime) Recognizes([]byte) bool { return false }

// Compile implements functions.Runtime.
func (r *Runtime) Compile(_ context.Context, source functions.Source) (functions.Program, error) {
	l := &library{runtime: r}
	var err error
	l.code, err = compile.Compile(string(source.Code), compile.Options{
		Options: syntax.Options{Line: source.Line},
		Realm:   &l.realm,
		Source:  "@user_function",
		Globals: functionGlobals,
		Role:    compile.Library,
	})
	if err != nil {
		return nil, resp.Errorf("ERR Error compiling function: %v", err)
	}
	return l, nil
}

// CompileScript implements functions.ScriptRuntime.
func (r *Runtime) CompileScript(source functions.Source) (functions.Body, error) {
	code, err := compile.Compile(string(source.Code), compile.Options{
		Options: syntax.Options{Line: source.Line, Params: []string{"KEYS", "ARGV"}},
		Source:  "@user_script",
		Realm:   &r.scripts,
		Globals: r.scripts.Globals,
		Role:    compile.Script,
	})
	if err != nil {
		return nil, resp.Errorf("ERR Error compiling script (new function): %v", err)
	}
	return &script{runtime: r, main: code.Main}, nil
}

type script struct {
	runtime *Runtime
	main    *vm.Function
}

// Run implements functions.Body.
func (s *script) Run(call *functions.Call) error {
	r := s.runtime
	r.scripts.Settings = vm.Settings{}
	err := r.enter(call, &r.scripts, func(t *vm.Thread) error {
		pushCall(t, s.main, call)
		*r.keys, *r.args = t.Peek(2), t.Peek(1)
		return finishCall(t, call)
	})
	*r.keys, *r.args = vm.Nil, vm.Nil
	return err
}

// activation is the state of one call, which the redis table's functions find in
// the machine's Host.
type activation struct {
	call *functions.Call
	// loading is the library whose top level is running, if one is.
	loading *library
	// reply receives the replies of commands, in the protocol of redis.setresp.
	reply valueWriter

	args    [][]byte // of the command being run
	numbers []byte   // the text of those that are numbers
}

func activationOf(t *vm.Thread) *activation { return t.Host.(*activation) }

// enter runs body on the engine's machine.
func (r *Runtime) enter(call *functions.Call, realm *vm.Realm, body func(*vm.Thread) error) error {
	r.depth++
	err := r.open[r.depth-1].run(r.machine, call, realm, body)
	r.depth--
	return err
}

func (a *activation) run(m *vm.Machine, call *functions.Call, realm *vm.Realm, body func(*vm.Thread) error) error {
	outer := m.Host
	m.Host, a.call, a.reply.machine, a.reply.protocol = a, call, m, resp.RESP2
	var result error
	err := m.Run(call, realm, func(t *vm.Thread) { result = body(t) })
	m.Host, a.call, a.loading = outer, nil, nil
	if errors.Is(err, vm.ErrStopped) {
		return call.Stopped()
	}
	if err != nil { // no Lua code is left to raise one
		return resp.Errorf("ERR %v", err)
	}
	return result
}

// pushCall pushes a function, and a call's keys and arguments.
func pushCall(t *vm.Thread, fn *vm.Function, call *functions.Call) {
	t.Push(fn)
	for _, list := range [...][][]byte{call.Keys, call.Args} {
		table := t.NewList(len(list))
		t.Push(table.Value())
		for i, item := range list {
			table.Array()[i] = t.Bytes(item)
		}
	}
}

// finishCall calls what pushCall pushed, and writes the reply.
func finishCall(t *vm.Thread, call *functions.Call) error {
	if failure := t.Try(2, 1); failure != nil {
		text := errorText(t, failure.Value)
		return resp.Error(fmt.Sprintf("%s script: %s, on %s:%d.", text, call.Name(), vm.CString(failure.Source), failure.Line))
	}
	result := t.Peek(1)
	if table, ok := vm.AsTable(result); ok {
		if text, ok := stringField(table, stdlib.ErrField); ok {
			return resp.Error(strings.Clone(vm.CString(text)))
		}
	}
	replier{t, call.Reply, activationOf(t).reply.protocol}.write(result, 1)
	return nil
}

// errorText returns the error reply for a raised value.
func errorText(t *vm.Thread, v vm.Value) string {
	table, ok := vm.AsTable(v)
	if !ok {
		return "ERR " + vm.CString(stdlib.ToString(t, v).String())
	}
	if text, ok := t.ToString(table.GetKey(stdlib.ErrField)); ok {
		return vm.CString(text)
	}
	return "ERR unknown error"
}
