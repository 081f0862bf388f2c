package functions

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// fakeHost has a clock that moves a microsecond at each reading, and echoes a
// command's name.
type fakeHost struct {
	readings int
	held     int
	ends     []bool
}

func (*fakeHost) Begin(Flags) error              { return nil }
func (h *fakeHost) End(keep bool)                { h.ends = append(h.ends, keep) }
func (*fakeHost) MayCall([]byte, Flags) error    { return nil }
func (*fakeHost) Permits([][]byte) (bool, error) { return true, nil }
func (*fakeHost) Replicate(bool)                 {}
func (h *fakeHost) Held() int                    { return h.held }
func (*fakeHost) Time() time.Time                { return time.Time{} }
func (h *fakeHost) Elapsed() time.Duration       { return time.Duration(h.readings) * time.Microsecond }
func (h *fakeHost) Tick()                        { h.readings++ }
func (*fakeHost) Yield()                         {}

func (*fakeHost) Exec(args [][]byte, reply resp.Writer) error {
	reply.Bulk(args[0])
	return nil
}

type bodyFunc func(*Call) error

func (f bodyFunc) Run(call *Call) error { return f(call) }

// fakeRuntime is its own program: every library has the same functions, and
// every script does nothing.
type fakeRuntime struct {
	start     bodyFunc
	functions []Declaration
	open      int // programs that are compiled and not closed
}

func (*fakeRuntime) Name() string                       { return "fake" }
func (*fakeRuntime) Recognizes([]byte) bool             { return false }
func (*fakeRuntime) CompileScript(Source) (Body, error) { return bodyFunc(nil), nil }
func (*fakeRuntime) Memory() int                        { return 0 }
func (r *fakeRuntime) Close()                           { r.open-- }

func (r *fakeRuntime) Compile(context.Context, Source) (Program, error) {
	r.open++
	return r, nil
}

func (r *fakeRuntime) Start(call *Call) (manifest Manifest, err error) {
	if r.start != nil {
		err = r.start(call)
	}
	return Manifest{Functions: r.functions}, err
}

var quiet = slog.New(slog.DiscardHandler)

func (r *fakeRuntime) loader() *Loader { return NewLoader([]Runtime{r}, quiet) }

const fakeCode = "#!fake name=library\n"

// install returns a runner for a library of functions, and the first of those.
func install(t testing.TB, host Host, declarations ...Declaration) (*Runner, *Function) {
	t.Helper()
	library, err := (&fakeRuntime{functions: declarations}).loader().Load(t.Context(), []byte(fakeCode), Limits{})
	if err != nil {
		t.Fatal(err)
	}
	libraries := new(Libraries)
	if err := libraries.Install(library, false); err != nil {
		t.Fatal(err)
	}
	return NewRunner(host, libraries, quiet), library.Functions[0]
}
