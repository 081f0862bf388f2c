package functions

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

func TestHowACallEndsDecidesItsWritesAndStatistics(t *testing.T) {
	const failure resp.Error = "ERR no"
	fail := func(*Call) error { return failure }
	for name, test := range map[string]struct {
		flags Flags
		body  bodyFunc
		want  Stats
	}{
		"returns":      {Atomic, func(*Call) error { return nil }, Stats{}},
		"fails":        {0, fail, Stats{Errors: 1}},
		"atomic fails": {Atomic, fail, Stats{Errors: 1, Rollbacks: 1}},
		"traps":        {0, func(c *Call) error { return c.Stop(failure) }, Stats{Errors: 1, Rollbacks: 1}},
		"is killed":    {0, func(c *Call) error { return c.chain.runner.Kill(ErrKilled) }, Stats{Kills: 1, Rollbacks: 1}},
		"traps, and is then killed": {0, func(c *Call) error {
			return errors.Join(c.Stop(failure), c.chain.runner.Kill(ErrKilled))
		}, Stats{Errors: 1, Rollbacks: 1}},
		"hides that it ran out of memory": {0, func(c *Call) error {
			_ = c.Charge(1001)
			return nil
		}, Stats{Kills: 1, Rollbacks: 1}},
		"leaves a reply that is too large": {0, func(c *Call) error {
			c.chain.host.(*fakeHost).held = 1001
			return nil
		}, Stats{Kills: 1, Rollbacks: 1}},
		"runs out of time": {0, func(c *Call) error { return c.Sleep(time.Hour) }, Stats{Kills: 1, Rollbacks: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			host := new(fakeHost)
			runner, fn := install(t, host, Declaration{Name: "f", Flags: test.flags, Body: test.body})
			err := runner.Run(&Invocation{Function: fn, Limits: Limits{Time: 2 * time.Microsecond, Memory: 1000}}, new(resp.Buffer))
			test.want.Calls = 1
			if fn.Stats != test.want || (err != nil) != (test.want.Errors+test.want.Kills > 0) {
				t.Errorf("got %+v and %v, want %+v", fn.Stats, err, test.want)
			}
			if want := []bool{test.want.Rollbacks == 0}; !slices.Equal(host.ends, want) {
				t.Errorf("the host kept %v, want %v", host.ends, want)
			}
		})
	}
}

var ping = [][]byte{[]byte("PING")}

func TestAnOrdinaryCallReadsNoClockAndAllocatesNothing(t *testing.T) {
	host := new(fakeHost)
	runner, fn := install(t, host, Declaration{Name: "f", Body: bodyFunc(func(c *Call) error { return c.Command(ping, c.Reply) })})
	var reply resp.Buffer
	const runs = 100
	allocations := testing.AllocsPerRun(runs-1, func() { // which warms up with one more
		reply.Bytes, host.ends = reply.Bytes[:0], host.ends[:0]
		if err := runner.Run(&Invocation{Function: fn}, &reply); err != nil {
			t.Fatal(err)
		}
		runner.Timed(time.Microsecond)
		runner.Timed(time.Hour) // a command that called nothing
	})
	if allocations != 0 || host.readings != 0 || fn.Stats.Latency.Total != runs*time.Microsecond {
		t.Errorf("%v allocations, %d readings, %v in all", allocations, host.readings, fn.Stats.Latency.Total)
	}
}

func TestANestedCallIsTimedAndGivesBackItsMemory(t *testing.T) {
	runner, outer := install(t, new(fakeHost),
		Declaration{Name: "outer", Body: bodyFunc(func(c *Call) error {
			return errors.Join(c.FCall([]byte("inner"), nil, nil, c.Reply), c.Charge(900))
		})},
		Declaration{Name: "inner", Body: bodyFunc(func(c *Call) error { return errors.Join(c.Charge(900), c.Poll(), c.Poll()) })})
	if err := runner.Run(&Invocation{Function: outer, Limits: Limits{Memory: 1000}}, new(resp.Buffer)); err != nil {
		t.Fatal(err)
	}
	if got := outer.Library.Functions[1].Stats.Latency.Total; got != 3*time.Microsecond {
		t.Errorf("the inner call took %v, want its two readings and its end's", got)
	}
}

func TestATraceKeepsBothEnds(t *testing.T) {
	for _, steps := range []int{0, 1, 2 * traceEnd, 2*traceEnd + 1, 3 * traceEnd, 20*traceEnd + 7} {
		var trace Trace
		for i := range steps {
			trace.add(Step{Text: strconv.Itoa(i)})
		}
		next, kept := 0, trace.Steps()
		for i, step := range kept {
			if step.Kind == StepGap && i == traceEnd {
				next += step.Skipped
			} else if next++; step.Text != strconv.Itoa(next-1) {
				t.Fatalf("of %d steps, %q is in the place of %d", steps, step.Text, next-1)
			}
		}
		if next != steps || len(kept) != min(steps, 2*traceEnd+1) {
			t.Errorf("of %d steps, %d are accounted for by %d", steps, next, len(kept))
		}
	}
}

func BenchmarkRun(b *testing.B) {
	host := new(fakeHost)
	runner, fn := install(b, host, Declaration{Name: "f", Body: bodyFunc(func(*Call) error { return nil })})
	for b.Loop() {
		host.ends = host.ends[:0]
		_ = runner.Run(&Invocation{Function: fn}, nil)
		runner.Timed(time.Microsecond)
	}
}
