package meter

import (
	"context"
	"errors"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// HostModule is where a metered module imports the meter's own functions from.
// In a stack trace it also names the functions that the meter adds.
const HostModule = "tenon:meter"

// maxStack bounds the estimate of a guest's native stack, in bytes.
const maxStack = 16 << 20

// ErrStackOverflow ends a guest whose calls nest too deep.
var ErrStackOverflow = errors.New("stack overflow")

const (
	hostPoll = iota
	hostCopy
	hostFill
)

// Poll is called as a guest works, with the context of its call. It stops the
// guest by panicking.
type Poll func(context.Context)

var hostFunctions = [...]struct {
	name            string
	params, results int
	run             func(Poll, context.Context, api.Module, []uint64)
}{
	hostPoll: {"poll", 1, 0, Poll.refuel},
	hostCopy: {"copy", 3, 1, Poll.copy},
	hostFill: {"fill", 3, 1, Poll.fill},
}

// Provide defines in runtime what metered modules import.
func Provide(ctx context.Context, runtime wazero.Runtime, poll Poll) error {
	builder := runtime.NewHostModuleBuilder(HostModule)
	for _, f := range hostFunctions {
		run := func(ctx context.Context, guest api.Module, stack []uint64) { f.run(poll, ctx, guest, stack) }
		s := i32s(f.params, f.results)
		builder.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(run), s.params, s.results).Export(f.name)
	}
	_, err := builder.Instantiate(ctx)
	return err
}

// refuel is also where the stack is checked. That is often enough, because a
// function's entry costs fuel in proportion to its frame.
func (poll Poll) refuel(ctx context.Context, _ api.Module, stack []uint64) {
	if uint32(stack[0]) > maxStack {
		panic(ErrStackOverflow)
	}
	poll(ctx)
}

func (poll Poll) copy(ctx context.Context, guest api.Module, stack []uint64) {
	to, from, length := uint32(stack[0]), uint32(stack[1]), uint32(stack[2])
	dst, dstOK := guest.Memory().Read(to, length)
	src, srcOK := guest.Memory().Read(from, length)
	if stack[0] = 0; !dstOK || !srcOK {
		return
	}
	for done := 0; done < len(dst); done += bulkChunk {
		start, end := done, min(done+bulkChunk, len(dst))
		if to > from { // the ranges may overlap, so start at the far end
			start, end = len(dst)-end, len(dst)-start
		}
		copy(dst[start:end], src[start:end])
		poll(ctx)
	}
	stack[0] = 1
}

func (poll Poll) fill(ctx context.Context, guest api.Module, stack []uint64) {
	dst, ok := guest.Memory().Read(uint32(stack[0]), uint32(stack[2]))
	if stack[0] = 0; !ok {
		return
	}
	dst[0] = byte(stack[1])
	for done := 1; done < len(dst); {
		done += copy(dst[done:], dst[:min(done, bulkChunk)])
		if done > bulkChunk {
			poll(ctx)
		}
	}
	stack[0] = 1
}
