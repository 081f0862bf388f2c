package wasm_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/wasm/internal/asm"
	"github.com/tenon-server/tenon/wasm/wasmtest"
)

// The modules here are written from docs/abi.md alone, with no SDK.

func header(tag byte, n int) string {
	return string(binary.LittleEndian.AppendUint32([]byte{tag}, uint32(n)))
}
func bulk(text string) string { return header('$', len(text)) + text }

func reference(address, length int) string { return header('&', address) + header(0, length)[1:] }

func manifest(library string, flags ...string) string {
	for i, flag := range flags {
		flags[i] = bulk(flag)
	}
	function := header('%', 2) + bulk("name") + bulk("f") + bulk("flags") + header('*', len(flags)) + strings.Join(flags, "")
	return header('%', 3) + bulk("library") + bulk(library) + bulk("later") + header('*', 1) + "_" +
		bulk("functions") + header('*', 1) + function
}

// Addresses in a module's memory, which starts with its manifest.
const (
	dataAt    = 1000
	scratchAt = 2000
)

func message(address, length int) string { return fmt.Sprintf(" i64.const %d ", address<<32|length) }

// module returns a library whose one function, f, is code.
func module(description, data, code string, more ...asm.Function) asm.Module {
	return asm.Module{
		Functions: slices.Concat([]asm.Function{
			{From: "tenon_v1", Name: "read", Type: "i:"},
			{From: "tenon_v1", Name: "command", Type: "iiii:i"},
			{From: "tenon_v1", Name: "log", Type: "iii:"},
		}, more, []asm.Function{
			{Name: "tenon_describe", Type: ":I", Code: message(0, len(description))},
			{Name: "tenon_call", Type: "ii:I", Code: code},
		}),
		Pages: 1, Data: description + strings.Repeat("\x00", dataAt-len(description)) + data,
	}
}

// returning is a library whose function returns the given bytes.
func returning(library, result string) string {
	return string(module(manifest(library), result, message(dataAt, len(result))).Assemble())
}

func TestModuleFromTheDocs(t *testing.T) {
	// f runs INCRBY on its first key. The input is "*", 1, the key, and "*", 0: so the
	// request can be written over the two arrays' headers.
	start, amount := bulk("INCRBY"), ":\x05\x00\x00\x00\x00\x00\x00\x00"
	counter := module(manifest("counter", "atomic"), start+amount, fmt.Sprintf(`
		i32.const %[1]d call $read
		i32.const %[2]d i32.const %[3]d i32.const %[4]d memory.copy
		i32.const %[1]d local.get 1 i32.add i32.const 5 i32.sub i32.const %[5]d i32.const 9 memory.copy
		i32.const %[2]d local.get 1 i32.const %[6]d i32.add i32.const 8000 i32.const 16 call $command
		local.tee 1 i32.const 17 i32.lt_u i32.eqz if i32.const 8000 call $read end
		local.get 1 i64.extend_i32_u %[7]s i64.or`,
		scratchAt, scratchAt+5-len(start), dataAt, len(start), dataAt+len(start), len(start+amount)-10, message(8000, 0)))

	_, conn := serve(t, enginetest.Options{})
	conn.Expect(`"counter"`, "FUNCTION", "LOAD", string(counter.Assemble()))
	conn.Expect(":5", "FCALL", "f", "1", "visits")
	conn.Expect(":10", "FCALL", "f", "1", "visits")
	conn.Expect("+OK", "SET", "visits", "many")
	conn.Expect("-ERR value is not an integer or out of range", "FCALL", "f", "1", "visits")

	conn.Expect("+OK", "FUNCTION", "FLUSH")
	conn.Expect(`"renamed"`, "FUNCTION", "LOAD", "#!wasm name=renamed\r\n"+string(counter.Assemble()))
}

