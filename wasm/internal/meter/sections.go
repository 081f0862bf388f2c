package meter

import "unicode/utf8"

func (m *rewriter) readTypes(r *reader) {
	values := func() []byte {
		n := r.atMost(maxTypeValues, "parameters or results in one function")
		start := r.data
		for range n {
			r.valueType()
		}
		return r.since(start)
	}
	for range r.atMost(maxTypes, "types") {
		if form := r.byte(); form != typeFunction {
			r.failf("type form 0x%02x is not in WebAssembly 2.0", form)
		}
		s := signature{params: values(), results: values()}
		m.signatures = append(m.signatures, s)
		m.types.add(s.encode()...)
	}
}

func (m *rewriter) typeIndex(r *reader) uint32 { return r.index(uint32(len(m.signatures)), "type") }

func (m *rewriter) readImports(r *reader) {
	for range r.atMost(maxFunctions, "imports") {
		start := r.data
		imported := Import{Module: string(r.sized()), Name: string(r.sized())}
		if r.byte() != kindFunction || imported.Module == HostModule {
			r.failf("it imports %.80q from %.80q, which is not a function that the server provides",
				imported.Name, imported.Module)
		}
		m.typeIndex(r)
		m.Imports = append(m.Imports, imported)
		m.imports.add(r.since(start)...)
	}
}

func (m *rewriter) readFunctions(r *reader) {
	for range r.atMost(maxFunctions, "functions") {
		index := m.typeIndex(r)
		m.defined = append(m.defined, index)
		m.functions.add(appendU32(nil, index)...)
	}
}

func (m *rewriter) functionCount() uint32 { return uint32(len(m.Imports) + len(m.defined)) }

// function reads a function's index and returns its new one.
func (m *rewriter) function(r *reader) uint32 {
	return m.renumber(r.index(m.functionCount(), "function"))
}

// renumber makes room for the meter's imports, which come before every function
// that has a body.
func (m *rewriter) renumber(function uint32) uint32 {
	if function < uint32(len(m.Imports)) {
		return function
	}
	return function + uint32(len(hostFunctions))
}

func (m *rewriter) readGlobals(r *reader) {
	m.globalCount = r.atMost(maxGlobals, "globals")
	for range m.globalCount {
		m.globals.add(m.constant([]byte{r.valueType(), r.byte()}, r)...)
	}
}

// constant copies a constant expression to dst.
func (m *rewriter) constant(dst []byte, r *reader) []byte {
	start := r.data
	switch op := r.byte(); {
	case op == opRefFunc:
		dst = appendU32(append(dst, op), m.function(r))
		start = r.data
	case op == opRefNull:
		r.valueType()
	case opI32Const <= op && op <= opF64Const:
		r.number(op)
	case op == opVector && r.byte() == vectorConst:
		r.bytes(16)
	default:
		r.failf("opcode 0x%02x cannot start a constant", op)
	}
	if r.byte() != opEnd {
		r.failf("a constant has more than one instruction")
	}
	return append(dst, r.since(start)...)
}

// number skips the immediate of a numeric constant.
func (r *reader) number(op byte) {
	switch op {
	case opI32Const:
		r.signed(32)
	case opI64Const:
		r.signed(64)
	case opF32Const:
		r.bytes(4)
	case opF64Const:
		r.bytes(8)
	}
}

// boundTables gives every table a maximum, past which table.grow fails.
func (m *rewriter) boundTables(r *reader) []byte {
	const hasMaximum = 1
	var tables vector
	for range r.atMost(maxTables, "tables") {
		element, flags, size, limit := r.valueType(), r.byte(), r.u32(), uint32(maxTableSize)
		if flags == hasMaximum {
			limit = min(limit, r.u32())
		}
		if flags > hasMaximum || size > limit {
			r.failf("a table starts with %d entries, and its limit is %d", size, limit)
		}
		tables.add(appendU32(appendU32([]byte{element, hasMaximum}, size), limit)...)
	}
	return tables.encode()
}

func (m *rewriter) rewriteExports(r *reader) []byte {
	var exports vector
	for range r.atMost(maxFunctions, "exports") {
		name, kind := r.sized(), r.byte()
		var index uint32
		switch kind {
		case kindFunction:
			index = m.function(r)
		case kindGlobal:
			index = r.index(m.globalCount, "global")
		default:
			index = r.u32()
		}
		m.Exports = append(m.Exports, string(name))
		exports.add(appendU32(append(appendSized(nil, name), kind), index)...)
	}
	return exports.encode()
}

func (m *rewriter) rewriteElements(r *reader) []byte {
	const (
		inactive    = 1
		namesTable  = 2
		expressions = 4
	)
	var segments vector
	budget := uint32(maxTables * maxTableSize)
	for range r.atMost(maxFunctions, "element segments") {
		flags := r.u32()
		if flags > inactive|namesTable|expressions {
			r.failf("an element segment has the unknown form %d", flags)
		}
		out := appendU32(nil, flags)
		if flags&(inactive|namesTable) == namesTable {
			out = appendU32(out, r.u32())
		}
		if flags&inactive == 0 {
			out = m.constant(out, r)
		}
		switch {
		case flags&(inactive|namesTable) == 0:
		case flags&expressions != 0:
			out = append(out, r.valueType())
		default:
			out = append(out, r.byte())
		}
		n := r.atMost(budget, "more table elements")
		budget -= n
		out = appendU32(out, n)
		for range n {
			if flags&expressions != 0 {
				out = m.constant(out, r)
			} else {
				out = appendU32(out, m.function(r))
			}
		}
		segments.add(out...)
	}
	return segments.encode()
}

// checkData walks the data segments, which need no change, to check their lengths.
func (m *rewriter) checkData(r *reader) {
	const active, passive, namesMemory = 0, 1, 2
	var scratch []byte
	for range r.atMost(maxFunctions, "data segments") {
		switch form := r.u32(); form {
		case namesMemory:
			r.u32()
			fallthrough
		case active:
			scratch = m.constant(scratch[:0], r)
		case passive:
		default:
			r.failf("a data segment has the unknown form %d", form)
		}
		r.sized()
	}
}

// rewriteNames returns a name section with the functions' names, which traps
// show. The format asks that a damaged one not fail the module.
func (m *rewriter) rewriteNames() []byte {
	const functionNames = 1
	var names vector
	for r := (reader{data: m.names, err: new(error)}); r.more(); {
		id, subsection := r.byte(), r.nested()
		if id != functionNames {
			continue
		}
		for range subsection.count() {
			index, name := m.function(subsection), subsection.sized()
			if *r.err == nil && utf8.Valid(name) {
				names.add(appendSized(appendU32(nil, index), name)...)
			}
		}
		break
	}
	for helper := range uint32(helperCount) {
		names.add(appendSized(appendU32(nil, m.helper(helper)), HostModule)...)
	}
	return appendSized(append(appendSized(nil, "name"), functionNames), names.encode())
}

func (m *rewriter) hasMemory() bool {
	r := reader{data: m.sections[sectionMemory], err: new(error)}
	return r.u32() > 0
}
