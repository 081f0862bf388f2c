package functions

import (
	"cmp"
	"context"
	"crypto/sha256"
	"log/slog"
	"runtime"
	"strings"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

const (
	errLoading      resp.Error = "ERR Commands cannot run while a library loads: call them from a function"
	errLibraryName  resp.Error = "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"
	errFunctionName resp.Error = "ERR Function names can only contain letters, numbers, or underscores(_) and must be at least one character long"
	errNoMetadata   resp.Error = "ERR Missing library metadata"
)

// ReloadLimits are for a library that has met its limits once. A busy start-up, or
// a limit that has since been lowered, must not lose it.
var ReloadLimits = Limits{Time: time.Minute}

// Loader turns code into libraries. It touches no state of the engine's, so it
// runs off the engine, and is safe for concurrent use.
type Loader struct {
	runtimes []Runtime
	logger   *slog.Logger
	turns    *turns
}

// NewLoader returns a Loader for the languages of runtimes, with a concurrency of 1.
func NewLoader(runtimes []Runtime, logger *slog.Logger) *Loader {
	l := &Loader{runtimes: runtimes, logger: logger, turns: new(turns)}
	l.SetConcurrency(1)
	return l
}

// Runtimes returns the languages that can be loaded.
func (l *Loader) Runtimes() []Runtime { return l.runtimes }

// Load compiles a library and runs its top-level code under limits. The library
// keeps code. The caller installs it in a Libraries, or closes it.
func (l *Loader) Load(ctx context.Context, code []byte, limits Limits) (*Library, error) {
	rt, source, err := l.identify(code)
	if err != nil {
		return nil, err
	}
	if limits.Size > 0 && len(code) > limits.Size {
		return nil, resp.Errorf("ERR The library has %d bytes, and function-size-limit is %d. "+
			"Build a module in release mode, without debug information", len(code), limits.Size)
	}
	done, err := l.turns.take(ctx, rt, len(code), limits)
	if err != nil {
		return nil, err
	}
	defer done()

	began := time.Now()
	program, err := rt.Compile(ctx, source)
	if err != nil {
		return nil, asReply(err)
	}
	library := &Library{Name: source.Name, Engine: strings.ToUpper(rt.Name()), Code: code, program: program, restarter: neverRestarts{}}
	if restarter, ok := program.(Restarter); ok {
		library.restarter = restarter
	}
	if err := l.start(ctx, library, limits); err != nil {
		program.Close()
		return nil, asReply(err)
	}
	library.Language, library.Checksum = cmp.Or(library.Language, rt.Name()), sha256.Sum256(code)
	library.LoadTime, library.LoadedAt = time.Since(began), time.Now()
	return library, nil
}

// identify finds the runtime that code is written for.
func (l *Loader) identify(code []byte) (Runtime, Source, error) {
	header, source, ok := splitShebang(code)
	if !ok {
		return nil, source, resp.Error("ERR Invalid library metadata")
	}
	if header == nil {
		for _, rt := range l.runtimes {
			if rt.Recognizes(code) {
				return rt, source, nil
			}
		}
		return nil, source, missingMetadata(code)
	}
	var err error
	if source.Name, err = header.libraryName(); err != nil {
		return nil, source, err
	}
	for _, rt := range l.runtimes {
		if strings.EqualFold(rt.Name(), header.engine) {
			return rt, source, nil
		}
	}
	return nil, source, resp.Errorf("ERR Engine '%s' not found", header.engine)
}

// missingMetadata keeps Redis's exact words for text, and says more of a binary
// file, which only Tenon's users would send.
func missingMetadata(code []byte) error {
	if !strings.Contains(string(code[:min(len(code), 512)]), "\x00") {
		return errNoMetadata
	}
	return errNoMetadata + ": this is neither a WebAssembly module nor UTF-8 text that starts with '#!lua name=<library>'." +
		" Save Lua as UTF-8, and let 'tenon deploy' build a Go or Rust project"
}

func (l *Loader) start(ctx context.Context, library *Library, limits Limits) error {
	call := newLoad(ctx, &Function{Declaration: Declaration{Name: library.Name}, Library: library}, limits, l.logger)
	manifest, err := library.program.Start(call)
	if stop := call.Stopped(); stop != nil {
		return stop
	}
	if err != nil {
		return err
	}
	return library.declare(manifest)
}

func newLoad(ctx context.Context, target *Function, limits Limits, logger *slog.Logger) *Call {
	host := &loadHost{ctx: ctx, began: time.Now()}
	host.chain = chain{host: host, limits: limits, logger: logger}
	return &Call{chain: &host.chain, target: target}
}

// Reloader is for the call that Program.Start is given. It returns a source of further
// calls like it, for restarts, which may be used later and off the engine.
func (c *Call) Reloader() func(context.Context) *Call {
	target, limits, logger := c.target, c.chain.limits, c.chain.logger
	return func(ctx context.Context) *Call { return newLoad(ctx, target, limits, logger) }
}

// loadHost is the Host of a library's top-level code: a clock and no keyspace.
type loadHost struct {
	ctx     context.Context
	chain   chain
	began   time.Time
	elapsed time.Duration
}

func (*loadHost) Begin(Flags) error              { return errLoading }
func (*loadHost) End(bool)                       {}
func (*loadHost) Permits([][]byte) (bool, error) { return false, errLoading }
func (*loadHost) MayCall([]byte, Flags) error    { return errLoading }
func (*loadHost) Replicate(bool)                 {}
func (*loadHost) Held() int                      { return 0 }
func (h *loadHost) Time() time.Time              { return h.began }
func (h *loadHost) Elapsed() time.Duration       { return h.elapsed }
func (h *loadHost) Tick()                        { h.elapsed = time.Since(h.began) }
func (h *loadHost) Exec([][]byte, resp.Writer) error {
	h.Tick()
	return errLoading
}

func (h *loadHost) Yield() {
	if err := h.ctx.Err(); err != nil {
		_ = h.chain.stopWith(err)
	}
	runtime.Gosched() // with one processor, the engine would wait for a preemption
}
