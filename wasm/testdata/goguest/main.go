// The library that the runtime's tests load. ../rustguest has the same functions,
// but for those in runtime.go.
package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

type (
	none    struct{}
	command struct {
		Name string
		Args []string
	}
	keyed struct{ Key tenon.Key }
)

func init() {
	tenon.Library("goguest")
	tenon.Register("go_do", do, tenon.Description("Runs a command."))
	tenon.Register("go_read", do, tenon.NoWrites, tenon.AllowStale)
	tenon.Register("go_fail", fail)
	tenon.Register("go_fail_loosely", fail, tenon.NotAtomic)
	tenon.Register("go_try", try)
	tenon.Register("go_echo", func(_ *tenon.Call, in struct{ Data []byte }) ([]byte, error) { return in.Data, nil })
	tenon.Register("go_typed", typed)
	tenon.Register("go_shapes", shapes)
	tenon.Register("go_helpers", helpers)
	tenon.Register("go_count", count)
	tenon.Register("go_panic", panics)
	tenon.Register("go_grow", grow)
	tenon.Register("go_recurse", func(_ *tenon.Call, in struct{ Depth int }) (int, error) { return recurse(in.Depth), nil })
	tenon.Register("go_world", world)
}

func main() {}

func do(c *tenon.Call, in command) (tenon.Value, error) { return c.Do(in.Name, in.Args) }

func fail(c *tenon.Call, in command) (any, error) {
	if _, err := do(c, in); err != nil {
		return nil, err
	}
	return nil, tenon.Error("FAILED on purpose")
}

// try counts in a key before and after a command, and returns its error's code.
func try(c *tenon.Call, in struct {
	Key  tenon.Key
	Name string
	Args []string
}) (string, error) {
	_, before := c.Incr(in.Key)
	_, err := c.Do(in.Name, in.Args)
	_, after := c.Incr(in.Key)
	reply, _ := errors.AsType[tenon.Error](err)
	return reply.Code(), errors.Join(before, after)
}

func typed(_ *tenon.Call, in struct {
	Key      tenon.Key
	MaxCount int16
	Ratio    float64
	On       bool
	TTL      time.Duration
	Label    *string
	Rest     []uint32
}) ([]any, error) {
	return []any{in.Key, in.MaxCount, in.Ratio, in.On, in.TTL, in.Label, in.Rest}, nil
}

func shapes(*tenon.Call, none) ([]any, error) {
	return []any{
		[]any{nil, true, math.MinInt64, 1.5, math.Inf(-1), float32(0.1)},
		[]any{
			"a\r\n\x00\xff", tenon.Status("FINE"), tenon.Error("OOPS nested"),
			uint64(math.MaxUint64), tenon.Verbatim{Format: "mkd", Text: "# hi"},
		},
		[][]int{{}, {1}}, map[string]int{"b": 2, "a": 1}, tenon.Set{"x"},
	}, nil
}

var calls int

// count shows whether the instance was kept.
func count(*tenon.Call, none) (int, error) {
	calls++
	return calls, nil
}

func panics(c *tenon.Call, in keyed) (any, error) {
	if err := c.Set(in.Key, "unfinished"); err != nil {
		return nil, err
	}
	panic(fmt.Sprint("no luck with ", in.Key))
}

var hoard [][]byte

func grow(c *tenon.Call, in struct {
	Key       tenon.Key
	Megabytes int
}) (int, error) {
	err := c.Set(in.Key, "grown")
	for range in.Megabytes {
		hoard = append(hoard, make([]byte, 1<<20))
	}
	return len(hoard), err
}

func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return 1 + recurse(depth-1)
}

// world logs, and returns the time, some randomness and the call's time.
func world(c *tenon.Call, _ none) ([]any, error) {
	c.Log(tenon.LevelWarn, fmt.Sprint("ln(1) is ", math.Log(1)))
	return []any{time.Now().UnixMilli(), rand.Text(), c.Time().UnixMilli()}, nil
}
