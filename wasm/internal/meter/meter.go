// Package meter rewrites a WebAssembly module so that it can always be stopped.
//
// Compiled guest code cannot be preempted: left alone, a loop would hold its
// thread, and with it Go's garbage collector, for ever. The rewritten module
// counts down a global, its fuel, at each loop header and function entry, and
// calls the host when the fuel runs out. It also keeps an estimate of its native
// stack, leaves long copies to the host, and has bounded tables. It computes
// what the original computes, with short copies and conditional branches in forms
// that wazero compiles better.
//
// Code from Go's compiler first goes through package gocode.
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

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
	"github.com/tenon-server/tenon/wasm/internal/gocode"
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
	// Producers is the section in which its compiler names itself, if it has one.
	Producers []byte
}

// Import names an imported function.
type Import struct{ Module, Name string }

// signature is a function type.
type signature struct{ params, results []byte }

func (s signature) encode() []byte {
	return bc.AppendSized(bc.AppendSized([]byte{bc.TypeFunction}, s.params), s.results)
}

// rewriter holds a module while it is rewritten.
type rewriter struct {
	Module
	in       *bc.Reader            // holds the first error
	sections [bc.SectionTag][]byte // by id; nil if absent
	names    []byte
	fromGo   bool // its code is known to package gocode

	// What the original declares.
	signatures  []signature
	typeOf      []uint32 // each function
	globalCount uint32

	// The sections that get new entries, at their ends.
	types, imports, functions, globals, code bc.Vector

	addedTypes   map[string]uint32 // by encoding
	references   map[uint32]uint32 // the global that holds each function's reference
	localsBudget int64
}

// Instrument returns the metered form of binary, which needs the imports that
// Provide defines. An error says what is wrong with "it", the module.
func Instrument(binary []byte) (*Module, error) {
	m := &rewriter{
		in:           bc.NewReader(binary),
		addedTypes:   map[string]uint32{},
		references:   map[uint32]uint32{},
		localsBudget: maxLocals + int64(len(binary)),
	}
	if err := m.split(binary); err != nil {
		return nil, err
	}
	m.read(bc.SectionType, m.readTypes)
	m.read(bc.SectionImport, m.readImports)
	m.read(bc.SectionFunction, m.readFunctions)
	m.read(bc.SectionGlobal, m.readGlobals)
	m.addImportsAndGlobals()
	m.rewrite(bc.SectionTable, m.boundTables)
	m.rewrite(bc.SectionExport, m.rewriteExports)
	m.rewrite(bc.SectionStart, func(r *bc.Reader) []byte { return bc.AppendU32(nil, m.function(r)) })
	m.rewrite(bc.SectionElement, m.rewriteElements)
	m.read(bc.SectionData, m.checkData)
	m.read(bc.SectionCode, m.rewriteCode)
	if m.in.Err() == nil && m.code.Count != m.functions.Count {
		m.in.Failf("it declares %d functions and defines %d", m.functions.Count, m.code.Count)
	}
	if m.in.Err() != nil {
		return nil, m.in.Err()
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
		return bc.ErrTruncated
	case bytes.HasPrefix(binary[len(Magic)+2:], []byte{1, 0}):
		return errors.New("it is a component, not a core module")
	case !bytes.HasPrefix(binary, []byte(header)):
		return errors.New("its binary format is not version 1")
	}
	r := m.in.Part(binary[len(header):])
	for due := bc.SectionOrder; r.More(); {
		id, section := r.Byte(), r.Nested()
		position := slices.Index(due, id)
		switch {
		case errors.Is(m.in.Err(), bc.ErrTruncated):
		case id == bc.SectionCustom:
			switch string(section.Sized()) {
			case "name":
				m.names = section.Data
			case "producers":
				m.Producers, m.fromGo = section.Data, gocode.Recognizes(section.Data)
			}
		case id == bc.SectionTag:
			r.Failf("it uses exception handling, which is not in WebAssembly 2.0")
		case position < 0:
			r.Failf("section %d is unknown, repeated or out of order", id)
		default:
			m.sections[id], due = section.Data, due[position+1:]
		}
	}
	return m.in.Err()
}

// read passes a section, if the module has it, to parse.
func (m *rewriter) read(id byte, parse func(*bc.Reader)) {
	if m.sections[id] != nil && m.in.Err() == nil {
		r := m.in.Part(m.sections[id])
		parse(r)
		r.Finish(fmt.Sprintf("section %d", id))
	}
}

// rewrite replaces a section, if the module has it, by what change returns.
func (m *rewriter) rewrite(id byte, change func(*bc.Reader) []byte) {
	m.read(id, func(r *bc.Reader) { m.sections[id] = change(r) })
}

func (m *rewriter) join(sizeHint int) []byte {
	m.sections[bc.SectionType] = m.types.Encode()
	m.sections[bc.SectionImport] = m.imports.Encode()
	m.sections[bc.SectionFunction] = m.functions.Encode()
	m.sections[bc.SectionGlobal] = m.globals.Encode()
	m.sections[bc.SectionCode] = m.code.Encode()

	out := append(make([]byte, 0, sizeHint+sizeHint/4), header...)
	for _, id := range bc.SectionOrder {
		if m.sections[id] != nil {
			out = bc.AppendSized(append(out, id), m.sections[id])
		}
	}
	return bc.AppendSized(append(out, bc.SectionCustom), m.rewriteNames())
}
