package compile

import (
	"github.com/tenon-server/tenon/lua/internal/syntax"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// nameOperands records, for an error in the last instruction, which variables its
// operands are.
func (f *function) nameOperands(operands ...syntax.Expr) {
	for i, operand := range operands {
		f.nameVariable(i, operand)
	}
}

func (f *function) nameCallee(call *syntax.Call) {
	if call.Method != "" {
		f.nameOperand(vm.Callee, vm.Method, call.Method)
	} else {
		f.nameVariable(vm.Callee, call.Callee)
	}
}

func (f *function) nameVariable(operand int, e syntax.Expr) {
	switch e := blamed(e).(type) {
	case *syntax.Local:
		if e.Global {
			f.nameOperand(operand, vm.Global, e.Name)
		} else {
			f.nameOperand(operand, vm.Local, e.Name)
		}
	case syntax.Upvalue:
		f.nameOperand(operand, vm.Upvalue, e.Name)
	case *syntax.Global:
		f.nameOperand(operand, vm.Global, e.Name)
	case *syntax.Index:
		key, ok := syntax.Bare(e.Key).(syntax.String)
		if !ok {
			key = "?"
		}
		f.nameOperand(operand, vm.Field, string(key))
	}
}

func (f *function) nameOperand(operand int, kind vm.NameKind, text string) {
	if text == "" && kind == vm.Local { // a temporary
		return
	}
	f.names = append(f.names, vm.Name{PC: int32(len(f.code) - 1), Operand: int16(operand), Kind: kind, Text: text})
}

// blamed returns the part of e that an error names. For "and" and "or", Lua finds
// it by following the code as if every conditional jump were taken.
func blamed(e syntax.Expr) syntax.Expr {
	for {
		choice, ok := syntax.Bare(e).(*syntax.Binary)
		if !ok || choice.Op < syntax.And || decidedByLeft(choice, maxBlameDepth) {
			return syntax.Bare(e)
		}
		e = choice.Right
	}
}

const maxBlameDepth = 16

func decidedByLeft(choice *syntax.Binary, depth int) bool {
	decisive := choice.Op == syntax.Or
	return depth == 0 || supposedTruth(choice.Left, decisive, depth-1) == decisive
}

// supposedTruth returns the truth of e when each test jumps, and the last does so
// on the given truth.
func supposedTruth(e syntax.Expr, jumpsOn bool, depth int) bool {
	switch e := syntax.Bare(e).(type) {
	case syntax.Nil:
		return false
	case syntax.Bool:
		return bool(e)
	case syntax.Number, syntax.String:
		return true
	case *syntax.Unary:
		if e.Op == syntax.Not {
			return !supposedTruth(e.Operand, !jumpsOn, depth)
		}
	case *syntax.Binary:
		if e.Op < syntax.And {
			break
		}
		if decidedByLeft(e, depth) {
			return e.Op == syntax.Or
		}
		return supposedTruth(e.Right, jumpsOn, depth)
	}
	return jumpsOn
}