func TestLoadErrors(t *testing.T) {
	good := returning("kept", bulk("still here"))
	changed := func(change func(m *asm.Module)) string {
		m := module(manifest("kept"), "", "unreachable")
		change(&m)
		return string(m.Assemble())
	}
	importing := func(from, name, signature string) string {
		return changed(func(m *asm.Module) { m.Functions[0] = asm.Function{From: from, Name: name, Type: signature} })
	}
	with := func(name, code string) string {
		return changed(func(m *asm.Module) {
			m.Functions = append(m.Functions, asm.Function{Name: name, Type: ":", Code: code})
		})
	}
	describing := func(description string) string { return string(module(description, "", "unreachable").Assemble()) }

	_, conn := serve(t, enginetest.Options{Settings: map[string]string{"function-load-time-limit": "300", "script-memory-limit": "8mb"}})
	conn.Expect(`"kept"`, "FUNCTION", "LOAD", good)
	for _, c := range []struct{ code, want string }{
		{good[:len(good)/2], "The module is truncated or damaged: …redis-cli -x…"},
		{good[:5], "The module is truncated…"},
		{"#!wasm name=kept\npackage main", "This is not a WebAssembly module…"},
		{"\x7fELF\x02\x01\x01\x00", "Missing library metadata: this is neither…"},
		{good + strings.Repeat("\x00", 64<<20), "The library has … bytes, and function-size-limit is 67108864…"},
		{importing("env", "fetch", "i:"), `The module imports "fetch" from "env", which the server does not provide…`},
		{importing("gojs", "runtime.wasmExit", "i:"), "…built for a browser…"},
		{importing("__wbindgen_placeholder__", "x", "i:"), "…expects JavaScript…"},
		{importing("tenon_v1", "teleport", "i:"), "…Upgrade the server…"},
		{importing("tenon_v2", "read", "i:"), "The module was built for ABI version 2, and this server has version 1…"},
		{importing("tenon_v1", "read", "I:"), "The module imports 'read' as (i64) -> (), and the ABI has (i32) -> ()…"},
		{with("_start", ""), "The module was built as a command…-buildmode=c-shared…"},
		{with("g", "i32.add"), "The module cannot be loaded: invalid function…"},
		{with("g", "0xfe0300"), "The module cannot be loaded: opcode 0xfe (threads)…"},
		{with("_initialize", "unreachable"), "The module failed to start: it trapped: unreachable, in _initialize"},
		{with("_initialize", "loop br 0 end"), "FUNCTION LOAD timeout…"},
		{with("_initialize", "i32.const 1000 memory.grow drop"), "…script-memory-limit…"},
		{changed(func(m *asm.Module) { m.Pages = 1000 }), "…script-memory-limit…"},
		{changed(func(m *asm.Module) { m.Pages = 0 }), "The module does not export 'memory'…"},
		{changed(func(m *asm.Module) { m.Functions = m.Functions[:4] }), "The module does not export 'tenon_call'…"},
		{changed(func(m *asm.Module) { m.Functions[4].Type = "i:I" }), "The module exports 'tenon_call' as (i32) -> (i64)…"},
		{changed(func(m *asm.Module) {
			m.Functions, m.Start = append(m.Functions, asm.Function{Name: "g", Type: ":", Code: "loop br 0 end"}), "g"
		}), "FUNCTION LOAD timeout…"},
		{describing(manifest("kept", "fast")), `…unknown flag "fast"…`},
		{describing(manifest("kept")[:40]), "The module's description of itself is invalid: a value is cut short…"},
		{describing(manifest("")), "The module does not name its library…"},
		{describing(manifest("no spaces")), "Library names can only contain…"},
		{describing(header('-', 10) + "ERR my own"), "my own"},
	} {
		conn.Expect("-ERR "+c.want, "FUNCTION", "LOAD", "REPLACE", c.code)
	}
	conn.Expect(`"still here"`, "FCALL", "f", "0")
}

func TestLoadErrorsOfRealGoBuilds(t *testing.T) {
	_, conn := serve(t, enginetest.Options{})
	path := t.TempDir() + "/command.wasm"
	wasmtest.Run(t, "examples/runaway/go", []string{"GOOS=wasip1", "GOARCH=wasm"}, "go", "build", "-buildvcs=false", "-o", path)
	conn.Expect("-ERR The module was built as a command…", "FUNCTION", "LOAD", readFile(t, path))
}

func TestLoadingHasNoKeyspace(t *testing.T) {
	// The module describes itself by the reply to a command.
	request := bulk("SET") + bulk("key") + bulk("value")
	m := module("", request, "unreachable")
	m.Functions[3].Code = fmt.Sprintf("i32.const %d i32.const %d i32.const 0 i32.const 500 call $command i64.extend_i32_u", dataAt, len(request))
	_, conn := serve(t, enginetest.Options{})
	conn.Expect("-ERR Commands cannot run while a library loads…", "FUNCTION", "LOAD", string(m.Assemble()))
	conn.Expect(":0", "DBSIZE")
}

