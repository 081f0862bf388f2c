// Command tenon is a Redis-protocol server whose functions are written in Lua, Go
// or Rust, and the tools to deploy them.
package main

import (
	"os"

	"github.com/tenon-server/tenon/cmd/tenon/internal/cli"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
	"github.com/tenon-server/tenon/wasm"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], []functions.Runtime{
		lua.New(),
		wasm.New(),
	}))
}
