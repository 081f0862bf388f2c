package fidelity

import (
	_ "embed"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

var (
	scripts = flag.Int("scripts", 400, "how many scripts each generator writes")
	seed    = flag.Uint64("seed", 1, "the seed of the generators")
)

//go:embed testdata/prelude.lua
var prelude string

func startTenon(t *testing.T) *enginetest.Server {
	return enginetest.Start(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}})
}

func TestGenerated(t *testing.T) {
	generators := map[string]func(dice) string{
		"programs": writeProgram,
		"syntax":   writeDamagedProgram,
		"tables":   writeTableOperations,
		"library":  several(libraryCall),
		"numbers":  several(numberCall),
		"format":   several(formatCall),
		"patterns": several(patternCall),
		"cjson":    several(jsonCall),
		"cmsgpack": several(msgpackCall),
		"struct":   several(structCall),
	}
	ours, theirs := startTenon(t), enginetest.StartPeer(t, enginetest.Redis)
	for name, generate := range generators {
		t.Run(name, func(t *testing.T) { compare(t, inFunction(generate), ours.Dial(t), theirs.Dial(t)) })
	}
	t.Run("top level", func(t *testing.T) { compare(t, writeTopLevel, ours.Dial(t), theirs.Dial(t)) })
}

func inFunction(generate func(dice) string) func(dice) string {
	return func(d dice) string { return "try(function(...) " + generate(d) + "\nend, 1, 'two')" }
}

func compare(t *testing.T, generate func(dice) string, ours, theirs *enginetest.Conn) {
	const pipeline = 50
	differences, records := 0, 0
	for first := 0; first < *scripts; first += pipeline {
		theirs.Expect("+OK", "SCRIPT", "FLUSH") // which frees what was not collected
		var bodies []string
		var requests []byte
		for i := first; i < min(first+pipeline, *scripts); i++ {
			body := generate(dice{rand.New(rand.NewPCG(*seed, uint64(i)))})
			script := prelude + body + "\nreturn trace"
			bodies, requests = append(bodies, body), resp.AppendCommand(requests, []byte("EVAL"), []byte(script), []byte("0"))
		}
		ours.SendRaw(string(requests))
		theirs.SendRaw(string(requests))
		for i, body := range bodies {
			got := ours.Receive()
			want, err := theirs.TryReceive()
			if err != nil {
				t.Fatalf("Redis died in one of the scripts %d to %d: %v", first+i, first+len(bodies)-1, err)
			}
			if want.Type != '*' {
				t.Fatalf("script %d does not run: %s\n%s", first+i, want, body)
			}
			records += len(want.Items)
			for len(got.Items) > 0 && len(want.Items) > 0 && got.Items[0].Text == want.Items[0].Text {
				got.Items, want.Items = got.Items[1:], want.Items[1:]
			}
			if got.String() == want.String() {
				continue
			}
			t.Errorf("script %d, from line %d:\n%s\n got %.400s\nwant %.400s", first+i, strings.Count(prelude, "\n")+1, body, got, want)
			if differences++; differences == 10 {
				t.FailNow()
			}
		}
	}
	t.Logf("%d scripts, %d recorded results", *scripts, records)
}

// dice makes a generator's choices.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool              { return d.IntN(n) == 0 }
func (d dice) pick(options ...string) string { return options[d.IntN(len(options))] }

// word picks one of the words of a text.
func (d dice) word(words string) string { return d.pick(strings.Fields(words)...) }

// some joins from none to most results of part.
func (d dice) some(most int, separator string, part func() string) string {
	parts := make([]string, d.IntN(most+1))
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

// several returns a generator of scripts that each record a few calls.
func several(call func(dice) string) func(dice) string {
	return func(d dice) string {
		var script strings.Builder
		for range 4 {
			script.WriteString("try(function() return " + call(d) + " end)\n")
		}
		return script.String()
	}
}