func TestMisbehavingGuests(t *testing.T) {
	request := bulk("SET") + bulk("key") + bulk("value")
	command := func(address, length int) string {
		return fmt.Sprintf("i32.const %d i32.const %d i32.const 0 i32.const 0 call $command drop ", address, length)
	}
	_, conn := serve(t, enginetest.Options{})
	for _, c := range []struct{ result, code, want string }{
		{"", "unreachable", "trapped: unreachable, in tenon_call"},
		{"", "i32.const -1 i32.load 0 drop", "trapped: out of bounds memory access, in tenon_call"},
		{"", "i32.const 0 i32.const 0 call $tenon_call drop", "trapped: stack overflow, in tenon_call"},
		{"", "i32.const 65535 call $read i32.const 0 i32.const 1 i32.const -1 call $log", "broke the ABI: it passed an address outside its memory…"},
		{"", command(dataAt, 7), "broke the ABI: a value is cut short…"},
		{"", command(0, 5), "broke the ABI…"},
		{reference(65535, 2), command(dataAt+len(request), 9), "broke the ABI: it passed an address outside its memory…"},
		{"", message(65530, 10) + "return", "broke the ABI: it passed an address outside…"},
		{"", "", "broke the ABI: a value is cut short…"},
		{"?", "", "broke the ABI: 0x3f is not the tag of a value…"},
		{"__", "", "broke the ABI: bytes follow its result…"},
		{header('*', 3) + "__", "", "broke the ABI: a value is cut short…"},
		{header('(', 3) + "1e9", "", "broke the ABI: a big number is not decimal digits…"},
		{header('=', 2) + "hi", "", "broke the ABI: a verbatim string has no three-letter format…"},
		{strings.Repeat(header('*', 1), 2000) + "_", "", "broke the ABI: its result is nested more than 1000 deep…"},
	} {
		code := "local.get 1 if " + command(dataAt, len(request)) + "end " + c.code + message(dataAt+len(request), len(c.result))
		conn.Expect(`"bad"`, "FUNCTION", "LOAD", "REPLACE", string(module(manifest("bad"), request+c.result, code).Assemble()))
		for range 2 { // the second time, in a new instance
			conn.Expect("-ERR Function 'f' "+c.want, "FCALL", "f", "0")
		}
		conn.Expect(":0", "EXISTS", "key")
	}
}

func TestReferencesCountTowardsTheLimit(t *testing.T) {
	const length = 60_000
	pushing := func(times int) string {
		request := bulk("RPUSH") + bulk("list") + strings.Repeat(reference(0, length), times)
		return string(module(manifest("push"), request, fmt.Sprintf(
			"i32.const %d i32.const %d i32.const 0 i32.const 9 call $command i64.extend_i32_u", dataAt, len(request))).Assemble())
	}
	_, conn := serve(t, enginetest.Options{Settings: map[string]string{"script-memory-limit": "2mb"}})
	conn.Expect(`"push"`, "FUNCTION", "LOAD", pushing(5))
	conn.Expect(":5", "FCALL", "f", "0")
	conn.Expect(`"push"`, "FUNCTION", "LOAD", "REPLACE", pushing(5000))
	conn.Expect("-ERR Script killed: it needed more memory…", "FCALL", "f", "0")
	if pushes := conn.Info("cmdstat_rpush"); !strings.HasPrefix(pushes, "calls=1,") {
		t.Errorf("the second RPUSH ran: %s", pushes)
	}
}

func TestWASIHasNoFilesOrEnvironment(t *testing.T) {
	const wasi = "wasi_snapshot_preview1"
	// f returns the errno for the first preopened folder, plus the number of variables.
	code := fmt.Sprintf(`i32.const %[1]d i32.const 3 i32.const %[2]d call $fd_prestat_get
		i32.const %[2]d i32.const 3000 call $environ_sizes_get i32.add i32.const %[2]d i32.load 0 i32.add i32.store 1 %[3]s`,
		dataAt, scratchAt, message(dataAt, 9))
	m := module(manifest("probe"), ":", code,
		asm.Function{From: wasi, Name: "fd_prestat_get", Type: "ii:i"}, asm.Function{From: wasi, Name: "environ_sizes_get", Type: "ii:i"})
	_, conn := serve(t, enginetest.Options{})
	conn.Expect(`"probe"`, "FUNCTION", "LOAD", string(m.Assemble()))
	const badDescriptor = ":8"
	conn.Expect(badDescriptor, "FCALL", "f", "0")
}
