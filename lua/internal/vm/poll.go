package vm

import (
	"errors"
	"time"
)

// ErrStopped is the result of a call that its Meter stopped.
var ErrStopped = errors.New("lua: the call was stopped")

// Amounts of work, in about a nanosecond each.
const (
	// InstructionWork is the work of an instruction or a helper.
	InstructionWork = 10
	// ShortFunction is the most instructions that a function can have without
	// counting its own work: the call counts that much.
	ShortFunction = 50

	callWork     = ShortFunction * InstructionWork
	pollInterval = 100_000
	bytesPerWork = 16 // to compare
)

// piece is how much of a long string is copied or compared between polls.
const piece = 256 << 10

// Work counts about n nanoseconds of work, and polls if that is due.
func (m *Machine) Work(n int) {
	if m.fuel -= n; m.fuel < 0 {
		m.poll()
	}
}

func (m *Machine) poll() {
	if m.fuel = pollInterval; m.paused {
		return
	}
	m.Check(m.meter.Poll())
	m.checkMemory(0)
}

// Check unwinds the call, past every pcall, if stop is not nil.
func (m *Machine) Check(stop error) {
	if stop != nil {
		panic(ErrStopped)
	}
}

// tick counts a call or an iteration, and the work of its instructions. Counting each
// as a short function keeps polls frequent even where look-ups are slow. Any of them
// may test two strings for equality, which the virtual machine does by itself.
func (m *Machine) tick(work int) { m.Work(callWork + work + m.longest/bytesPerWork) }

// aside runs f on another goroutine, while this one polls. After a stop, f is left
// to finish by itself.
func (m *Machine) aside(f func()) {
	done := make(chan struct{})
	go func() {
		f()
		close(done)
	}()
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		case <-time.After(time.Millisecond):
		}
		m.Check(m.meter.Poll())
	}
}
