package vm

import (
	"cmp"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// ABC encodes an instruction with three operands.
func ABC(op, a, b, c int) uint32 { return uint32(op<<26 | a<<18 | c<<9 | b) }

// ABx encodes an instruction with a register and a long operand.
func ABx(op, a, bx int) uint32 { return uint32(op<<26 | a<<18 | bx) }

// Chunk describes a compiled source.
type Chunk struct {
	// Source is the chunk's name, as loadstring takes it.
	Source string
	// Size is the memory that its code takes.
	Size  int
	token *lua.LTable
}

// Info is what errors and the census need to know of a compiled function. It is the
// function's last constant.
type Info struct {
	Chunk *Chunk
	// Names is in order of PC.
	Names []Name
	// SharesVariable reports that some closure assigns to one of the function's upvalues.
	SharesVariable bool
}

// String implements Value.
func (*Info) String() string { return "debugging information" }

// Type implements Value.
func (*Info) Type() lua.LValueType { return lua.LTUserData }

// Name says which variable an operand of an instruction came from.
type Name struct {
	PC      int32
	Operand int16
	Kind    NameKind
	Text    string
}

// Callee is the Operand of the function in a call. No instruction has so many others.
const Callee = 256

// NameKind is a kind of variable.
type NameKind uint8

// The kinds of variable.
const (
	Local NameKind = iota
	Upvalue
	Global
	Field
	Method
	Iterator // of a for loop
)

func (k NameKind) String() string {
	return [...]string{"local", "upvalue", "global", "field", "method", "iterator"}[k]
}

func infoOf(fn *Function) *Info {
	constants := fn.Proto.Constants
	return constants[len(constants)-1].(*Info)
}

func (info *Info) name(pc, operand int) (Name, bool) {
	i, _ := slices.BinarySearchFunc(info.Names, pc, func(name Name, pc int) int { return cmp.Compare(int(name.PC), pc) })
	for ; i < len(info.Names) && int(info.Names[i].PC) == pc; i++ {
		if int(info.Names[i].Operand) == operand {
			return info.Names[i], true
		}
	}
	return Name{}, false
}
