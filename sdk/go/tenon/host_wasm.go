package tenon

import (
	"runtime"
	"time"
	"unsafe"
)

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

//go:wasmimport tenon_v1 time
func hostTime() int64

//go:wasmimport tenon_v1 retire
func hostRetire()

// instance is the one guest that a module has.
var instance = guest{host: host{block: new([blockSize]byte)}}

// goroutines is how many there were when the last call ended, or init did.
var goroutines int

//go:wasmexport tenon_describe
func exportDescribe() uint64 {
	goroutines, instance.result = runtime.NumGoroutine(), describe(nil)
	return locate(instance.result)
}

//go:wasmexport tenon_call
func exportCall(position, inputLength uint32) uint64 {
	instance.serve(library.functions[position], instance.read(inputLength))
	if n := runtime.NumGoroutine(); n > goroutines {
		retireUnlessDone()
	} else {
		goroutines = n
	}
	return locate(instance.result)
}

// retireUnlessDone lets goroutines that are about to end do so. Any that remain
// would run during other clients' calls, so the instance is given up with them.
func retireUnlessDone() {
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

// host has the server write messages straight into a block, of which each takes
// the next part, as in a slab.
type host struct {
	block *[blockSize]byte
	used  uint32
}

func (h *host) read(length uint32) Value {
	var to *byte
	switch {
	case length > blockSize/4:
		to = &make([]byte, length)[0]
		// A slab that pointed into many large messages would keep them all alive.
		valueSlab.free, stringSlab.free, scoredSlab.free = nil, nil, nil
	case length >= blockSize-h.used:
		h.block, h.used = new([blockSize]byte), 0
		fallthrough
	default:
		to = &h.block[h.used]
		h.used += length
	}
	hostRead(to)
	return Value{unsafe.String(to, length)}
}

// command takes a request, and returns its reply.
func (h *host) command(request []byte) Value {
	length := hostCommand(unsafe.SliceData(request), uint32(len(request)), h.next(), h.room())
	if length > h.room() {
		return h.read(length)
	}
	return h.take(length)
}

//go:nosplit
func (h *host) next() *byte { return (*byte)(unsafe.Add(unsafe.Pointer(h.block), h.used)) }

// room leaves a byte, so that next always points into the block.
//
//go:nosplit
func (h *host) room() uint32 { return blockSize - 1 - h.used }

func (h *host) take(length uint32) Value {
	message := Value{unsafe.String(h.next(), length)}
	h.used += length
	return message
}

func (*Call) time() time.Time { return time.Unix(0, hostTime()) }

func (*host) log(level Level, line string) { hostLog(level, line) }
func (*host) panicked(message string)      { hostPanic(message) }

// lock is a mutex for one thread. Goroutines switch only at calls, so taking it
// needs no atomic operation, which here would be a call itself.
type lock struct{ held bool }

func (l *lock) Lock() {
	if l.held {
		l.wait()
	}
	l.held = true
}

//go:noinline
func (l *lock) wait() {
	for l.held {
		runtime.Gosched()
	}
}

func (l *lock) Unlock() { l.held = false }

// scratch lends one zeroed T again and again. One that a panic keeps from being
// given back is replaced.
type scratch[T any] struct {
	value *T
	lent  bool
}

func (s *scratch[T]) take() *T {
	if s.lent || s.value == nil {
		s.value = new(T)
	}
	s.lent = true
	return s.value
}

func (s *scratch[T]) give(value *T) {
	var zero T
	*value, s.lent = zero, false
}

// slab hands out pieces of a larger allocation, so that small values cost almost
// none. No piece is used twice: a function can keep anything it is given, and the
// garbage collector frees a block once nothing points into it.
type slab[T any] struct {
	free []T
}

const blockSize = 8 << 10

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		return s.refill(n)
	}
	piece := s.free[:n:n] // no call, and so no other goroutine, comes between these lines
	s.free = s.free[n:]
	return piece
}

func (s *slab[T]) refill(n int) []T {
	var element T
	size := blockSize / int(unsafe.Sizeof(element))
	if n > size/4 {
		return make([]T, n)
	}
	block := make([]T, size)
	s.free = block[n:]
	return block[:n:n]
}
