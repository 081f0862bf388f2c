package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// The limits of the instruction format.
const (
	maxRegisters = 255
	maxOperand   = 1<<18 - 1
	maxJump      = maxOperand >> 1
	constantBit  = 1 << 8      // marks an operand as a constant
	nilOperand   = constantBit // every function's first constant is nil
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
	inner     []*lua.FunctionProto

	line     int // of the next instruction
	top      int // the first free register
	locals   []*syntax.Local
	upvalues []*syntax.Local
	loop     *loop
	spare    int      // a register for a helper that is too far among the constants to be an operand
	lastMove int      // where the run of moves that ends the code starts, or -1
	zero     vm.Value // as in Lua 5.1, 0 and -0 share a constant, which has the sign of the first

	binds bool // globals may be looked up now
	once  bool // it is a script's top level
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

// constant returns the index of a constant.
func (f *function) constant(v vm.Value) int {
	const searched = 16 // sharing only saves room
	if i := slices.Index(f.constants[:min(len(f.constants), searched)], v); i >= 0 {
		return i
	}
	return f.newConstant(v)
}

func (f *function) newConstant(v vm.Value) int {
	if len(f.constants) >= maxOperand {
		f.fail("constant table overflow")
	}
	f.constants = append(f.constants, v)
	return len(f.constants) - 1
}

func (f *function) load(register int, v vm.Value) {
	f.append(vm.ABx(lua.OP_LOADK, register, f.constant(v)))
}

// encode returns an operand as an instruction holds it. It pushes a constant whose
// index is too large for that.
func (f *function) encode(operand vm.Operand) int {
	if operand.Constant == nil {
		return operand.Register
	}
	index := f.constant(operand.Constant)
	if index < constantBit {
		return index | constantBit
	}
	register := f.reserve(1)
	f.append(vm.ABx(lua.OP_LOADK, register, index))
	return register
}

// run emits the instruction that runs a helper.
func (f *function) run(helper vm.Helper) {
	index := f.newConstant(f.Realm.Bind(helper))
	operand := index | constantBit
	if index >= constantBit {
		operand = f.spare
		f.append(vm.ABx(lua.OP_LOADK, operand, index))
	}
	f.emit(lua.OP_EQ, 0, operand, nilOperand)
}

// workSince returns the work of running the code from an instruction on.
func (f *function) workSince(start int) int { return (len(f.code) - start + 1) * vm.InstructionWork }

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
