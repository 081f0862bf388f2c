package meter

// What instructions cost beyond one unit of fuel.
const (
	callCost     = 8
	hostCallCost = 200
	growCost     = 3000
	// A function that calls none, and costs no more than this, is not metered:
	// its caller's callCost stands for it.
	smallLeafCost = 64
	// A copy or fill of a constant length up to this stays in place.
	shortBulk = 1024
)

// body rewrites one function.
//
// Fuel is paid in advance, for the longest way through: on entry for the whole
// function, and at a loop's header for one more turn. Calls aside, only a branch
// to a loop goes backward, so no instruction runs unpaid.
type body struct {
	*rewriter
	in     *reader
	out    code
	labels []label

	cost    int // of the longest path from the entry to here
	longest int // of any path
	calls   bool
	// constant is the operand that the last instruction pushed, or negative.
	constant int64
}

// label is an open block, loop or if.
type label struct {
	op      byte
	entered int // the cost at its start
	reached int // the highest cost at a branch to it
	costAt  int // where in the output a loop's cost goes
}

func (m *rewriter) rewriteCode(r *reader) {
	n := r.count()
	if n != m.functions.count {
		r.failf("it declares %d functions and defines %d", m.functions.count, n)
	}
	var b body
	for i := 0; i < int(n) && m.err == nil; i++ {
		b = body{rewriter: m, in: r.nested(), out: b.out[:0], labels: b.labels[:0]}
		m.code.add(appendSized(nil, b.rewrite(m.signatures[m.defined[i]]))...)
	}
}

func (b *body) rewrite(s signature) []byte {
	size := len(b.in.data)
	if size > maxFunctionSize {
		b.in.failf("a function has %d bytes of code, and the limit is %d", size, maxFunctionSize)
	}
	declarations, locals := b.locals()
	b.labels = append(b.labels, label{op: opBlock})
	for b.constant = -1; len(b.labels) > 0 && b.err == nil; {
		b.instruction()
	}
	b.in.finish("a function")

	// The body becomes a block, so that every way out passes the code after it.
	out := append(make(code, 0, len(declarations)+len(b.out)+64), declarations...)
	frame := frameSize(len(s.params)+locals, size)
	if b.calls {
		out = b.moveStack(out, opI32Add, frame)
		b.longest = max(b.longest, frame/4)
	}
	if b.calls || b.longest > smallLeafCost {
		out = b.spend(out.with(opGlobalGet, b.fuelGlobal()).i32(min(b.longest, fullTank)))
	}
	out = b.blockOf(out, s.results).op(b.out...)
	if b.calls {
		out = b.moveStack(out, opI32Sub, frame)
	}
	return out.op(opEnd)
}

// frameSize estimates a function's native stack frame: its locals, and the
// temporaries that a longer body spills.
func frameSize(locals, codeSize int) int { return 48 + 8*locals + codeSize/8 }

func (b *body) moveStack(c code, op byte, frame int) code {
	return c.with(opGlobalGet, b.stackGlobal()).i32(frame).op(op).with(opGlobalSet, b.stackGlobal())
}

func (b *body) blockOf(c code, results []byte) code {
	switch len(results) {
	case 0:
		return c.op(opBlock, typeEmpty)
	case 1:
		return c.op(opBlock, results[0])
	}
	return appendSigned(c.op(opBlock), int64(b.addType(signature{results: results})))
}

func (b *body) locals() (declarations []byte, count int) {
	start := b.in.data
	var total int64
	for range b.in.count() {
		total += int64(b.in.u32())
		b.in.valueType()
	}
	if b.localsBudget -= total; total > maxLocals || b.localsBudget < 0 {
		b.in.failf("it declares more locals than the limit: %d in a function, and one for each byte of the module", maxLocals)
	}
	return b.in.since(start), int(total)
}

func (b *body) instruction() {
	in, start, constant := b.in, b.in.data, b.constant
	b.constant = -1
	b.pay(1)
	switch op := in.byte(); op {
	case opBlock, opLoop, opIf:
		b.open(op)
		return
	case opElse:
		top := &b.labels[len(b.labels)-1]
		top.reached, b.cost = max(top.reached, b.cost), top.entered
	case opEnd:
		b.close()
	case opBr:
		b.branch()
		b.cost = 0
	case opBrIf:
		b.branch()
	case opBrTable:
		for range in.count() + 1 {
			b.branch()
		}
		b.cost = 0
	case opReturn:
		b.out, b.cost = b.out.with(opBr, uint32(len(b.labels)-1)), 0
		return
	case opCall:
		b.call(b.function(in))
		return
	case opCallIndirect:
		b.typeIndex(in)
		in.u32()
		b.calls = true
		b.pay(callCost)
	case opRefFunc:
		b.out = b.out.with(opGlobalGet, b.reference(b.function(in)))
		return
	case opGlobalGet, opGlobalSet:
		in.index(b.globalCount, "global")
	case opLocalGet, opLocalSet, opLocalTee, opTableGet, opTableSet:
		in.u32()
	case opMemorySize:
		b.memoryIndex()
	case opMemoryGrow:
		b.memoryIndex()
		b.pay(growCost)
	case opI32Const:
		b.constant = in.signed(32)
	case opI64Const, opF32Const, opF64Const:
		in.number(op)
	case opSelectTyped:
		if in.byte() != 1 {
			in.failf("a select has several types")
		}
		in.valueType()
	case opRefNull:
		in.valueType()
	case opMisc:
		b.misc(constant)
		return
	case opVector:
		b.vector()
		return
	case opUnreachable, opNop, opDrop, opSelect, opRefIsNull:
	default:
		if opFirstAccess <= op && op <= opLastAccess {
			b.memoryOperand()
		} else if op < opFirstNumeric || op > opLastNumeric {
			in.failf("opcode 0x%02x%s is not in WebAssembly 2.0", op, proposalOf(op))
		}
	}
	b.out = b.out.op(in.since(start)...)
}

