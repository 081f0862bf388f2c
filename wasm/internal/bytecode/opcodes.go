package bytecode

// Section ids.
const (
	SectionCustom = iota
	SectionType
	SectionImport
	SectionFunction
	SectionTable
	SectionMemory
	SectionGlobal
	SectionExport
	SectionStart
	SectionElement
	SectionCode
	SectionData
	SectionDataCount
	SectionTag
)

// SectionOrder is the order in which sections must come.
var SectionOrder = []byte{
	SectionType, SectionImport, SectionFunction, SectionTable, SectionMemory, SectionGlobal,
	SectionExport, SectionStart, SectionElement, SectionDataCount, SectionCode, SectionData,
}

// The kinds of imports and exports.
const (
	KindFunction = 0
	KindGlobal   = 3
)

// Types.
const (
	TypeI32       = 0x7f
	TypeI64       = 0x7e
	TypeV128      = 0x7b
	TypeFuncRef   = 0x70
	TypeExternRef = 0x6f
	TypeFunction  = 0x60
	TypeEmpty     = 0x40
)

// The instructions that are written or looked into.
const (
	OpUnreachable   = 0x00
	OpNop           = 0x01
	OpBlock         = 0x02
	OpLoop          = 0x03
	OpIf            = 0x04
	OpElse          = 0x05
	OpEnd           = 0x0b
	OpBr            = 0x0c
	OpBrIf          = 0x0d
	OpBrTable       = 0x0e
	OpReturn        = 0x0f
	OpCall          = 0x10
	OpCallIndirect  = 0x11
	OpDrop          = 0x1a
	OpSelect        = 0x1b
	OpSelectTyped   = 0x1c
	OpLocalGet      = 0x20
	OpLocalSet      = 0x21
	OpLocalTee      = 0x22
	OpGlobalGet     = 0x23
	OpGlobalSet     = 0x24
	OpTableGet      = 0x25
	OpTableSet      = 0x26
	OpFirstAccess   = 0x28 // i32.load
	OpI32Load       = 0x28
	OpI64Load       = 0x29
	OpI32Load8S     = 0x2c
	OpI32Load8U     = 0x2d
	OpI32Load16U    = 0x2f
	OpI64Load8U     = 0x31
	OpFirstStore    = 0x36 // i32.store
	OpI32Store      = 0x36
	OpI64Store      = 0x37
	OpI32Store8     = 0x3a
	OpI32Store16    = 0x3b
	OpLastAccess    = 0x3e // i64.store32
	OpMemorySize    = 0x3f
	OpMemoryGrow    = 0x40
	OpI32Const      = 0x41
	OpI64Const      = 0x42
	OpF32Const      = 0x43
	OpF64Const      = 0x44
	OpFirstNumeric  = 0x45 // i32.eqz
	OpI32Eqz        = 0x45
	OpI32Eq         = 0x46
	OpI32LtS        = 0x48
	OpI32LtU        = 0x49
	OpI32GtU        = 0x4b
	OpI32LeU        = 0x4d
	OpI32GeS        = 0x4e
	OpI64Eqz        = 0x50
	OpI64Eq         = 0x51
	OpI64Ne         = 0x52
	OpI64LeU        = 0x58
	OpI64GeU        = 0x5a
	OpI32Add        = 0x6a
	OpI32Sub        = 0x6b
	OpI32Or         = 0x72
	OpI32ShrU       = 0x76
	OpI64Ctz        = 0x7a
	OpI64Add        = 0x7c
	OpI64Sub        = 0x7d
	OpI64DivS       = 0x7f
	OpI64And        = 0x83
	OpI64Xor        = 0x85
	OpI64ShrU       = 0x88
	OpI32WrapI64    = 0xa7
	OpI64ExtendI32U = 0xad
	OpLastNumeric   = 0xc4 // i64.extend32_s
	OpRefNull       = 0xd0
	OpRefIsNull     = 0xd1
	OpRefFunc       = 0xd2
	OpMisc          = 0xfc
	OpVector        = 0xfd
)

// The instructions that follow OpMisc.
const (
	MiscLastTruncate = iota + 7
	MiscMemoryInit
	MiscDataDrop
	MiscMemoryCopy
	MiscMemoryFill
	MiscTableInit
	MiscElemDrop
	MiscTableCopy
	MiscTableGrow
	MiscTableSize
	MiscTableFill
)

// The instructions that follow OpVector, and are written or have immediates.
const (
	VectorLoad            = 0
	VectorStore           = 11
	vectorLastAccess      = VectorStore
	VectorConst           = 12
	vectorShuffle         = 13
	VectorSplatByte       = 15
	vectorFirstLane       = 21 // i8x16.extract_lane_s
	VectorExtractI32      = 27
	VectorExtractI64      = 29
	vectorLastLane        = 34 // f64x2.replace_lane
	vectorFirstLaneAccess = 84 // v128.load8_lane
	vectorLastLaneAccess  = 91 // v128.store64_lane
	vectorLoad32Zero      = 92
	vectorLoad64Zero      = 93
	vectorLast            = 255
)

// proposalOf names the extension that an unknown opcode belongs to.
func proposalOf(op byte) string {
	switch op {
	case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f:
		return " (exception handling)"
	case 0x12, 0x13:
		return " (tail calls)"
	case 0x14, 0x15, 0xd3, 0xd4, 0xd5, 0xd6, 0xfb:
		return " (garbage-collected references)"
	case 0xfe:
		return " (threads)"
	}
	return ""
}

// IsUnary reports whether op is a numeric instruction with one operand. The other
// numeric instructions have two.
func IsUnary(op byte) bool {
	return op == OpI32Eqz || op == OpI64Eqz ||
		0x67 <= op && op <= 0x69 || 0x79 <= op && op <= 0x7b || // clz, ctz and popcnt
		0x8b <= op && op <= 0x91 || 0x99 <= op && op <= 0x9f || // abs to sqrt
		OpI32WrapI64 <= op && op <= OpLastNumeric // conversions
}

// IsComparison reports whether op tests or compares numbers, and so yields 0 or 1.
func IsComparison(op byte) bool { return OpI32Eqz <= op && op <= 0x66 } // f64.ge

// Opposite returns, for a comparison of two integers, the one that holds when it does not.
func Opposite(op byte) (_ byte, ok bool) {
	opposites := [...]byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3} // of eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u
	for _, first := range [...]byte{OpI32Eq, OpI64Eq} {
		if first <= op && int(op-first) < len(opposites) {
			return first + opposites[op-first], true
		}
	}
	return 0, false
}
