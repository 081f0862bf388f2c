package wasm

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/internal/abi"
)

// instance is a running module: the abi.Guest of this runtime. It is also the
// context of its own code, which is how a host function finds it.
type instance struct {
	context.Context
	module api.Module
	entry  api.Function
	stack  [2]uint64
	memory linearMemory

	call     *functions.Call // in progress
	exchange abi.Exchange
	pending  []byte // the message that the guest can read
	failure  error  // the panic that it reported
	stdout   output
	stderr   output

	ready bool // it has described itself, so its code is a function's
	spent bool
}

type instanceKey struct{}

func instanceOf(ctx context.Context) *instance {
	if in, ok := ctx.(*instance); ok {
		return in
	}
	return ctx.Value(instanceKey{}).(*instance) // wrapped, while the module's start function runs
}

func (in *instance) Value(key any) any {
	if _, ok := key.(instanceKey); ok {
		return in
	}
	return nil
}

// instantiate starts an instance and has it describe itself.
func (p *program) instantiate(call *functions.Call) (abi.Guest, functions.Manifest, error) {
	in := &instance{Context: context.Background(), call: call}
	in.memory.owner, in.stdout.owner, in.stderr.owner = in, in, in
	manifest, err := in.start(p)
	in.finish()
	if err != nil {
		in.Close()
		return nil, manifest, err
	}
	in.ready = true
	return in, manifest, nil
}

func (in *instance) start(p *program) (manifest functions.Manifest, err error) {
	declared := p.module.compiled.ExportedMemories()[exportMemory]
	if err := in.memory.reserve(declared); err != nil {
		return manifest, err
	}
	ctx := experimental.WithMemoryAllocator(in, &in.memory)
	if in.module, err = p.module.engine.InstantiateModule(ctx, p.module.compiled, in.system()); err != nil {
		return manifest, in.unwound(err)
	}
	if initialize := in.module.ExportedFunction(exportInitialize); initialize != nil {
		if err := initialize.CallWithStack(in, nil); err != nil {
			return manifest, in.unwound(err)
		}
	}
	message, err := in.invoke(in.module.ExportedFunction(exportDescribe))
	if err != nil {
		return manifest, err
	}
	in.entry = in.module.ExportedFunction(exportCall)
	return abi.ParseManifest(message)
}

// Run implements abi.Guest.
func (in *instance) Run(call *functions.Call, position int) (err error) {
	in.call = call
	defer in.finish()
	if in.pending, err = in.exchange.Input(call); err != nil {
		return err
	}
	in.stack = [...]uint64{uint64(position), uint64(len(in.pending))}
	result, err := in.invoke(in.entry)
	if err != nil {
		return err
	}
	return in.exchange.Result(call, result)
}

// invoke calls an export that returns a message. An error means that the call
// is stopped.
func (in *instance) invoke(export api.Function) ([]byte, error) {
	if err := export.CallWithStack(in, in.stack[:]); err != nil {
		return nil, in.unwound(err)
	}
	if in.failure != nil {
		return nil, in.call.Stop(in.failure)
	}
	message, ok := abi.Slice(in.memory.bytes, in.stack[0]>>32, in.stack[0])
	if !ok {
		return nil, abi.Violation(in.call, abi.ErrOutsideMemory)
	}
	return message, nil
}

// unwound stops the call after the guest's code ended abruptly. Its data may be
// half updated, so it is not used again.
func (in *instance) unwound(cause error) error {
	in.spent = true
	if err := cmp.Or(in.call.Stopped(), in.failure); err != nil {
		return in.call.Stop(err)
	}
	subject := "The module failed to start: it"
	if in.ready {
		subject = fmt.Sprintf("Function '%s'", in.call.Name())
	}
	in.stderr.flush()
	return in.call.Stop(resp.Errorf("ERR %s %s", subject, describeTrap(cause, in.stderr.lastWords)))
}

func (in *instance) finish() {
	in.stdout.reset()
	in.stderr.reset()
	in.exchange.Release()
	in.call, in.pending, in.failure = nil, nil, nil
}

// errAbort is of the one type of panic for which wazero formats no trace.
var errAbort = sys.NewExitError(1)

// abortIf unwinds the guest from inside a host function, once its call is
// stopped. Guest code cannot catch that.
func abortIf(stop error) {
	if stop != nil {
		panic(errAbort)
	}
}

func (in *instance) poll() { abortIf(in.call.Poll()) }

// Spent implements abi.Guest.
func (in *instance) Spent() bool { return in.spent }

// Memory implements abi.Guest.
func (in *instance) Memory() int { return len(in.memory.bytes) }

// Close implements abi.Guest.
func (in *instance) Close() {
	if in.module != nil {
		_ = in.module.Close(context.Background()) // it has no files that could fail to close
	}
	in.memory.release()
}
