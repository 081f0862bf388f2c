package wasm

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/tenon-server/tenon/wasm/internal/abi"
)

// The ABI's version is in the name of the module that a guest imports from.
const (
	abiPrefix  = "tenon_v"
	abiVersion = "1"
	abiModule  = abiPrefix + abiVersion
)

// provideABI defines the functions that a guest can import. Each parameter is
// an i32.
func provideABI(ctx context.Context, engine wazero.Runtime) error {
	builder := engine.NewHostModuleBuilder(abiModule)
	define := func(name string, run func(*instance, []uint64), params int, results ...api.ValueType) {
		function := api.GoFunc(func(ctx context.Context, stack []uint64) { run(instanceOf(ctx), stack) })
		types := slices.Repeat([]api.ValueType{api.ValueTypeI32}, params)
		builder.NewFunctionBuilder().WithGoFunction(function, types, results).Export(name)
	}
	define("read", (*instance).read, 1)
	define("command", (*instance).command, 4, api.ValueTypeI32)
	define("log", (*instance).log, 3)
	define("panic", (*instance).panicked, 2)
	define("retire", (*instance).retire, 0)
	define("now", (*instance).now, 0, api.ValueTypeI64)
	define("time", (*instance).time, 0, api.ValueTypeI64)
	define("random", (*instance).random, 2)
	_, err := builder.Instantiate(ctx)
	return err
}

// view returns a range of the guest's memory, or stops the guest.
func (in *instance) view(address, length uint64) []byte {
	bytes, ok := abi.Slice(in.memory.bytes, address, length)
	if !ok {
		abortIf(abi.Violation(in.call, abi.ErrOutsideMemory))
	}
	return bytes
}

// read(address) copies the pending message to the guest, once.
func (in *instance) read(stack []uint64) {
	in.deliver(in.view(stack[0], uint64(len(in.pending))))
}

func (in *instance) deliver(to []byte) {
	const bytesPerPoll = 1 << 20
	message := in.pending
	in.pending = nil
	for len(message) > bytesPerPoll {
		copy(to, message[:bytesPerPoll])
		to, message = to[bytesPerPoll:], message[bytesPerPoll:]
		in.poll()
	}
	copy(to, message)
}

// command(request, length, reply, capacity) returns the reply's length. A reply
// that does not fit is left pending.
func (in *instance) command(stack []uint64) {
	room := in.view(stack[2], stack[3])
	reply, err := in.exchange.Command(in.call, in.view(stack[0], stack[1]), in.memory.bytes)
	abortIf(err)
	stack[0], in.pending = uint64(len(reply)), reply
	if len(reply) <= len(room) {
		in.deliver(room)
	}
}

// log(level, text, length)
func (in *instance) log(stack []uint64) {
	abi.Log(in.call, int32(stack[0]), in.view(stack[1], stack[2]))
	in.poll()
}

// panic(message, length) fails the call once the guest's code ends, so that a
// guest that can recover and return keeps its instance.
func (in *instance) panicked(stack []uint64) {
	if in.failure == nil {
		in.failure = abi.Panic(in.call, in.view(stack[0], stack[1]))
	}
}

// retire() asks that the instance serve no further call.
func (in *instance) retire([]uint64) { in.spent = true }

// now() returns nanoseconds since 1970.
func (in *instance) now(stack []uint64) { stack[0] = uint64(time.Now().UnixNano()) }

// time() is now() as it was when the top-level command began.
func (in *instance) time(stack []uint64) { stack[0] = uint64(in.call.Time().UnixNano()) }

// random(address, length)
func (in *instance) random(stack []uint64) { in.fillRandom(in.view(stack[0], stack[1])) }

func (in *instance) fillRandom(bytes []byte) {
	const bytesPerPoll = 32 << 10
	for chunk := range slices.Chunk(bytes, bytesPerPoll) {
		rand.Read(chunk)
		in.poll()
	}
}
