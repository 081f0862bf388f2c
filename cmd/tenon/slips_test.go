package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// Each of these messages must say what to do next.

func TestSlipsWithoutAServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, language := range []string{"lua", "go", "rust"} {
		u.expect("tenon new --lang "+language+" "+language, "Created "+language+"…")
	}
	u.write("plain.lua", "return 1\n")
	u.write("empty.lua", "#!lua name=empty\n")
	u.write("text.wasm", "hello\n")
	noServer := "Error: no server answers at " + u.server.Addr + ": …\nStart one with 'tenon serve', …"
	for command, want := range map[string]string{
		"tenon deploy lua":   noServer,
		"tenon call hello":   noServer,
		"tenon list":         noServer,
		"tenon logs":         noServer,
		"tenon top":          noServer,
		"tenon depoly":       "Error: unknown command…Did you mean this?…deploy",
		"tenon deploy a b":   "Error: …\nUsage: tenon deploy [PATH]…",
		"tenon list --jsno":  "Error: unknown flag: --jsno\nUsage: …",
		"tenon deploy visit": "Error: visit does not exist\nName a .lua file, …",

		"PATH=" + binaryDir + " tenon deploy go":   "Error: go needs Go…\nInstall it from https://go.dev/dl/, or with: …install go…",
		"PATH=" + binaryDir + " tenon deploy rust": "Error: rust needs Rust…\nInstall it with: curl …rustup…--target wasm32-unknown-unknown",

		"tenon new visits":               "Error: no language was given\nChoose one with --lang lua|go|rust",
		"tenon new --lang python visits": "Error: …\nChoose one with --lang lua|go|rust",
		"tenon new --lang go 'a \"b'":    "Error: \"a \\\"b\" cannot name a project\nUse a letter, …",
		"tenon new --lang go go":         "Error: go/… exists already, so nothing was written\nChoose another name…",

		"tenon build plain.lua": "Error: plain.lua does not load: …\nThe file's first line must be '#!lua name=<library>'…",
		"tenon build empty.lua": "Error: empty.lua does not load: …\nCall redis.register_function…",
		"tenon build text.wasm": "Error: text.wasm does not load: this is not a WebAssembly module\n…",

		"tenon call hello visits ada":  "Error: the number of keys must follow the function's name…\nUsage: …",
		"tenon call hello 2 visits":    "Error: the number of keys is 2…",
		"tenon call hello 1 visits -5": "Error: …\nPut -- before keys and arguments that start with a dash\n…",
	} {
		u.expectError(command, want)
	}
}

func TestSlipsWithRedisOnThePort(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	redis := enginetest.StartPeer(t, enginetest.Redis, "--requirepass", "secret")
	u.env = append(u.env, "TENON_URL=redis://"+redis.Addr)
	u.write("module.wasm", "\x00asm\x01\x00\x00\x00")
	u.expectError("tenon list", "Error: …NOAUTH…\nGive the password with TENON_PASSWORD…")
	u.expectError("tenon list --password wrong-secret", "Error: …WRONGPASS…\nGive the password…")
	for _, command := range []string{"list", "deploy module.wasm"} {
		u.expectError("TENON_PASSWORD=secret tenon "+command, "Error: …\nthe server there is not Tenon: start one on a free port…")
	}
}

func TestSlipsInLua(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("")
	u.expect("tenon new --lang lua visits && tenon new --lang lua second && tenon deploy visits", "…Deployed visits…")
	u.expectError("tenon call helo 1 visits ada", "Error: … has no function 'helo'\nDid you mean 'hello'?")
	u.expectError("tenon call --trace goodbye", "Error: … has no function 'goodbye'\n'tenon list' shows…")
	u.expectError("tenon call hello 0 visits ada", "Error: ERR Function 'hello' takes the key 'counter' and the argument 'name'\nCheck its keys…")
	u.expectError("tenon delete visit", "Error: … has no library 'visit'\n'tenon list' shows…")

	u.edit("visits/visits.lua", "local visits =", "local visits = =")
	u.expectError("tenon deploy visits", "Error: visits/visits.lua does not load: …visits/visits.lua:9: …\nFix that line, and try again")
	u.expect("tenon call hello 1 visits ada", `"Hello, ada! Visit 1."`)

	u.expectError("tenon deploy second", "Error: the function name 'hello' is taken by the library 'visits'\nRename the function, or …'tenon delete visits'")
	u.expect("tenon delete visits && tenon deploy second", "Deleted visits…Deployed second…")
}

func TestSlipsInGo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("")
	u.expect("tenon new --lang go visits", "…")
	u.edit("visits/main.go", "c.Logf(", "oops(")
	u.expectError("tenon deploy visits", "…main.go:30:2: undefined: oops\nError: visits does not build\nFix what go reports above, and try again")

	u.edit("visits/main.go", "oops(", "_ = in.Name[3]\n\tc.Logf(")
	u.expect("tenon deploy visits", "Deployed visits…")
	u.expectError("tenon call hello 1 visits ada", "Error: ERR Function 'hello' panicked: …index out of range…main.go:30\n…add --dry-run…")
	u.expect("tenon call hello 1 visits grace", `"Hello, grace! Visit 1."`)
	u.expect("tenon list --json", `[{"name":"visits","engine":"WASM","language":"go",…`)
}

func TestSlipsInRust(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	needRust(t)
	u.serve("")
	u.expect("tenon new --lang rust my-visits", "…")
	if err := os.Mkdir(filepath.Join(u.dir, "bare"), 0o755); err != nil { // a toolchain with no targets
		t.Fatal(err)
	}
	u.expectError(`RUSTFLAGS="--sysroot $PWD/bare" tenon deploy my-visits`,
		"…Error: my-visits needs Rust's WebAssembly target\nInstall it with: rustup target add wasm32-unknown-unknown")

	u.edit("my-visits/src/lib.rs", "call.log(Level", "oops; call.log(Level")
	u.expectError("tenon deploy my-visits", "…src/lib.rs:20:5…Error: my-visits does not build\nFix what cargo reports above, and try again")

	u.edit("my-visits/src/lib.rs", "oops;", "assert!(name.len() > 3);")
	u.expect("tenon build my-visits && tenon deploy my-visits/my_visits.wasm", "Built my-visits/my_visits.wasm…Deployed my_visits…")
	panicked := "Error: ERR Function 'hello' panicked: …assertion failed…"
	u.expectError("tenon call hello 1 visits ada", panicked)
	u.expectError("tenon call --dry-run hello 1 visits ada", panicked)
	u.expect("tenon call hello 1 visits grace", `"Hello, grace! Visit 1."`)
	u.expect("tenon top --json", `[{…"restarts":1,"functions":[{"name":"hello","calls":2,"errors":1,"kills":0,"rollbacks":1,…`)
	u.expect("tenon list --json", `[{…"language":"rust",…`)
}
