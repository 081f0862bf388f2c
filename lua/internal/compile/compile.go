// Package compile turns Lua source into code for gopher-lua's virtual machine.
//
// It replaces that library's compiler, which gets ordinary programs wrong, and
// cannot put a value in the code or name a variable in an error. The instructions
// that it emits are those on which the machine agrees with Lua 5.1; the rest of the
// language becomes the helpers of package vm.
package compile

import (
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// Options describe a chunk.
type Options struct {
	syntax.Options
	// Source names the chunk: "@file", "=name", or the text itself.
	Source string
	// Realm is the one that the code will run in.
	Realm *vm.Realm
	// Globals are those that the code will run with. Since they cannot change,
	// functions such as redis.call are looked up once, here.
	Globals *vm.Table
	Role    Role
}

// Role says how a chunk's top level is run.
type Role uint8

// The roles of a chunk.
const (
	// Dynamic is a chunk that a script can call like any function.
	Dynamic Role = iota
	// Script is run once for each call, and leaves nothing behind.
	Script
	// Library is run once, with other globals than Options.Globals.
	Library
)

// Result is a compiled chunk.
type Result struct {
	Main *vm.Function
	// Size is the memory that the code takes.
	Size int
}

// Compile compiles a chunk. An error is in Lua's words, and starts with the
// chunk's name and the line.
func Compile(source string, options Options) (Result, error) {
	c := &chunk{Options: options, info: &vm.Chunk{Source: options.Source, Size: len(source)}, keys: map[string]*vm.Key{}}
	c.name = shortName(options.Source, runtimeNameLength)
	tree, err := syntax.Parse(source, options.Options)
	if err == nil {
		err = c.generate(tree)
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s:%w", shortName(options.Source, syntaxNameLength), err)
	}
	c.Size = c.info.Size
	return c.Result, nil
}

// chunk is what the functions of one source share.
type chunk struct {
	Options
	Result
	name    string
	info    *vm.Chunk
	keys    map[string]*vm.Key
	values  []vm.Value // of the locals that are constants
	depth   int        // of the expression being compiled
	emitted int
}

func (c *chunk) generate(tree *syntax.Function) (err error) {
	defer syntax.Catch(&err)
	c.Main = &vm.Function{Proto: c.compileFunction(tree, nil, true)}
	return nil
}

// The longest that a chunk's name may be in each kind of error.
const (
	runtimeNameLength = 59
	syntaxNameLength  = 79
)

// shortName returns a chunk's name as errors show it.
func shortName(source string, length int) string {
	source = vm.CString(source)
	if name, ok := strings.CutPrefix(source, "="); ok {
		return name[:min(len(name), length)]
	}
	if file, ok := strings.CutPrefix(source, "@"); ok {
		if excess := len(file) - (length - len(" '...' ")); excess > 0 {
			return "..." + file[excess:]
		}
		return file
	}
	shown := source[:min(len(source), length-len(` [string "..."] `))]
	if end := strings.IndexAny(shown, "\r\n"); end >= 0 {
		shown = shown[:end]
	}
	if len(shown) < len(source) {
		shown += "..."
	}
	return `[string "` + shown + `"]`
}

// compileFunction compiles a function that captures the given locals.
//
// Every call counts the work of a short function, a longer one starts by counting its
// own, and so does each iteration of a loop. So the work between two polls is bounded,
// without a check on each instruction.
func (c *chunk) compileFunction(tree *syntax.Function, upvalues []*syntax.Local, main bool) *lua.FunctionProto {
	f := &function{
		chunk: c, line: max(tree.Line, c.Line), upvalues: upvalues, lastMove: -1,
		binds: !main || c.Role != Library, once: main && c.Role == Script,
	}
	// Usual code stays within these sizes.
	f.code, f.lines = make([]uint32, 0, 4+tree.Tokens/2), make([]int, 0, 4+tree.Tokens/2)
	f.constants, f.names = make([]vm.Value, 0, 4+tree.Tokens/5), make([]vm.Name, 0, tree.Tokens/5)
	f.constant(vm.Nil) // for helpers to be compared with
	f.declare(tree.Params...)
	if tree.Arg != nil {
		f.declare(tree.Arg)
	}
	f.spare = f.reserve(1)
	enter := new(vm.Poll)
	f.run(enter)
	if tree.Arg != nil && tree.Arg.Used && !tree.UsesVarargs {
		base := f.reserve(1)
		f.load(base, vm.ArgTable)
		f.pushAll(syntax.Varargs{})
		f.call(base, vm.All, 1)
		f.store(tree.Arg, base, 0)
		f.top = base
	}
	f.statements(tree.Body)
	f.emit(lua.OP_RETURN, 0, 1, 0)

	if enter.Work = f.workSince(0); f.once || len(f.code) <= vm.ShortFunction {
		f.dropFirst()
	}
	return f.prototype(tree)
}

func (f *function) dropFirst() {
	f.code, f.lines = f.code[1:], f.lines[1:]
	for i := range f.names {
		f.names[i].PC--
	}
}

// What the parts of compiled code are counted as, in bytes.
const (
	functionSize    = 256
	instructionSize = 12
	constantSize    = 128 // most are helpers
	operandSize     = 48  // in a helper's list
	fieldSize       = 128 // of a record, besides its operand
	nameSize        = 24
)

func (f *function) prototype(tree *syntax.Function) *lua.FunctionProto {
	f.info.Size += functionSize + instructionSize*cap(f.code) + constantSize*cap(f.constants) + nameSize*cap(f.names)
	info := &vm.Info{Chunk: f.info, Names: f.names}
	info.SharesVariable = slices.ContainsFunc(f.upvalues, func(l *syntax.Local) bool { return l.Shared })
	proto := &lua.FunctionProto{
		SourceName:    f.name,
		NumUpvalues:   uint8(len(f.upvalues)),
		NumParameters: uint8(len(tree.Params)),
		// The machine sets this many registers to nil on entry, and adds the others
		// as they are written. A tail call loses the last of them.
		NumUsedRegisters:   uint8(len(tree.Params) + 1),
		Code:               f.code,
		DbgSourcePositions: f.lines,
		Constants:          append(f.constants, info),
		FunctionPrototypes: f.inner,
	}
	if tree.Arg != nil || tree.UsesVarargs {
		proto.IsVarArg = lua.VarArgIsVarArg
		proto.NumUsedRegisters++ // for arg
	}
	return proto
}
