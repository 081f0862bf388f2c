package main

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

// These functions are about Go's own runtime.
func init() {
	tenon.Register("go_sleep", sleep)
	tenon.Register("go_crash", crash)
	tenon.Register("go_leave", leave)
	tenon.Register("go_use_old_call", useOldCall)
	tenon.Register("go_allocations", allocations)
	tenon.Register("go_exercise", func(c *tenon.Call, in keyed) (string, error) { return exercise(c, in.Key) })
	tenon.Register("go_arguments", arguments)
	tenon.Register("go_compare", compare)
	tenon.Register("go_print", func(*tenon.Call, none) (int, error) { return fmt.Print("one\ntwo") })
}

func sleep(c *tenon.Call, in struct {
	Key tenon.Key
	For time.Duration
}) (tenon.Status, error) {
	err := c.Set(in.Key, "slept")
	time.Sleep(in.For)
	return tenon.OK, err
}

func crash(_ *tenon.Call, in struct{ How string }) (any, error) {
	switch in.How {
	case "exit":
		os.Exit(3)
	case "goroutine":
		go panic("in the background")
	case "nil":
		var missing *keyed
		return missing.Key, nil
	}
	select {}
}

var oldCall *tenon.Call

// leave starts what would write to a key during a later call.
func leave(c *tenon.Call, in struct {
	Key  tenon.Key
	What string
}) (tenon.Status, error) {
	oldCall = c
	write := func() { _ = c.Set(in.Key, "late") }
	switch in.What {
	case "timer":
		time.AfterFunc(time.Millisecond, write)
	case "goroutine":
		go func() {
			time.Sleep(time.Millisecond)
			write()
			panic("in another client's call")
		}()
	case "short goroutine":
		go write()
	}
	return tenon.OK, nil
}

func useOldCall(_ *tenon.Call, in keyed) (any, error) { return nil, oldCall.Set(in.Key, "late") }

// allocations counts those of a thousand rounds of commands.
func allocations(c *tenon.Call, in keyed) (uint64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range 1000 {
		_, setErr := c.HSet(in.Key, "count", i+1000, "half", float64(i)/2)
		values, getErr := c.HMGet(in.Key, "count", "half")
		if setErr != nil || getErr != nil || values[0].IntOr(0) != int64(i+1000) {
			return 0, errors.New("the commands failed")
		}
	}
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs, nil
}

// arguments pushes each kind that is sent by reference, from a stack that is about to
// move, and returns the list's ends and length.
func arguments(c *tenon.Call, in struct {
	Key    tenon.Key
	Filler int
}) ([]any, error) {
	local := [...]byte{'s', 't', 'a', 'c', 'k'}
	pong, _ := c.Do("ECHO", "value")
	var push func(depth int) error
	push = func(depth int) error {
		if depth > 0 {
			return push(depth - 1)
		}
		joined := string(in.Key) + "!"
		_, err := c.RPush(in.Key, joined, local[:], 1, int64(-2), 0.5, pong, []tenon.Key{"k"}, make([]string, in.Filler), []any{"last"})
		return err
	}
	for depth := range 200 {
		_, _ = c.Del(in.Key)
		err := push(depth)
		if first, _ := c.LRange(in.Key, 0, 1); err != nil || !slices.Equal(first, []string{string(in.Key) + "!", "stack"}) {
			return nil, fmt.Errorf("at depth %d: %q, %w", depth, first, err)
		}
	}
	all, err := c.LRange(in.Key, 0, -1)
	return []any{all[2:7], all[len(all)-1], len(all)}, err
}

// compare counts the pairs of strings, which differ at each place, that Go's runtime
// compares wrongly.
func compare(*tenon.Call, none) (wrong int, _ error) {
	const text = "the quick brown fox jumps"
	for changed := range len(text) {
		other := text[:changed] + "\xff" + text[changed+1:]
		for n := range len(text) + 1 {
			if a, b := text[:n], other[:n]; (a == b) != (n <= changed) || (a < b) != (n > changed) || a > b {
				wrong++
			}
		}
	}
	return wrong, nil
}

// exercise resumes functions in each way that Go can: after a blocked channel, a
// grown stack, a collection and a recovered panic, from inside nested loops.
func exercise(c *tenon.Call, key tenon.Key) (string, error) {
	var workers sync.WaitGroup
	numbers := make(chan int)
	for worker := range 4 {
		workers.Go(func() {
		rows:
			for row := range 30 {
				for column := 0; ; column++ {
					switch {
					case column > row:
						continue rows
					case column%7 == worker:
						numbers <- recurse(50*column) + divide(row, column%3)
					case column == 20:
						_, _ = c.Incr(key)
					}
				}
			}
		})
	}
	go func() {
		workers.Wait()
		close(numbers)
	}()
	var texts []string
	var sum int
	for n := range numbers {
		if sum, texts = sum+n, append(texts, strconv.Itoa(n)); len(texts)%100 == 0 {
			runtime.GC()
		}
	}
	slices.Sort(texts)
	deep := reflect.ValueOf(recurse).Call([]reflect.Value{reflect.ValueOf(5000)})[0]
	counted, err := c.Get(key)
	return fmt.Sprint(len(texts), sum, texts[len(texts)/2:][:3], deep, counted), err
}

func divide(a, b int) (quotient int) {
	for range 2 {
		defer func() {
			if recover() != nil {
				quotient = -1
			}
		}()
	}
	return a / b
}
