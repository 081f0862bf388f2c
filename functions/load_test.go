package functions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAFailedLoadClosesItsProgram(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, test := range []struct {
		want    string
		runtime fakeRuntime
		limits  Limits
	}{
		{want: "No functions registered"},
		{want: "Function F already exists", runtime: fakeRuntime{functions: []Declaration{{Name: "f"}, {Name: "F"}}}},
		{want: "Function names can only", runtime: fakeRuntime{functions: []Declaration{{Name: "a b"}}}},
		{want: "ERR broken", runtime: fakeRuntime{start: func(*Call) error { return errors.New("broken") }}},
		{want: "while a library loads", runtime: fakeRuntime{start: func(c *Call) error { return c.Command(ping, nil) }}},
		{want: "while a library loads", runtime: fakeRuntime{start: func(c *Call) error { return c.FCall(nil, nil, nil, nil) }}},
		{want: "script-memory-limit", runtime: fakeRuntime{start: func(c *Call) error { return c.Charge(2) }}, limits: Limits{Memory: 1}},
		{want: "LOAD timeout", runtime: fakeRuntime{start: func(c *Call) error { return c.Sleep(time.Hour) }}, limits: Limits{Time: 1}},
		{want: "canceled", runtime: fakeRuntime{start: func(c *Call) error { cancel(); return c.Sleep(time.Hour) }}},
	} {
		_, err := test.runtime.loader().Load(ctx, []byte(fakeCode), test.limits)
		if err == nil || !strings.Contains(err.Error(), test.want) || test.runtime.open != 0 {
			t.Errorf("got %v with %d programs open, want %q", err, test.runtime.open, test.want)
		}
	}
}

func TestADryRunClosesItsCopies(t *testing.T) {
	rt := &fakeRuntime{functions: []Declaration{{Name: "f"}}}
	good, bad := &Library{Code: []byte(fakeCode)}, new(Library)
	for _, originals := range [][]*Library{{good, good, bad}, slices.Repeat([]*Library{good}, maxCopies+1)} {
		if _, err := rt.loader().NewDryRun(t.Context(), originals, Limits{}); err == nil || rt.open != 0 {
			t.Errorf("got %v with %d programs open", err, rt.open)
		}
	}
	dryRun, err := rt.loader().NewDryRun(t.Context(), []*Library{good, good}, Limits{})
	if err != nil || rt.open != 2 {
		t.Fatalf("got %v with %d programs open", err, rt.open)
	}
	if dryRun.Close(); rt.open != 0 {
		t.Errorf("%d programs stay open", rt.open)
	}
}

func TestOnlyScriptsFromEvalAreEvicted(t *testing.T) {
	scripts := NewScripts([]Runtime{new(fakeRuntime)})
	compile := func(code string, pin bool) []byte {
		script, err := scripts.Compile([]byte(code), pin)
		if err != nil {
			t.Fatal(err)
		}
		return []byte(script.Name)
	}
	pinned, used, idle := compile("pinned", false), compile("used", false), compile("idle", false)
	compile("pinned", true)
	for i := range maxEvalScripts {
		compile(fmt.Sprintf("%04d", i), false)
		scripts.Lookup(used)
	}
	if scripts.Lookup(pinned) == nil || scripts.Lookup(used) == nil || scripts.Lookup(idle) != nil {
		t.Error("the wrong scripts were evicted")
	}
	if scripts.Len() != maxEvalScripts+1 || scripts.Bytes() != 4*maxEvalScripts+len("pinned") || scripts.Evicted != 2 {
		t.Errorf("%d scripts of %d bytes, after %d evictions", scripts.Len(), scripts.Bytes(), scripts.Evicted)
	}
}
