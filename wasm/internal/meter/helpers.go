package meter

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// A unit of fuel is about one simple instruction.
const (
	// fullTank is the fuel between two polls: about 100 µs of work.
	fullTank = 300_000
	// bytesPerFuelShift turns the length of a bulk operation into fuel.
	bytesPerFuelShift = 2
	// bulkChunk is the longest copy or fill that runs without a poll.
	bulkChunk = 256 << 10
)

// The functions that the meter adds after the module's own.
const (
	helperRefuel = iota // (): fills the tank and polls
	helperBurn          // (length) length: pays for a bulk operation
	helperCopy          // memory.copy
	helperFill          // memory.fill
	helperLongCopy
	helperLongFill
	helperCount
)

func (m *rewriter) helper(helper uint32) uint32 { return m.renumber(m.functionCount()) + helper }

func (m *rewriter) host(function uint32) uint32 { return uint32(len(m.Imports)) + function }

func (m *rewriter) fuelGlobal() uint32  { return m.globalCount }
func (m *rewriter) stackGlobal() uint32 { return m.globalCount + 1 }

// addType returns the index of an added type.
func (m *rewriter) addType(s signature) uint32 {
	encoded := s.encode()
	index, ok := m.addedTypes[string(encoded)]
	if !ok {
		index = m.types.Add(encoded...)
		m.addedTypes[string(encoded)] = index
	}
	return index
}

func i32s(params, results int) signature {
	return signature{slices.Repeat([]byte{bc.TypeI32}, params), slices.Repeat([]byte{bc.TypeI32}, results)}
}

func (m *rewriter) addImportsAndGlobals() {
	for _, f := range hostFunctions {
		entry := append(bc.AppendSized(bc.AppendSized(nil, HostModule), f.name), bc.KindFunction)
		m.imports.Add(bc.AppendU32(entry, m.addType(i32s(f.params, f.results)))...)
	}
	const mutable = 1
	if m.fromGo { // gocode's spare one, which counts as the module's own
		m.globals.Add(bc.Code{bc.TypeI32, mutable}.I32(0).Op(bc.OpEnd)...)
		m.globalCount++
	}
	m.globals.Add(bc.Code{bc.TypeI32, mutable}.I32(fullTank).Op(bc.OpEnd)...)
	m.globals.Add(bc.Code{bc.TypeI32, mutable}.I32(0).Op(bc.OpEnd)...)
}

// reference returns a global that holds a reference to a function. It stands in
// for ref.func, for which wazero allocates on each execution and never frees.
func (m *rewriter) reference(function uint32) uint32 {
	global, ok := m.references[function]
	if !ok {
		global = m.globals.Add(bc.Code{bc.TypeFuncRef, 0}.With(bc.OpRefFunc, function).Op(bc.OpEnd)...)
		m.references[function] = global
	}
	return global
}

func (m *rewriter) addHelpers() {
	add := func(s signature, body bc.Code) {
		locals := []byte{2, 1, bc.TypeV128, 2, bc.TypeI32} // for short.go
		m.functions.Add(bc.AppendU32(nil, m.addType(s))...)
		m.code.Add(bc.AppendSized(nil, slices.Concat(locals, body, []byte{bc.OpEnd}))...)
	}
	pay := func(c bc.Code, lengthLocal uint32) bc.Code {
		c = c.With(bc.OpGlobalGet, m.fuelGlobal()).With(bc.OpLocalGet, lengthLocal).I32(bytesPerFuelShift).Op(bc.OpI32ShrU)
		return m.spend(c)
	}
	// The host declines a range that is out of bounds, so that the instruction
	// itself raises the trap.
	bulk := func(host uint32, instruction ...byte) bc.Code {
		c := bc.Code{bc.OpLocalGet, 2}.I32(bulkChunk).Op(bc.OpI32GtU, bc.OpIf, bc.TypeEmpty)
		c = c.Op(operands...).With(bc.OpCall, m.host(host)).With(bc.OpBrIf, 1).Op(bc.OpEnd)
		return pay(c.Op(operands...).Op(instruction...), 2)
	}

	refuel := bc.Code{}.I32(fullTank).With(bc.OpGlobalSet, m.fuelGlobal())
	add(i32s(0, 0), refuel.With(bc.OpGlobalGet, m.stackGlobal()).With(bc.OpCall, m.host(hostPoll)))
	add(i32s(1, 1), pay(nil, 0).With(bc.OpLocalGet, 0))
	for _, body := range []bc.Code{
		shortCopy(m.helper(helperLongCopy)), shortFill(m.helper(helperLongFill)),
		bulk(hostCopy, bc.OpMisc, bc.MiscMemoryCopy, 0, 0), bulk(hostFill, bc.OpMisc, bc.MiscMemoryFill, 0),
	} {
		if !m.hasMemory() {
			body = bc.Code{bc.OpUnreachable}
		}
		add(i32s(3, 0), body)
	}
}

// spend appends code that takes the fuel and a cost from the operand stack,
// keeps their difference, and refuels if it is negative.
func (m *rewriter) spend(c bc.Code) bc.Code {
	c = c.Op(bc.OpI32Sub).With(bc.OpGlobalSet, m.fuelGlobal())
	c = c.With(bc.OpGlobalGet, m.fuelGlobal()).I32(0).Op(bc.OpI32LtS, bc.OpIf, bc.TypeEmpty)
	return c.With(bc.OpCall, m.helper(helperRefuel)).Op(bc.OpEnd)
}

// spendOrRepeat is spend at the top of a loop, to which it goes back after refuelling.
// Were that call to join the loop's body instead, wazero would keep the loop's values
// in memory for it.
func (m *rewriter) spendOrRepeat(c bc.Code) bc.Code {
	c = c.Op(bc.OpI32Sub).With(bc.OpGlobalSet, m.fuelGlobal())
	c = c.With(bc.OpGlobalGet, m.fuelGlobal()).I32(0).Op(bc.OpI32GeS, bc.OpIf, bc.TypeEmpty, bc.OpElse)
	return c.With(bc.OpCall, m.helper(helperRefuel)).With(bc.OpBr, 1).Op(bc.OpEnd)
}