func (b *body) pay(cost int) {
	b.cost += cost
	b.longest = max(b.longest, b.cost)
}

func (b *body) open(op byte) {
	blockType := b.in.signed(33)
	if short := byte(blockType) & 0x7f; blockType >= int64(len(b.signatures)) ||
		blockType < -0x40 || blockType < 0 && short != typeEmpty && !isValueType(short) {
		b.in.failf("block type %d does not exist", blockType)
	}
	b.out = appendSigned(b.out.op(op), blockType)
	opened := label{op: op, entered: b.cost}
	if op == opLoop {
		b.out = b.out.with(opGlobalGet, b.fuelGlobal()).op(opI32Const)
		opened.costAt = len(b.out)
		b.out = b.spend(b.out.op(0, 0, 0))
	}
	b.labels = append(b.labels, opened)
}

func (b *body) close() {
	closed := b.labels[len(b.labels)-1]
	b.labels = b.labels[:len(b.labels)-1]
	if closed.op != opLoop {
		b.cost = max(b.cost, closed.entered, closed.reached)
		return
	}
	turn := min(max(closed.reached-closed.entered, 1), fullTank)
	copy(b.out[closed.costAt:], []byte{byte(turn) | 0x80, byte(turn>>7) | 0x80, byte(turn >> 14)})
}

func (b *body) branch() {
	depth := b.in.index(uint32(len(b.labels)), "label")
	target := &b.labels[len(b.labels)-1-int(depth)]
	target.reached = max(target.reached, b.cost)
}

func (b *body) call(function uint32) {
	b.out = b.out.with(opCall, function)
	if function < uint32(len(b.Imports)) {
		b.pay(hostCallCost)
		return
	}
	b.calls = true
	b.pay(callCost)
}

func (b *body) memoryIndex() {
	if b.in.byte() != 0 || !b.hasMemory() {
		b.in.failf("an instruction uses a memory that does not exist")
	}
}

func (b *body) memoryOperand() {
	const widest = 4 // a higher alignment would announce a memory index
	if b.in.u32() > widest {
		b.in.failf("a memory access has an invalid alignment")
	}
	b.in.u32()
}

// misc rewrites an instruction that follows opMisc. Those that work in bulk have
// their length on top of the stack: constant, if that is not negative.
func (b *body) misc(constant int64) {
	in := b.in
	op := in.u32()
	start := in.data
	switch op {
	case miscMemoryCopy, miscMemoryFill:
		helper := uint32(helperFill)
		if b.memoryIndex(); op == miscMemoryCopy {
			b.memoryIndex()
			helper = helperCopy
		}
		if b.pay(callCost); constant < 0 || constant > shortBulk {
			b.out = b.out.with(opCall, b.helper(helper))
			return
		}
		b.pay(int(constant) >> bytesPerFuelShift)
	case miscMemoryInit, miscTableInit, miscTableCopy:
		in.u32()
		fallthrough
	case miscTableGrow, miscTableFill:
		in.u32()
		b.out = b.out.with(opCall, b.helper(helperBurn))
		b.pay(hostCallCost)
	case miscDataDrop, miscElemDrop, miscTableSize:
		in.u32()
	default:
		if op > miscLastTruncate {
			in.failf("opcode 0xfc %d is not in WebAssembly 2.0", op)
		}
	}
	b.out = b.out.with(opMisc, op).op(in.since(start)...)
}

// vector copies an instruction that follows opVector. Its opcode is written in
// the shortest form, the only one that wazero reads as the meter does.
func (b *body) vector() {
	in := b.in
	op := in.u32()
	start := in.data
	switch {
	case op <= vectorLastAccess || op == vectorLoad32Zero || op == vectorLoad64Zero:
		b.memoryOperand()
	case op == vectorConst || op == vectorShuffle:
		in.bytes(16)
	case vectorFirstLane <= op && op <= vectorLastLane:
		in.byte()
	case vectorFirstLaneAccess <= op && op <= vectorLastLaneAccess:
		b.memoryOperand()
		in.byte()
	case op > vectorLast:
		in.failf("opcode 0xfd %d is not in WebAssembly 2.0", op)
	}
	b.out = b.out.with(opVector, op).op(in.since(start)...)
}
