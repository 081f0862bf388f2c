package bytecode

// Immediates reads what follows an opcode, and refuses an opcode that it does
// not know. It is the one place that knows where an instruction ends.
func (r *Reader) Immediates(op byte) {
	switch op {
	case OpUnreachable, OpNop, OpElse, OpEnd, OpReturn, OpDrop, OpSelect, OpRefIsNull:
	case OpBlock, OpLoop, OpIf:
		r.Signed(33)
	case OpBr, OpBrIf, OpCall, OpRefFunc, OpGlobalGet, OpGlobalSet,
		OpLocalGet, OpLocalSet, OpLocalTee, OpTableGet, OpTableSet:
		r.U32()
	case OpBrTable:
		for range r.Count() + 1 {
			r.U32()
		}
	case OpCallIndirect:
		r.U32()
		r.U32()
	case OpMemorySize, OpMemoryGrow:
		r.memoryIndex()
	case OpI32Const:
		r.Signed(32)
	case OpI64Const:
		r.Signed(64)
	case OpF32Const:
		r.Bytes(4)
	case OpF64Const:
		r.Bytes(8)
	case OpSelectTyped:
		if r.Byte() != 1 {
			r.Failf("a select has several types")
		}
		r.ValueType()
	case OpRefNull:
		r.ValueType()
	case OpMisc:
		r.MiscImmediates(r.U32())
	case OpVector:
		r.VectorImmediates(r.U32())
	default:
		if OpFirstAccess <= op && op <= OpLastAccess {
			r.memoryOperand()
		} else if op < OpFirstNumeric || op > OpLastNumeric {
			r.Failf("opcode 0x%02x%s is not in WebAssembly 2.0", op, proposalOf(op))
		}
	}
}

// MiscImmediates is Immediates for an opcode that follows OpMisc.
func (r *Reader) MiscImmediates(op uint32) {
	switch op {
	case MiscMemoryInit:
		r.U32()
		r.memoryIndex()
	case MiscMemoryCopy:
		r.memoryIndex()
		r.memoryIndex()
	case MiscMemoryFill:
		r.memoryIndex()
	case MiscTableInit, MiscTableCopy:
		r.U32()
		r.U32()
	case MiscDataDrop, MiscElemDrop, MiscTableGrow, MiscTableSize, MiscTableFill:
		r.U32()
	default:
		if op > MiscLastTruncate {
			r.Failf("opcode 0xfc %d is not in WebAssembly 2.0", op)
		}
	}
}

// VectorImmediates is Immediates for an opcode that follows OpVector.
func (r *Reader) VectorImmediates(op uint32) {
	switch {
	case op <= vectorLastAccess || op == vectorLoad32Zero || op == vectorLoad64Zero:
		r.memoryOperand()
	case op == VectorConst || op == vectorShuffle:
		r.Bytes(16)
	case vectorFirstLane <= op && op <= vectorLastLane:
		r.Byte()
	case vectorFirstLaneAccess <= op && op <= vectorLastLaneAccess:
		r.memoryOperand()
		r.Byte()
	case op > vectorLast:
		r.Failf("opcode 0xfd %d is not in WebAssembly 2.0", op)
	}
}

func (r *Reader) memoryIndex() {
	if r.Byte() != 0 {
		r.Failf("several memories are not in WebAssembly 2.0")
	}
}

func (r *Reader) memoryOperand() {
	const widest = 4 // a higher alignment would announce a memory index
	if r.U32() > widest {
		r.Failf("a memory access has an invalid alignment")
	}
	r.U32()
}
