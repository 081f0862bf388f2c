package meter

import (
	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
	"github.com/tenon-server/tenon/wasm/internal/gocode"
)

// What instructions cost beyond one unit of fuel.
const (
	callCost     = 32
	hostCallCost = 200
	growCost     = 3000
	// A function that calls none, and costs no more than this, is not metered:
	// its caller's callCost stands for it.
	smallLeafCost = 8 * callCost
)

// body rewrites one function.
//
// Fuel is paid in advance, for the longest way through: on entry for the whole
// function, and at a loop's header for one more turn. Calls aside, only a branch
// to a loop goes backward, so no instruction runs unpaid.
type body struct {
	*rewriter
	in     *bc.Reader
	out    bc.Code
	labels []label

	cost    int // of the longest path from the entry to here
	longest int // of any path
	calls   bool
	last    byte // the opcode of the last instruction
}

// label is an open block, loop or if.
type label struct {
	op      byte
	bare    bool // a branch to it passes no values
	entered int  // the cost at its start
	reached int  // the highest cost at a branch to it
	costAt  int  // where in the output a loop's cost goes
}

func (m *rewriter) rewriteCode(r *bc.Reader) {
	n := r.Count()
	if n != m.functions.Count {
		r.Failf("it declares %d functions and defines %d", m.functions.Count, n)
	}
	imports := len(m.Imports)
	functions := make([]gocode.Function, len(m.typeOf))
	for i, t := range m.typeOf {
		functions[i] = gocode.Function{Params: len(m.signatures[t].params), Results: len(m.signatures[t].results)}
		if i >= imports {
			functions[i].Body = r.Sized()
		}
	}
	optimizer := gocode.New(functions, imports, m.globalCount-1)
	var b body
	for i := imports; i < len(functions) && m.in.Err() == nil; i++ {
		code := functions[i].Body
		if len(code) > maxFunctionSize {
			r.Failf("a function has %d bytes of code, and the limit is %d", len(code), maxFunctionSize)
		}
		if m.fromGo {
			code, _ = optimizer.Optimize(i)
		}
		b = body{rewriter: m, in: r.Part(code), out: b.out[:0], labels: b.labels[:0]}
		m.code.Add(bc.AppendSized(nil, b.rewrite(m.signatures[m.typeOf[i]]))...)
	}
}

func (b *body) rewrite(s signature) []byte {
	size := len(b.in.Data)
	declarations, locals := b.locals()
	b.labels = append(b.labels, label{op: bc.OpBlock, bare: len(s.results) == 0})
	for len(b.labels) > 0 && b.in.Err() == nil {
		b.instruction()
	}
	b.in.Finish("a function")

	// The body becomes a block, so that every way out passes the code after it.
	out := bc.Code(declarations.Encode())
	frame := frameSize(len(s.params)+locals, size)
	if b.calls {
		out = b.moveStack(out, bc.OpI32Add, frame)
		b.longest = max(b.longest, frame/4)
	}
	if b.calls || b.longest > smallLeafCost {
		out = out.Op(bc.OpLoop, bc.TypeEmpty).With(bc.OpGlobalGet, b.fuelGlobal()).I32(min(b.longest, fullTank))
		out = b.spendOrRepeat(out).Op(bc.OpEnd)
	}
	out = b.blockOf(out, s.results).Op(b.out...)
	if b.calls {
		out = b.moveStack(out, bc.OpI32Sub, frame)
	}
	return out.Op(bc.OpEnd)
}

// frameSize estimates a function's native stack frame: its locals, and the
// temporaries that a longer body spills.
func frameSize(locals, codeSize int) int { return 48 + 8*locals + codeSize/8 }

func (b *body) moveStack(c bc.Code, op byte, frame int) bc.Code {
	return c.With(bc.OpGlobalGet, b.stackGlobal()).I32(frame).Op(op).With(bc.OpGlobalSet, b.stackGlobal())
}

func (b *body) blockOf(c bc.Code, results []byte) bc.Code {
	switch len(results) {
	case 0:
		return c.Op(bc.OpBlock, bc.TypeEmpty)
	case 1:
		return c.Op(bc.OpBlock, results[0])
	}
	return bc.AppendSigned(c.Op(bc.OpBlock), int64(b.addType(signature{results: results})))
}

func (b *body) locals() (declarations bc.Vector, count int) {
	var total int64
	for range b.in.Count() {
		n := b.in.U32()
		total += int64(n)
		declarations.Add(append(bc.AppendU32(nil, n), b.in.ValueType())...)
	}
	if b.localsBudget -= total; total > maxLocals || b.localsBudget < 0 {
		b.in.Failf("it declares more locals than the limit: %d in a function, and one for each byte of the module", maxLocals)
	}
	return declarations, int(total)
}

