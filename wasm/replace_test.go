package wasm_test

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(contents)
}

func TestReplaceUnderLoad(t *testing.T) {
	server, admin := serve(t, enginetest.Options{})
	replace := func(version int) { // each version is another module, and so is compiled anew
		admin.Expect(`"live"`, "FUNCTION", "LOAD", "REPLACE", returning("live", bulk(strconv.Itoa(version))))
	}
	replace(0)

	var callers sync.WaitGroup
	var done atomic.Bool
	for range 2 {
		client := server.Client(t)
		callers.Go(func() {
			for newest := 0; !done.Load(); {
				version, err := client.FCall(t.Context(), "f", nil).Int()
				if err != nil || version < newest {
					t.Errorf("after version %d, got %d, %v", newest, version, err)
					return
				}
				newest = version
			}
		})
	}
	for version := range 100 {
		replace(version)
	}
	before := measure()
	for version := 100; version < 1100; version++ {
		replace(version)
	}
	done.Store(true)
	callers.Wait()

	// A library that leaked would keep mappings for its memory and code, and tables on the heap.
	enginetest.Eventually(t, fmt.Sprintf("memory to return to %+v", before), func() bool {
		now := measure()
		return now.mappings < before.mappings+200 && now.heap < before.heap+512<<10
	})
}

type usage struct{ heap, mappings int }

func measure() usage {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	maps, _ := os.ReadFile("/proc/self/maps") // only Linux has it
	return usage{int(stats.HeapAlloc), strings.Count(string(maps), "\n")}
}

func TestLanguagesReplaceEachOther(t *testing.T) {
	const script = "#!lua name=live\nredis.register_function('f', function() return 'lua' end)"
	_, conn := serve(t, enginetest.Options{})
	conn.Expect(`"live"`, "FUNCTION", "LOAD", script)
	conn.Expect("-ERR Library 'live' already exists", "FUNCTION", "LOAD", returning("live", bulk("wasm")))
	conn.Expect(`"live"`, "FUNCTION", "LOAD", "REPLACE", returning("live", bulk("wasm")))
	conn.Expect(`"wasm"`, "FCALL", "f", "0")
	conn.Expect(`"live"`, "FUNCTION", "LOAD", "REPLACE", script)
	conn.Expect(`"lua"`, "FCALL", "f", "0")
}
