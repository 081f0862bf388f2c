package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tenon-server/tenon/"

// leaves are the packages under engine that the engine itself is built from.
var leaves = []string{"resp", "store", "config", "acl", "pubsub", "slowlog", "latency", "glob", "heap", "rdb", "wal"}

// layer returns the part of the architecture that a package belongs to.
func layer(path string) string {
	parts := strings.Split(strings.TrimPrefix(path, module), "/")
	switch {
	case parts[0] != "engine" || len(parts) == 1:
		return parts[0]
	case parts[1] == "resp":
		return "protocol"
	case slices.Contains(leaves, parts[1]):
		return "leaf"
	default:
		return "above the engine"
	}
}

// mayImport is the rule that docs/architecture.md explains. A layer may also import
// its own packages, and cmd may import any.
var mayImport = map[string][]string{
	"protocol":         {},
	"leaf":             {"protocol"},
	"functions":        {"protocol"},
	"engine":           {"protocol", "leaf", "functions"},
	"above the engine": {"protocol", "leaf", "functions", "engine"},
	"lua":              {"protocol", "functions"},
	"wasm":             {"protocol", "functions"},
	"sdk":              {},
	"examples":         {"sdk"},
}

func TestImportsFollowTheLayers(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := layer(paths[0])
		allowed, known := mayImport[from]
		if from == "cmd" || paths[0] == module+"wasm/wasmtest" { // only tests import that
			continue
		}
		if !known {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if to := layer(imported); strings.HasPrefix(imported, module) && to != from && !slices.Contains(allowed, to) {
				t.Errorf("%s (%s) imports %s (%s)", paths[0], from, imported, to)
			}
		}
	}
}
