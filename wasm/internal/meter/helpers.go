package meter

import "slices"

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
		index = m.types.add(encoded...)
		m.addedTypes[string(encoded)] = index
	}
	return index
}

func i32s(params, results int) signature {
	return signature{slices.Repeat([]byte{typeI32}, params), slices.Repeat([]byte{typeI32}, results)}
}

func (m *rewriter) addImportsAndGlobals() {
	for _, f := range hostFunctions {
		entry := append(appendSized(appendSized(nil, HostModule), f.name), kindFunction)
		m.imports.add(appendU32(entry, m.addType(i32s(f.params, f.results)))...)
	}
	const mutable = 1
	m.globals.add(code{typeI32, mutable}.i32(fullTank).op(opEnd)...)
	m.globals.add(code{typeI32, mutable}.i32(0).op(opEnd)...)
}

// reference returns a global that holds a reference to a function. It stands in
// for ref.func, for which wazero allocates on each execution and never frees.
func (m *rewriter) reference(function uint32) uint32 {
	global, ok := m.references[function]
	if !ok {
		global = m.globals.add(code{typeFuncRef, 0}.with(opRefFunc, function).op(opEnd)...)
		m.references[function] = global
	}
	return global
}

func (m *rewriter) addHelpers() {
	add := func(s signature, body code) {
		m.functions.add(appendU32(nil, m.addType(s))...)
		m.code.add(appendSized(nil, slices.Concat([]byte{0}, body, []byte{opEnd}))...)
	}
	pay := func(c code, lengthLocal uint32) code {
		c = c.with(opGlobalGet, m.fuelGlobal()).with(opLocalGet, lengthLocal).i32(bytesPerFuelShift).op(opI32ShrU)
		return m.spend(c)
	}
	// The host declines a range that is out of bounds, so that the instruction
	// itself raises the trap.
	bulk := func(host uint32, instruction ...byte) code {
		if !m.hasMemory() {
			return code{opUnreachable}
		}
		operands := []byte{opLocalGet, 0, opLocalGet, 1, opLocalGet, 2}
		c := code{opLocalGet, 2}.i32(bulkChunk).op(opI32GtU, opIf, typeEmpty)
		c = c.op(operands...).with(opCall, m.host(host)).with(opBrIf, 1).op(opEnd)
		return pay(c.op(operands...).op(instruction...), 2)
	}

	refuel := code{}.i32(fullTank).with(opGlobalSet, m.fuelGlobal())
	add(i32s(0, 0), refuel.with(opGlobalGet, m.stackGlobal()).with(opCall, m.host(hostPoll)))
	add(i32s(1, 1), pay(nil, 0).with(opLocalGet, 0))
	add(i32s(3, 0), bulk(hostCopy, opMisc, miscMemoryCopy, 0, 0))
	add(i32s(3, 0), bulk(hostFill, opMisc, miscMemoryFill, 0))
}

// spend appends code that takes the fuel and a cost from the operand stack,
// keeps their difference, and refuels if it is negative.
func (m *rewriter) spend(c code) code {
	c = c.op(opI32Sub).with(opGlobalSet, m.fuelGlobal())
	c = c.with(opGlobalGet, m.fuelGlobal()).i32(0).op(opI32LtS, opIf, typeEmpty)
	return c.with(opCall, m.helper(helperRefuel)).op(opEnd)
}

// code is a sequence of instructions. Its methods append, as append does.
type code []byte

func (c code) op(bytes ...byte) code           { return append(c, bytes...) }
func (c code) with(op byte, index uint32) code { return appendU32(append(c, op), index) }
func (c code) i32(n int) code                  { return appendSigned(append(c, opI32Const), int64(n)) }
