package tenon

import (
	"runtime"
	"unsafe"
)

// This file is the whole of the WebAssembly ABI.

//go:wasmimport tenon_v1 read
//go:noescape
func hostRead(to *byte)

//go:wasmimport tenon_v1 command
//go:noescape
func hostCommand(request *byte, length uint32, reply *byte, capacity uint32) uint32

//go:wasmimport tenon_v1 log
//go:noescape
func hostLog(level Level, line string)

//go:wasmimport tenon_v1 panic
//go:noescape
func hostPanic(message string)

//go:wasmimport tenon_v1 retire
func hostRetire()

// instance is the one guest that a module has.
var instance guest

//go:wasmexport tenon_describe
func exportDescribe() uint64 {
	instance.result = describe(nil)
	return locate(instance.result)
}

//go:wasmexport tenon_call
func exportCall(position, inputLength uint32) uint64 {
	goroutines := runtime.NumGoroutine()
	instance.serve(library.functions[position], instance.read(inputLength))
	if runtime.NumGoroutine() > goroutines {
		retireUnlessDone(goroutines)
	}
	return locate(instance.result)
}

// retireUnlessDone lets goroutines that are about to end do so. Any that remain
// would run during other clients' calls, so the instance is given up with them.
func retireUnlessDone(goroutines int) {
	const turns = 8
	for range turns {
		if runtime.Gosched(); runtime.NumGoroutine() <= goroutines {
			return
		}
	}
	hostRetire()
}

func locate(message []byte) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(message))))<<32 | uint64(len(message))
}

type host struct {
	messages slab[byte]
}

func (h *host) read(length uint32) Value {
	message := h.messages.take(int(length))
	hostRead(&message[0])
	return Value{unsafe.String(&message[0], length)}
}

// command has the server write the reply straight into the slab's free part.
func (h *host) command(request []byte) (Value, error) {
	free := h.messages.free
	length := hostCommand(&request[0], uint32(len(request)), unsafe.SliceData(free), uint32(len(free)))
	if int(length) > len(free) {
		return h.read(length), nil
	}
	return Value{unsafe.String(&h.messages.take(int(length))[0], length)}, nil
}

func (*host) log(level Level, line string) { hostLog(level, line) }
func (*host) panicked(message string)      { hostPanic(message) }

// slab hands out pieces of a larger allocation, so that small values cost almost
// none. No piece is used twice: a function can keep anything it is given, and the
// garbage collector frees a block once nothing points into it.
type slab[T any] struct {
	free []T
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		const blockSize = 8 << 10
		var element T
		block := blockSize / max(int(unsafe.Sizeof(element)), 1)
		if n > block/4 {
			return make([]T, n)
		}
		s.free = make([]T, block)
	}
	// Goroutines switch only at calls here, and there is none below.
	piece := s.free[:n:n]
	s.free = s.free[n:]
	return piece
}
