// Package gocode makes the WebAssembly that Go's compiler writes cheaper to run.
//
// That code is shaped by goroutines: every jump goes through a table, so that a
// function can be resumed in its middle, and every frame is in linear memory. An
// optimizing engine sees through both. wazero does not, and each jump would also
// pay the meter. So a body is parsed into segments of statements (parse.go), which
// are simplified (simplify.go), ordered (order.go), and written again with direct
// jumps (jumps.go) and fewer bounds checks (write.go). What is in memory does not
// change, so Go's collector and tracebacks see what they expect.
//
// All this relies on the conventions of Go's code generator (cmd/internal/obj/wasm)
// and runtime, so it is done only to modules from a release that was checked. The
// server's safety never depends on it: the output is metered and validated like any
// other code.
package gocode

import (
	"bytes"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// checkedRelease is the Go release whose conventions the passes follow. A module
// from another runs as it is.
const checkedRelease = "go1.26"

// Recognizes reports whether a module's "producers" section names that release.
func Recognizes(producers []byte) bool {
	_, rest, _ := bytes.Cut(producers, []byte("Go cmd/compile"))
	return bytes.HasPrefix(bc.NewReader(rest).Sized(), []byte(checkedRelease))
}

// The conventions.
const (
	// A function takes the point at which to resume as its parameter, and starts by
	// copying the stack pointer from a global to its first local. Its registers
	// follow. It returns 1 to unwind the native stack; a loop at the bottom of that
	// then resumes the address that is below the stack pointer.
	localResume   = 0
	localSP       = 1
	firstRegister = 2
	globalSP      = 0
	globalG       = 2 // the running goroutine, whose first field is its stack's low end

	wordSize = 8
	// stackGuard is how near to that end a function calls morestack.
	stackGuard = 928
	// A code address is a function's place in the table, and then a resume point.
	pointBits  = 16
	firstEntry = 0x1000
)

// Function is an import, which has no body, or a function with its locals and code.
type Function struct {
	Params, Results int
	Body            []byte
}

// Optimizer rewrites the functions of one module. All of them must go through it.
type Optimizer struct {
	functions []Function
	imports   int
	// guard is a global that holds the limit of the running goroutine's stack, which Go
	// would load from memory. Go also sets that to preempt, but not on one thread.
	guard   int64
	callees map[int64]callee
	arena   arena
}

// New returns an Optimizer of functions, of which the first are imports. The module
// must have a mutable i32 global that it does not use, at index spare, starting at 0.
func New(functions []Function, imports int, spare uint32) *Optimizer {
	return &Optimizer{functions: functions, imports: imports, guard: int64(spare), callees: map[int64]callee{}}
}

// Optimize returns a faster body for a function. It reports false for one that does
// not follow the conventions, as some of Go's assembly does not, and is hardly changed.
func (o *Optimizer) Optimize(index int) (body []byte, ok bool) {
	original := o.functions[index].Body
	o.arena.reset()
	b, ok := o.decode(original, &o.arena)
	if !ok {
		return original, false
	}
	if f := o.parse(b); f != nil && f.order() {
		if body = f.write(); len(body) <= maxGrowth*len(original)+smallCallee {
			return body, true
		}
	}
	code, ok := o.functions[index].byWords(b.code)
	return code.encode(b.locals.Encode()), ok
}

// maxGrowth keeps the compiler's work in proportion to the module.
const maxGrowth = 4
