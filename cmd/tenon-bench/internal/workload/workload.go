// Package workload is the table of what the benchmark times.
package workload

import (
	"crypto/sha1"
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
)

// Workload is one piece of work that every server can do.
type Workload struct {
	Name string
	Data Data
	// Script, if not empty, is Lua that the calls run by its digest.
	Script string
	Cycle  []load.Call
	// Library, if not nil, is what Tenon runs in the place of Script.
	Library *Library
	// Pure means that the replies depend on the arguments alone, so that the
	// servers must give the same ones.
	Pure bool
	// Unpipelined means that one call is as large as a batch of others.
	Unpipelined bool
}

// Data is what a server holds before a workload. Neighbouring workloads with the
// same Name share it, so each must leave it fit for the next.
type Data struct {
	Name string
	Size int
	// Fill is run for each element in order. If it is nil, the workload's own cycle is.
	Fill []load.Call
	// Finish is then run once.
	Finish []load.Call
}

// Library is one of the examples, compiled to WebAssembly.
type Library struct {
	// Dir is its folder in the checkout.
	Dir   string
	Cycle []load.Call
}

// All returns every workload.
func All() []Workload {
	all := slices.Concat(plain(), functions(), big())
	for _, f := range families {
		all = append(all, f.workloads("10", 10)...)
		all = append(all, f.workloads("1M", 1_000_000)...)
	}
	return all
}

// cycle takes each command followed by how its reply must start.
func cycle(pairs ...string) (calls []load.Call) {
	for pair := range slices.Chunk(pairs, 2) {
		calls = append(calls, load.Call{Command: pair[0], Want: pair[1]})
	}
	return calls
}

func evalSHA(script string) string { return fmt.Sprintf("EVALSHA %x ", sha1.Sum([]byte(script))) }

// value is what is stored, and valueReply how it comes back.
const (
	value      = "sixteen-byte-val"
	valueReply = "$16\r\n" + value
)

func plain() []Workload {
	strs := Data{Name: "strings", Size: load.RandomValues, Fill: cycle("SET key:<element> "+value, "+OK")}
	return []Workload{
		{Name: "string/GET", Data: strs, Cycle: cycle("GET key:<random>", valueReply)},
		{Name: "string/SET", Data: strs, Cycle: cycle("SET key:<random> "+value, "+OK")},
		{Name: "string/INCR", Data: Data{Name: "counters", Size: load.RandomValues}, Cycle: cycle("INCR counter:<random>", ":")},
	}
}

// The first line of each script is a comment that gives its arguments.
//
//go:embed lua/*.lua
var luaFiles embed.FS

// scripts lists those files. Each library has a function of the script's name,
// which takes the same arguments and does the same.
var scripts = []struct {
	name, want string
	pure       bool
	topic      string
	libraries  []string
}{
	{name: "release_lock", want: ":0"},
	{name: "stamped_hset", want: ":"},
	{name: "fan_out", want: ":"},
	{name: "token_bucket", want: "*2\r\n:", topic: "ratelimit", libraries: []string{"go", "rust"}},
	{name: "json_update", want: ":", topic: "cart", libraries: []string{"go", "go-stdlib"}},
	{name: "edit_distance", want: ":", pure: true, topic: "fuzzy", libraries: []string{"go", "rust"}},
	// Longer scripts, of the kinds that applications send.
	{name: "app/queue", want: "*"},
	{name: "app/leaderboard", want: "$"},
	{name: "app/sliding_window", want: "*2\r\n:"},
	{name: "app/reservation", want: "*2\r\n$8\r\nreserved"},
}

func functions() (all []Workload) {
	for _, s := range scripts {
		source, err := luaFiles.ReadFile("lua/" + path.Base(s.name) + ".lua")
		if err != nil {
			panic(err)
		}
		firstLine, _, _ := strings.Cut(string(source), "\n")
		args := strings.TrimPrefix(firstLine, "-- ")
		w := Workload{Script: string(source), Cycle: cycle(evalSHA(string(source))+args, s.want), Pure: s.pure}
		if strings.Contains(args, "<random>") {
			w.Data.Size = load.RandomValues // or a faster server would create keys for less of its time
		}
		for _, language := range slices.Concat([]string{"lua"}, s.libraries) {
			w.Name = language + "/" + s.name
			w.Data.Name = w.Name
			if language != "lua" {
				w.Library = &Library{"examples/" + s.topic + "/" + language, cycle("FCALL "+s.name+" "+args, s.want)}
			}
			all = append(all, w)
		}
	}
	return all
}
