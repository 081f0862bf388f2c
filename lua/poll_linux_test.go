package lua_test

import (
	"maps"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tenon-server/tenon/functions"
)

// BenchmarkLongestGap reports the most CPU time that each runaway script spends
// between two polls, which is how long a KILL may wait, at the default memory limit.
func BenchmarkLongestGap(b *testing.B) {
	threadTime := func() time.Duration {
		var now unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now)
		return time.Duration(now.Nano())
	}
	measure := func(group string, scripts map[string]string, limit time.Duration) {
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			b.Run(group+"/"+name, func(b *testing.B) {
				runtime.LockOSThread()
				defer runtime.UnlockOSThread()
				host := &bareHost{now: threadTime}
				eval := host.evaluator(functions.Limits{Time: limit, Memory: 512 << 20})
				for b.Loop() {
					_ = eval(scripts[name])
				}
				b.ReportMetric(float64(host.longestGap.Microseconds())/1000, "ms/gap")
			})
		}
	}
	measure("time", spinners, 100*time.Millisecond)
	measure("memory", memoryHogs, 10*time.Second)
}
