package compile

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// The limits of the instruction format.
const (
	maxRegisters = 255
	maxOperand   = 1<<18 - 1
	maxJump      = maxOperand >> 1
	constantBit  = 1 << 8 // marks an operand as a constant
)

// function is the state of one function being compiled. Registers are a stack:
// the locals in scope, then temporaries. A call destroys all the registers above
// its own, so it is only ever made at the top.
type function struct {
	*chunk
	code      []uint32
	lines     []int
	names     []vm.Name
	constants []vm.Value
	indexOf   map[vm.Value]int
	inner     []*lua.FunctionProto

	line     int // of the next instruction
	top      int // the first free register
	locals   []*syntax.Local
	upvalues []*syntax.Local
	loop     *loop
	link     int // the register in which loops count towards a poll
	lastMove int // where the run of moves that ends the code starts, or -1

	binds        bool // globals may be looked up now
	calls, loops bool
}

func (f *function) fail(message string) { panic(&syntax.Error{Line: f.line, Message: message}) }

func (f *function) append(instruction uint32) int {
	f.code, f.lines, f.lastMove = append(f.code, instruction), append(f.lines, f.line), -1
	if f.emitted++; f.Progress != nil && f.emitted%syntax.ProgressTokens == 0 {
		f.Progress()
	}
	return len(f.code) - 1
}

func (f *function) emit(op, a, b, c int) { f.append(vm.ABC(op, a, b, c)) }

// move copies a register. The first of a run of moves does them all at once; the
// others stay, for a jump that lands among them.
func (f *function) move(to, from int) {
	if to == from {
		return
	}
	first := f.lastMove
	f.emit(lua.OP_MOVE, to, from, 0)
	last := len(f.code) - 1
	if f.lastMove = last; first >= 0 && last-first < constantBit {
		a, b := int(f.code[first]>>18&0xff), int(f.code[first]&0x1ff)
		f.code[first], f.lastMove = vm.ABC(lua.OP_MOVEN, a, b, last-first), first
	}
}

// reserve takes n registers and returns the first.
func (f *function) reserve(n int) int {
	if f.top += n; f.top > maxRegisters {
		f.fail("function or expression too complex")
	}
	return f.top - n
}

// declare brings locals into scope, in the next registers.
func (f *function) declare(locals ...*syntax.Local) {
	for _, local := range locals {
		local.Register = f.reserve(1)
	}
	f.locals = append(f.locals, locals...)
}

// zero stands for the compiler's own constant 0. As in Lua 5.1, the source's 0 and
// -0 share a constant, which has the sign of the first; this one takes no part.
var zero vm.Value = new(vm.Info)

// constant returns the index of a constant.
func (f *function) constant(v vm.Value) int {
	index, ok := f.indexOf[v]
	if !ok {
		if index = len(f.constants); index >= maxOperand {
			f.fail("constant table overflow")
		}
		if f.indexOf == nil {
			f.indexOf = map[vm.Value]int{}
		}
		f.indexOf[v], f.constants = index, append(f.constants, v)
	}
	return index
}

func (f *function) load(register int, v vm.Value) {
	f.append(vm.ABx(lua.OP_LOADK, register, f.constant(v)))
}

func (f *function) pushConstant(v vm.Value) int {
	register := f.reserve(1)
	f.load(register, v)
	return register
}

// constantOperand returns a constant as an operand, or pushes it if its index is
// too large for one.
func (f *function) constantOperand(v vm.Value) int {
	if index := f.constant(v); index < constantBit {
		return index | constantBit
	}
	return f.pushConstant(v)
}

// call calls the function in base, and leaves its results from there on. Either
// count may be vm.All.
func (f *function) call(base, args, results int) {
	f.emit(lua.OP_CALL, base, args+1, results+1)
	f.top = base
	f.reserve(max(results, 0))
}

// jump emits a jump, for land or aim to complete.
func (f *function) jump() int { return f.append(vm.ABx(lua.OP_JMP, 0, 0)) }

// land makes jumps lead to the next instruction.
func (f *function) land(jumps ...int) { f.aim(len(f.code), jumps...) }

func (f *function) aim(target int, jumps ...int) {
	for _, jump := range jumps {
		distance := target - (jump + 1)
		if distance > maxJump || distance < -maxJump {
			f.fail("control structure too long")
		}
		f.code[jump] |= uint32(distance + maxJump)
	}
}

// namedHelper is a helper that is made for one name.
type namedHelper struct {
	kind helperKind
	name string
}

type helperKind uint8

const (
	getGlobal helperKind = iota
	getField
	getMethod
	setField
)

var helperMakers = [...]func(string) *vm.Function{
	getGlobal: vm.GetGlobal, getField: vm.GetField, getMethod: vm.GetMethod, setField: vm.SetField,
}

func (c *chunk) helper(kind helperKind, name string) *vm.Function {
	key := namedHelper{kind, name}
	if c.helpers[key] == nil {
		if c.helpers == nil {
			c.helpers = map[namedHelper]*vm.Function{}
		}
		c.helpers[key] = helperMakers[kind](name)
	}
	return c.helpers[key]
}

// callHelper applies a helper to operands, and leaves its results on top. Like an
// instruction of Lua's, it reads an operand that is a local after evaluating the
// others, which shows if one of them assigns to it.
func (f *function) callHelper(helper *vm.Function, results, line int, operands ...syntax.Expr) {
	base, rest := f.top, operands
	if base >= crowded && len(operands) > 0 && !isLocal(operands[0]) {
		// The helper is loaded second, or each link of a chain like a.b.c would hold a register.
		f.push(operands[0])
		f.move(f.reserve(1), base)
		f.load(base, helper)
		rest = operands[1:]
	} else {
		f.pushConstant(helper)
	}
	for _, operand := range rest {
		if isLocal(operand) {
			f.reserve(1)
		} else {
			f.push(operand)
		}
	}
	for i, operand := range operands {
		if local, ok := syntax.Bare(operand).(*syntax.Local); ok {
			f.move(base+1+i, local.Register)
		}
	}
	f.line = line
	f.call(base, len(operands), results)
	f.nameOperands(operands...)
}

func isLocal(e syntax.Expr) bool {
	_, ok := syntax.Bare(e).(*syntax.Local)
	return ok
}
