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
	slots    chan struct{} // bounds the CPU and memory that loads take together
}

// NewLoader returns a Loader for the languages of runtimes.
func NewLoader(runtimes []Runtime, logger *slog.Logger) *Loader {
	const concurrentLoads = 4
	return &Loader{runtimes: runtimes, logger: logger, slots: make(chan struct{}, concurrentLoads)}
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
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
		return nil, asReply(ctx.Err())
	}

	began := time.Now()
	program, err := rt.Compile(ctx, source)
	if err != nil {
		return nil, asReply(err)
	}
	library := &Library{Name: source.Name, Engine: strings.ToUpper(rt.Name()), Code: code, program: program}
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
	host := &loadHost{ctx: ctx, began: time.Now()}
	host.chain = chain{host: host, limits: limits, logger: l.logger}
	target := &Function{Declaration: Declaration{Name: library.Name}, Library: library}
	manifest, err := library.program.Start(&Call{chain: &host.chain, target: target})
	if host.chain.stop != nil {
		return host.chain.stop
	}
	if err != nil {
		return err
	}
	return library.declare(manifest)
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
func (*loadHost) SetPropagation(Propagation)     {}
func (*loadHost) Held() int                      { return 0 }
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
