// Package functions is all that scripts and functions share, whatever their
// language: libraries, the script cache, flags, limits, kill, statistics, traces
// and dry runs.
//
// It stands between two interfaces. A Runtime runs one language; the Host is the
// engine. A runtime sees the server only through the *Call that it is given.
package functions

import "context"

// Runtime runs libraries in one language.
type Runtime interface {
	// Name is the engine's name in a shebang, in lower case.
	Name() string
	// Recognizes reports whether code that has no shebang is this runtime's.
	Recognizes(code []byte) bool
	// Compile runs none of the library's code. It is called off the engine,
	// possibly from several goroutines at once.
	Compile(ctx context.Context, source Source) (Program, error)
}

// ScriptRuntime is a Runtime that also serves EVAL.
type ScriptRuntime interface {
	Runtime
	// CompileScript is called on the engine. The source's name is the
	// script's SHA-1.
	CompileScript(source Source) (Body, error)
}

// CachingRuntime is a Runtime that can keep its compiled code on disk.
type CachingRuntime interface {
	Runtime
	// UseCache names a folder for it, which need not exist. It precedes any Compile.
	UseCache(dir string)
}

// Source is the code of a library or script.
type Source struct {
	// Name is the library's name in the shebang, or empty without one.
	Name string
	// Code follows the shebang line, if there is one. It is never modified.
	Code []byte
	// Line is the number of Code's first line.
	Line int
}

// Program is a compiled library.
type Program interface {
	// Start runs the library's top-level code. It is called once, off the
	// engine, with a call that has limits but no keyspace.
	Start(call *Call) (Manifest, error)
	// Memory returns the bytes that the library holds between calls.
	Memory() int
	// Close frees the program. None of its functions is running.
	Close()
}

// Restarter is a Program that can discard its state, and start again off the engine.
type Restarter interface {
	// Grown returns the part of Memory that a restart would free.
	Grown() int
	// Restart begins one. None of the program's functions is running.
	Restart()
	// Restarting returns a channel that is closed once a call would not have to wait
	// for a restart, or nil if that is so now.
	Restarting() <-chan struct{}
	// Restarts returns how many there have been.
	Restarts() int64
}

// neverRestarts is the Restarter of any other Program.
type neverRestarts struct{}

func (neverRestarts) Grown() int                  { return 0 }
func (neverRestarts) Restart()                    {}
func (neverRestarts) Restarting() <-chan struct{} { return nil }
func (neverRestarts) Restarts() int64             { return 0 }

// Manifest is what a library says of itself. This package checks the names.
type Manifest struct {
	// Library names the library, unless a shebang does.
	Library   string
	Functions []Declaration
	// Language is what it was written in, in lower case, if that is not the runtime's name.
	Language string
	// Portable says that Redis and Valkey have the language, and all of it that the
	// top-level code used.
	Portable bool
}

// Declaration is one function in a Manifest.
type Declaration struct {
	Name        string
	Description string
	Flags       Flags
	Body        Body
}

// Body is the code of a script or function.
type Body interface {
	// Run is called on the engine. It either writes one value to call.Reply and
	// returns nil, or returns the error that the code raised or returned, as a
	// resp.Error; what it wrote is then discarded.
	//
	// Once the call is stopped, Run must return soon, and its result is ignored.
	// Through Call.FCall it can be entered again before it returns.
	Run(call *Call) error
}
