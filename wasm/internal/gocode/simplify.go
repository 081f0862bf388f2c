package gocode

import (
	"math"
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// simple is expr for an instruction that yields a value. It undoes the detours that
// come from Go keeping addresses and conditions in 64 bits.
func (p *parser) simple(in instruction, args ...*expr) *expr {
	x, y := args[0], args[len(args)-1]
	small := (y.op == bc.OpI32Const || y.op == bc.OpI64Const) && -maxFrame <= y.n && y.n <= maxFrame
	switch {
	case in.op == bc.OpI64ExtendI32U && x.bare:
		return p.expr(in, p.expr(x.instruction))
	case in.op == bc.OpI32WrapI64 && x.op == bc.OpI64ExtendI32U:
		return x.args[0]
	case in.op == bc.OpI32WrapI64 && x.op == bc.OpI64Const:
		return p.i32(int64(int32(x.n)))
	case in.op == bc.OpI32WrapI64 && x.op == bc.OpI64Load:
		return p.expr(with(bc.OpI32Load, x.n), x.args...)
	case in.op == bc.OpI32WrapI64 && x.op == bc.OpI64Load8U:
		return p.expr(with(bc.OpI32Load8U, x.n), x.args...)
	case in.op == bc.OpI32Add && x.op == opFrame && small:
		return p.expr(with(opFrame, x.n+y.n))
	case in.op == bc.OpI32Sub && x.op == opFrame && small:
		return p.expr(with(opFrame, x.n-y.n))
	case in.op == bc.OpI64Add && x.op == bc.OpI64ExtendI32U && x.args[0].op == opFrame && small:
		return p.expr(x.instruction, p.expr(with(opFrame, x.args[0].n+y.n)))
	case in.op == bc.OpI64And && y.instruction == with(bc.OpI64Const, 0xff) && isByte(x):
		return x
	case in.op == bc.OpI64And && y.instruction == with(bc.OpI64Const, int64(math.MaxUint32)): // wazero has no such immediate
		return p.expr(op(bc.OpI64ExtendI32U), p.simple(op(bc.OpI32WrapI64), x))
	case in.op == bc.OpI64Add && small && y.n < 0: // nor a negative one
		return p.expr(op(bc.OpI64Sub), x, p.i64(-y.n))
	case in.op == bc.OpI64Eqz && x.op == bc.OpI64ExtendI32U:
		return p.simple(op(bc.OpI32Eqz), x.args...)
	case in.op == bc.OpI32Eqz && x.op != bc.OpI32Eqz:
		return negation(x)
	}
	return p.expr(in, args...)
}

func isByte(e *expr) bool {
	return e.op == bc.OpI64Load8U || e.op == bc.OpI64ExtendI32U && bc.IsComparison(e.args[0].op)
}

func isRegister(address *expr) bool {
	return address.op == bc.OpI32WrapI64 && address.args[0].op == bc.OpLocalGet
}

// negation returns a condition that holds when e does not. wazero fuses a comparison
// with its branch, but not a comparison of a comparison.
func negation(e *expr) *expr {
	if opposite, ok := bc.Opposite(e.op); ok {
		return &expr{instruction: op(opposite), args: e.args, depth: e.depth}
	}
	switch e.op {
	case bc.OpI32Eqz:
		return e.args[0]
	case bc.OpI64Eqz:
		return &expr{instruction: op(bc.OpI64Ne), args: []*expr{e.args[0], {instruction: op(bc.OpI64Const)}}, depth: e.depth}
	}
	return &expr{instruction: op(bc.OpI32Eqz), args: []*expr{e}, depth: e.depth + 1}
}

// bulk adds a memory.copy or memory.fill. Go moves and clears even small structs with
// them, and wazero makes each a call. Those ranges are the same or apart.
func (p *parser) bulk(in instruction, args []*expr) {
	const longest = 128
	size, copies := args[2].n, in.n == bc.MiscMemoryCopy
	if args[2].op != bc.OpI32Const || size < wordSize || size > longest || !copies && args[1].instruction != with(bc.OpI32Const, 0) {
		p.add(p.expr(in, args...))
		return
	}
	args = slices.Clone(args[:2])
	for i, address := range args {
		if address.op != opFrame && address.op != bc.OpI32Const && !isRegister(address) {
			temporary := p.count + int64(i)
			p.add(p.expr(with(bc.OpLocalSet, temporary), p.expr(op(bc.OpI64ExtendI32U), address)))
			args[i] = p.expr(op(bc.OpI32WrapI64), p.expr(with(bc.OpLocalGet, temporary)))
		}
	}
	for done := int64(0); done < size; done += wordSize {
		offset, word := min(done, size-wordSize), p.i64(0)
		if copies {
			word = p.expr(with(bc.OpI64Load, offset), args[1])
		}
		p.add(p.expr(with(bc.OpI64Store, offset), args[0], word))
	}
}
