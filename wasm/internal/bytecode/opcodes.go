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
	OpI32Load8U     = 0x2d
	OpFirstStore    = 0x36 // i32.store
	OpI64Store      = 0x37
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
	OpI32Ne         = 0x47
	OpI32LtS        = 0x48
	OpI32GtU        = 0x4b
	OpI32Add        = 0x6a
	OpI32Sub        = 0x6b
	OpI32ShrU       = 0x76
	OpI64Add        = 0x7c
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

// The instructions that follow OpVector and have immediates.
const (
	vectorLastAccess      = 11 // v128.store
	VectorConst           = 12
	vectorShuffle         = 13
	vectorFirstLane       = 21 // i8x16.extract_lane_s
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
	return op == OpI32Eqz || op == 0x50 || // i64.eqz
		0x67 <= op && op <= 0x69 || 0x79 <= op && op <= 0x7b || // clz, ctz and popcnt
		0x8b <= op && op <= 0x91 || 0x99 <= op && op <= 0x9f || // abs to sqrt
		OpI32WrapI64 <= op && op <= OpLastNumeric // conversions
}
