package meter

import (
	"unicode/utf8"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

func (m *rewriter) readTypes(r *bc.Reader) {
	values := func() []byte {
		n := r.AtMost(maxTypeValues, "parameters or results in one function")
		start := r.Data
		for range n {
			r.ValueType()
		}
		return r.Since(start)
	}
	for range r.AtMost(maxTypes, "types") {
		if form := r.Byte(); form != bc.TypeFunction {
			r.Failf("type form 0x%02x is not in WebAssembly 2.0", form)
		}
		s := signature{params: values(), results: values()}
		m.signatures = append(m.signatures, s)
		m.types.Add(s.encode()...)
	}
}

func (m *rewriter) typeIndex(r *bc.Reader) uint32 { return r.Index(uint32(len(m.signatures)), "type") }

func (m *rewriter) readImports(r *bc.Reader) {
	for range r.AtMost(maxFunctions, "imports") {
		start := r.Data
		imported := Import{Module: string(r.Sized()), Name: string(r.Sized())}
		if r.Byte() != bc.KindFunction || imported.Module == HostModule {
			r.Failf("it imports %.80q from %.80q, which is not a function that the server provides",
				imported.Name, imported.Module)
		}
		m.typeOf = append(m.typeOf, m.typeIndex(r))
		m.Imports = append(m.Imports, imported)
		m.imports.Add(r.Since(start)...)
	}
}

func (m *rewriter) readFunctions(r *bc.Reader) {
	for range r.AtMost(maxFunctions, "functions") {
		index := m.typeIndex(r)
		m.typeOf = append(m.typeOf, index)
		m.functions.Add(bc.AppendU32(nil, index)...)
	}
}

func (m *rewriter) functionCount() uint32 { return uint32(len(m.typeOf)) }

// function reads a function's index and returns its new one.
func (m *rewriter) function(r *bc.Reader) uint32 {
	return m.renumber(r.Index(m.functionCount(), "function"))
}

// renumber makes room for the meter's imports, which come before every function
// that has a body.
func (m *rewriter) renumber(function uint32) uint32 {
	if function < uint32(len(m.Imports)) {
		return function
	}
	return function + uint32(len(hostFunctions))
}

func (m *rewriter) readGlobals(r *bc.Reader) {
	m.globalCount = r.AtMost(maxGlobals, "globals")
	for range m.globalCount {
		m.globals.Add(m.constant([]byte{r.ValueType(), r.Byte()}, r)...)
	}
}

// constant copies a constant expression to dst.
func (m *rewriter) constant(dst []byte, r *bc.Reader) []byte {
	start := r.Data
	switch op := r.Byte(); {
	case op == bc.OpRefFunc:
		dst = bc.AppendU32(append(dst, op), m.function(r))
		start = r.Data
	case op == bc.OpRefNull || bc.OpI32Const <= op && op <= bc.OpF64Const:
		r.Immediates(op)
	case op == bc.OpVector && r.Byte() == bc.VectorConst:
		r.Bytes(16)
	default:
		r.Failf("opcode 0x%02x cannot start a constant", op)
	}
	if r.Byte() != bc.OpEnd {
		r.Failf("a constant has more than one instruction")
	}
	return append(dst, r.Since(start)...)
}

// boundTables gives every table a maximum, past which table.grow fails.
func (m *rewriter) boundTables(r *bc.Reader) []byte {
	const hasMaximum = 1
	var tables bc.Vector
	for range r.AtMost(maxTables, "tables") {
		element, flags, size, limit := r.ValueType(), r.Byte(), r.U32(), uint32(maxTableSize)
		if flags == hasMaximum {
			limit = min(limit, r.U32())
		}
		if flags > hasMaximum || size > limit {
			r.Failf("a table starts with %d entries, and its limit is %d", size, limit)
		}
		tables.Add(bc.AppendU32(bc.AppendU32([]byte{element, hasMaximum}, size), limit)...)
	}
	return tables.Encode()
}

func (m *rewriter) rewriteExports(r *bc.Reader) []byte {
	var exports bc.Vector
	for range r.AtMost(maxFunctions, "exports") {
		name, kind := r.Sized(), r.Byte()
		var index uint32
		switch kind {
		case bc.KindFunction:
			index = m.function(r)
		case bc.KindGlobal:
			index = r.Index(m.globalCount, "global")
		default:
			index = r.U32()
		}
		m.Exports = append(m.Exports, string(name))
		exports.Add(bc.AppendU32(append(bc.AppendSized(nil, name), kind), index)...)
	}
	return exports.Encode()
}

func (m *rewriter) rewriteElements(r *bc.Reader) []byte {
	const (
		inactive    = 1
		namesTable  = 2
		expressions = 4
	)
	var segments bc.Vector
	budget := uint32(maxTables * maxTableSize)
	for range r.AtMost(maxFunctions, "element segments") {
		flags := r.U32()
		if flags > inactive|namesTable|expressions {
			r.Failf("an element segment has the unknown form %d", flags)
		}
		out := bc.AppendU32(nil, flags)
		if flags&(inactive|namesTable) == namesTable {
			out = bc.AppendU32(out, r.U32())
		}
		if flags&inactive == 0 {
			out = m.constant(out, r)
		}
		switch {
		case flags&(inactive|namesTable) == 0:
		case flags&expressions != 0:
			out = append(out, r.ValueType())
		default:
			out = append(out, r.Byte())
		}
		n := r.AtMost(budget, "more table elements")
		budget -= n
		out = bc.AppendU32(out, n)
		for range n {
			if flags&expressions != 0 {
				out = m.constant(out, r)
			} else {
				out = bc.AppendU32(out, m.function(r))
			}
		}
		segments.Add(out...)
	}
	return segments.Encode()
}

// checkData walks the data segments, which need no change, to check their lengths.
func (m *rewriter) checkData(r *bc.Reader) {
	const active, passive, namesMemory = 0, 1, 2
	var scratch []byte
	for range r.AtMost(maxFunctions, "data segments") {
		switch form := r.U32(); form {
		case namesMemory:
			r.U32()
			fallthrough
		case active:
			scratch = m.constant(scratch[:0], r)
		case passive:
		default:
			r.Failf("a data segment has the unknown form %d", form)
		}
		r.Sized()
	}
}

// rewriteNames returns a name section with the functions' names, which traps
// show. The format asks that a damaged one not fail the module.
func (m *rewriter) rewriteNames() []byte {
	const functionNames = 1
	var names bc.Vector
	for r := bc.NewReader(m.names); r.More(); {
		id, subsection := r.Byte(), r.Nested()
		if id != functionNames {
			continue
		}
		for range subsection.Count() {
			index, name := m.function(subsection), subsection.Sized()
			if r.Err() == nil && utf8.Valid(name) {
				names.Add(bc.AppendSized(bc.AppendU32(nil, index), name)...)
			}
		}
		break
	}
	for helper := range uint32(helperCount) {
		names.Add(bc.AppendSized(bc.AppendU32(nil, m.helper(helper)), HostModule)...)
	}
	return bc.AppendSized(append(bc.AppendSized(nil, "name"), functionNames), names.Encode())
}

func (m *rewriter) hasMemory() bool {
	return bc.NewReader(m.sections[bc.SectionMemory]).U32() > 0
}
