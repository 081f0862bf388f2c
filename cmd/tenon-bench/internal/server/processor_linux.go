package server

import (
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// Processors returns the processors that this process may run on.
func Processors() ([]int, error) {
	var set unix.CPUSet
	if err := unix.SchedGetaffinity(0, &set); err != nil {
		return nil, err
	}
	var processors []int
	for i := 0; len(processors) < set.Count(); i++ {
		if set.IsSet(i) {
			processors = append(processors, i)
		}
	}
	return processors, nil
}

// OnProcessor runs f on a thread that is pinned to one processor, unless that is AnyProcessor.
func OnProcessor(processor int, f func() error) error {
	if processor == AnyProcessor {
		return f()
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the pinned thread ends here
		var set unix.CPUSet
		set.Set(processor)
		if err := unix.SchedSetaffinity(0, &set); err != nil {
			done <- fmt.Errorf("pinning to processor %d: %w", processor, err)
			return
		}
		done <- f()
	}()
	return <-done
}

func processorTime(pid int) (time.Duration, error) {
	// This is the clock that clock_getcpuclockid gives. /proc counts only in ticks.
	const schedulerClock = 2
	var t unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &t)
	return time.Duration(t.Nano()), err
}
