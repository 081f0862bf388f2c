package wasm

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/wasm/internal/bytecode"
	"github.com/tenon-server/tenon/wasm/internal/meter"
)

// What a module exports.
const (
	exportMemory     = "memory"
	exportInitialize = "_initialize"
	exportDescribe   = "tenon_describe"
	exportCall       = "tenon_call"
)

var exportSignatures = map[string]string{
	exportInitialize: "() -> ()",
	exportDescribe:   "() -> (i64)",
	exportCall:       "(i32, i32) -> (i64)",
}

const howToBuild = "Build Go with 'GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared', " +
	"and Rust as a cdylib with '--target wasm32-unknown-unknown'"

// invalidModule explains why code could not be metered or compiled.
func invalidModule(code []byte, cause error) error {
	switch {
	case !bytes.HasPrefix(code, []byte(meter.Magic)):
		return resp.Error("ERR This is not a WebAssembly module: send the compiled .wasm file, not source code. " + howToBuild)
	case errors.Is(cause, bytecode.ErrTruncated):
		return resp.Errorf("ERR The module is truncated or damaged: after %d bytes, %v. "+
			"Send the whole file as binary, as 'redis-cli -x FUNCTION LOAD < FILE' does", len(code), cause)
	}
	return resp.Errorf("ERR The module cannot be loaded: %.500v. %s", cause, howToBuild)
}

// checkLinks looks at the names that a module imports and exports. It needs no
// compiling, so the usual mistakes are reported at once.
func checkLinks(engine wazero.Runtime, module *meter.Module) error {
	provided := map[string]map[string]api.FunctionDefinition{}
	for _, name := range []string{abiModule, wasi_snapshot_preview1.ModuleName} {
		provided[name] = engine.Module(name).ExportedFunctionDefinitions()
	}
	for _, imported := range module.Imports {
		if provided[imported.Module][imported.Name] == nil {
			return unknownImport(imported)
		}
	}
	if slices.Contains(module.Exports, "_start") {
		return resp.Error("ERR The module was built as a command (it exports _start), not as a library. " + howToBuild)
	}
	for _, name := range []string{exportDescribe, exportCall, exportMemory} {
		if !slices.Contains(module.Exports, name) {
			return resp.Errorf("ERR The module does not export '%s', so it is not a Tenon library. "+
				"In Go, import the SDK and call tenon.Register from init; in Rust, use tenon::library!", name)
		}
	}
	return nil
}

func unknownImport(imported meter.Import) error {
	advice := "A function has the SDK and WASI's clocks, randomness and output: remove the dependency that needs more"
	switch version, versioned := strings.CutPrefix(imported.Module, abiPrefix); {
	case imported.Module == abiModule:
		advice = "Upgrade the server, or rebuild with the SDK that came with it"
	case versioned:
		return resp.Errorf("ERR The module was built for ABI version %.20s, and this server has version %s. "+
			"Upgrade the server, or rebuild with the SDK that came with it", version, abiVersion)
	case imported.Module == "gojs":
		advice = "It was built for a browser. " + howToBuild
	case strings.Contains(imported.Module, "wbindgen") || strings.Contains(imported.Module, "wbg"):
		advice = "A dependency expects JavaScript: turn off its 'js' or 'wasm-bindgen' feature"
	}
	return resp.Errorf("ERR The module imports %.80q from %.80q, which the server does not provide. %s",
		imported.Name, imported.Module, advice)
}

// checkSignatures looks at the types of what a module imports and exports.
func checkSignatures(engine wazero.Runtime, compiled wazero.CompiledModule) error {
	const mismatch = "ERR The module %s '%s' as %s, and the ABI has %s (see docs/abi.md)"
	provided := map[string]map[string]api.FunctionDefinition{}
	for _, imported := range compiled.ImportedFunctions() {
		module, name, _ := imported.Import()
		if provided[module] == nil {
			provided[module] = engine.Module(module).ExportedFunctionDefinitions()
		}
		if got, want := signatureOf(imported), signatureOf(provided[module][name]); got != want {
			return resp.Errorf(mismatch, "imports", name, got, want)
		}
	}
	exported := compiled.ExportedFunctions()
	for name, want := range exportSignatures {
		if got := signatureOf(exported[name]); got != want && (exported[name] != nil || name != exportInitialize) {
			return resp.Errorf(mismatch, "exports", name, got, want)
		}
	}
	if compiled.ExportedMemories()[exportMemory] == nil {
		return resp.Errorf(mismatch, "exports", exportMemory, "something else", "a memory")
	}
	return nil
}

func signatureOf(function api.FunctionDefinition) string {
	if function == nil {
		return "something else"
	}
	list := func(types []api.ValueType) string {
		names := make([]string, len(types))
		for i, t := range types {
			names[i] = api.ValueTypeName(t)
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(function.ParamTypes()) + " -> " + list(function.ResultTypes())
}
