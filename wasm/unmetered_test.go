package wasm_test

import (
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
	"github.com/tenon-server/tenon/wasm"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

// The examples' own tests get the answers in these transcripts from the metered modules.
func TestUnmeteredExamplesAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("interprets whole modules")
	}
	for _, dir := range wasmtest.Examples(t) {
		topic, language, _ := strings.Cut(dir, "/")
		if topic == "runaway" || language != "go" && language != "rust" {
			continue
		}
		t.Run(dir, func(t *testing.T) {
			server := enginetest.Start(t, enginetest.Options{
				Runtimes: []functions.Runtime{wasm.Unmetered{Runtime: shared}, lua.New()},
				Settings: map[string]string{"function-load-time-limit": "60000"},
			})
			server.Dial(t).Expect(`"`+topic+`"`, "FUNCTION", "LOAD", wasmtest.Code(t, "examples/"+dir))
			server.Play(t, wasmtest.Path("examples/testdata/"+topic+".txt"))
		})
	}
}
