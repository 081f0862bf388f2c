// Package meter rewrites a WebAssembly module so that it can always be stopped.
//
// Compiled guest code cannot be preempted: left alone, a loop would hold its
// thread, and with it Go's garbage collector, for ever. The rewritten module
// counts down a global, its fuel, at each loop header and function entry, and
// calls the host when the fuel runs out. It also keeps an estimate of its native
// stack, leaves long copies to the host, and has bounded tables. It computes
// what the original computes.
//
// The meter checks all that its own safety needs: it refuses every opcode that
// it does not know, and every index that would reach what it adds. Type checking
// is left to the compiler.
package meter

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// Magic starts every WebAssembly module.
const Magic = "\x00asm"

const header = Magic + "\x01\x00\x00\x00"

// Limits on what a module declares. Each bounds memory or time that the
// compiler would spend out of proportion to the module's size.
const (
	maxTypes        = 10_000
	maxTypeValues   = 1000
	maxFunctions    = 1_000_000
	maxFunctionSize = 8 << 20
	maxLocals       = 50_000
	maxGlobals      = 1000
	maxTables       = 8
	maxTableSize    = 1 << 19
)

// Module is a metered module.
type Module struct {
	Binary []byte
	// Imports and Exports are the original's. Every import is a function.
	Imports []Import
	Exports []string
}

// Import names an imported function.
type Import struct{ Module, Name string }

// signature is a function type.
type signature struct{ params, results []byte }

func (s signature) encode() []byte {
	return appendSized(appendSized([]byte{typeFunction}, s.params), s.results)
}

// rewriter holds a module while it is rewritten.
type rewriter struct {
	Module
	err      error
	sections [sectionTag][]byte // by id; nil if absent
	names    []byte

	// What the original declares.
	signatures  []signature
	defined     []uint32 // the type of each function that has a body
	globalCount uint32

	// The sections that get new entries, at their ends.
	types, imports, functions, globals, code vector

	addedTypes   map[string]uint32 // by encoding
	references   map[uint32]uint32 // the global that holds each function's reference
	localsBudget int64
}

// Instrument returns the metered form of binary, which needs the imports that
// Provide defines. An error says what is wrong with "it", the module.
func Instrument(binary []byte) (*Module, error) {
	m := &rewriter{
		addedTypes:   map[string]uint32{},
		references:   map[uint32]uint32{},
		localsBudget: maxLocals + int64(len(binary)),
	}
	if err := m.split(binary); err != nil {
		return nil, err
	}
	m.read(sectionType, m.readTypes)
	m.read(sectionImport, m.readImports)
	m.read(sectionFunction, m.readFunctions)
	m.read(sectionGlobal, m.readGlobals)
	m.addImportsAndGlobals()
	m.rewrite(sectionTable, m.boundTables)
	m.rewrite(sectionExport, m.rewriteExports)
	m.rewrite(sectionStart, func(r *reader) []byte { return appendU32(nil, m.function(r)) })
	m.rewrite(sectionElement, m.rewriteElements)
	m.read(sectionData, m.checkData)
	m.read(sectionCode, m.rewriteCode)
	if m.err == nil && m.code.count != m.functions.count {
		m.err = fmt.Errorf("it declares %d functions and defines %d", m.functions.count, m.code.count)
	}
	if m.err != nil {
		return nil, m.err
	}
	m.addHelpers()
	module := m.Module
	module.Binary = m.join(len(binary))
	return &module, nil
}

// split finds the sections. Custom ones are dropped, but for the names.
func (m *rewriter) split(binary []byte) error {
	switch {
	case !bytes.HasPrefix(binary, []byte(Magic)):
		return errors.New(`it does not start with "\0asm"`)
	case len(binary) < len(header):
		return ErrTruncated
	case bytes.HasPrefix(binary[len(Magic)+2:], []byte{1, 0}):
		return errors.New("it is a component, not a core module")
	case !bytes.HasPrefix(binary, []byte(header)):
		return errors.New("its binary format is not version 1")
	}
	r := reader{data: binary[len(header):], err: &m.err}
	for due := sectionOrder; r.more(); {
		id, section := r.byte(), r.nested()
		position := slices.Index(due, id)
		switch {
		case errors.Is(m.err, ErrTruncated):
		case id == sectionCustom:
			if string(section.sized()) == "name" {
				m.names = section.data
			}
		case id == sectionTag:
			r.failf("it uses exception handling, which is not in WebAssembly 2.0")
		case position < 0:
			r.failf("section %d is unknown, repeated or out of order", id)
		default:
			m.sections[id], due = section.data, due[position+1:]
		}
	}
	return m.err
}

// read passes a section, if the module has it, to parse.
func (m *rewriter) read(id byte, parse func(*reader)) {
	if m.sections[id] != nil && m.err == nil {
		r := &reader{data: m.sections[id], err: &m.err}
		parse(r)
		r.finish(fmt.Sprintf("section %d", id))
	}
}

// rewrite replaces a section, if the module has it, by what change returns.
func (m *rewriter) rewrite(id byte, change func(*reader) []byte) {
	m.read(id, func(r *reader) { m.sections[id] = change(r) })
}

func (m *rewriter) join(sizeHint int) []byte {
	m.sections[sectionType] = m.types.encode()
	m.sections[sectionImport] = m.imports.encode()
	m.sections[sectionFunction] = m.functions.encode()
	m.sections[sectionGlobal] = m.globals.encode()
	m.sections[sectionCode] = m.code.encode()

	out := append(make([]byte, 0, sizeHint+sizeHint/4), header...)
	for _, id := range sectionOrder {
		if m.sections[id] != nil {
			out = appendSized(append(out, id), m.sections[id])
		}
	}
	return appendSized(append(out, sectionCustom), m.rewriteNames())
}