func (b *body) instruction() {
	in, start := b.in, b.in.Data
	last, op := b.last, in.Byte()
	b.last = op
	b.pay(1)
	switch op {
	case bc.OpBlock, bc.OpLoop, bc.OpIf:
		b.open(op)
		return
	case bc.OpElse:
		top := &b.labels[len(b.labels)-1]
		top.reached, b.cost = max(top.reached, b.cost), top.entered
	case bc.OpEnd:
		b.close()
	case bc.OpBr:
		b.branch()
		b.cost = 0
	case bc.OpBrIf:
		if depth, target := b.branch(); target.bare && bc.IsComparison(last) {
			b.branchOn(last, depth, target.op == bc.OpLoop)
			return
		}
	case bc.OpBrTable:
		for range in.Count() + 1 {
			b.branch()
		}
		b.cost = 0
	case bc.OpReturn:
		b.out, b.cost = b.out.With(bc.OpBr, uint32(len(b.labels)-1)), 0
		return
	case bc.OpCall:
		b.call(b.function(in))
		return
	case bc.OpCallIndirect:
		b.typeIndex(in)
		in.U32()
		b.calls = true
		b.pay(callCost)
	case bc.OpRefFunc:
		b.out = b.out.With(bc.OpGlobalGet, b.reference(b.function(in)))
		return
	case bc.OpGlobalGet, bc.OpGlobalSet:
		in.Index(b.globalCount, "global")
	case bc.OpMemoryGrow:
		in.Immediates(op)
		b.pay(growCost)
	case bc.OpMisc:
		b.misc()
		return
	case bc.OpVector:
		b.vector()
		return
	default:
		in.Immediates(op)
	}
	b.out = b.out.Op(in.Since(start)...)
}

func (b *body) pay(cost int) {
	b.cost += cost
	b.longest = max(b.longest, b.cost)
}

func (b *body) open(op byte) {
	blockType := b.in.Signed(33)
	if short := byte(blockType) & 0x7f; blockType >= int64(len(b.signatures)) ||
		blockType < -0x40 || blockType < 0 && short != bc.TypeEmpty && !bc.IsValueType(short) {
		b.in.Failf("block type %d does not exist", blockType)
	}
	b.out = bc.AppendSigned(b.out.Op(op), blockType)
	opened := label{op: op, entered: b.cost, bare: blockType == bc.TypeEmpty-0x80 || op == bc.OpLoop && blockType < 0}
	if op == bc.OpLoop {
		b.out = b.out.With(bc.OpGlobalGet, b.fuelGlobal()).Op(bc.OpI32Const)
		opened.costAt = len(b.out)
		if b.out = b.out.Op(0, 0, 0); opened.bare {
			b.out = b.spendOrRepeat(b.out)
		} else { // a branch to it would need its parameters
			b.out = b.spend(b.out)
		}
	}
	b.labels = append(b.labels, opened)
}

func (b *body) close() {
	closed := b.labels[len(b.labels)-1]
	b.labels = b.labels[:len(b.labels)-1]
	if closed.op != bc.OpLoop {
		b.cost = max(b.cost, closed.entered, closed.reached)
		return
	}
	turn := min(max(closed.reached-closed.entered, 1), fullTank)
	copy(b.out[closed.costAt:], []byte{byte(turn) | 0x80, byte(turn>>7) | 0x80, byte(turn >> 14)})
}

func (b *body) branch() (depth uint32, target *label) {
	depth = b.in.Index(uint32(len(b.labels)), "label")
	target = &b.labels[len(b.labels)-1-int(depth)]
	target.reached = max(target.reached, b.cost)
	return depth, target
}

// branchOn writes a br_if, which follows a comparison, as an if. For a br_if to where ways
// meet, wazero would compute the condition in a register. It lays out an else after what
// follows, so that is where a forward branch goes.
func (b *body) branchOn(comparison byte, depth uint32, backward bool) {
	operands := b.out[:len(b.out)-1]
	switch opposite, ok := bc.Opposite(comparison); {
	case backward || !ok && comparison != bc.OpI32Eqz && comparison != bc.OpI64Eqz:
		b.out = b.out.Op(bc.OpIf, bc.TypeEmpty)
	case comparison == bc.OpI32Eqz:
		b.out = operands.Op(bc.OpIf, bc.TypeEmpty, bc.OpElse)
	case comparison == bc.OpI64Eqz:
		b.out = operands.Op(bc.OpI64Const, 0, bc.OpI64Ne, bc.OpIf, bc.TypeEmpty, bc.OpElse)
	default:
		b.out = operands.Op(opposite, bc.OpIf, bc.TypeEmpty, bc.OpElse)
	}
	b.out = b.out.With(bc.OpBr, depth+1).Op(bc.OpEnd)
}

func (b *body) call(function uint32) {
	b.out = b.out.With(bc.OpCall, function)
	if function < uint32(len(b.Imports)) {
		b.pay(hostCallCost)
		return
	}
	b.calls = true
	b.pay(callCost)
}

// misc rewrites an instruction that follows bc.OpMisc.
func (b *body) misc() {
	op := b.in.U32()
	start := b.in.Data
	b.in.MiscImmediates(op)
	switch op {
	case bc.MiscMemoryCopy, bc.MiscMemoryFill:
		b.pay(callCost)
		if b.hasMemory() {
			b.out = b.out.With(bc.OpCall, b.helper(helperCopy+op-bc.MiscMemoryCopy))
			return
		}
	case bc.MiscMemoryInit, bc.MiscTableInit, bc.MiscTableCopy, bc.MiscTableGrow, bc.MiscTableFill:
		b.out = b.out.With(bc.OpCall, b.helper(helperBurn))
		b.pay(hostCallCost)
	}
	b.out = b.out.With(bc.OpMisc, op).Op(b.in.Since(start)...)
}

// vector copies an instruction that follows bc.OpVector. Its opcode is written in
// the shortest form, the only one that wazero reads as the meter does.
func (b *body) vector() {
	op := b.in.U32()
	start := b.in.Data
	b.in.VectorImmediates(op)
	b.out = b.out.With(bc.OpVector, op).Op(b.in.Since(start)...)
}
