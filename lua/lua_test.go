package lua_test

import (
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

// start runs a server with settings, given as names and values.
func start(t testing.TB, settings ...string) *enginetest.Server {
	options := enginetest.Options{Runtimes: []functions.Runtime{lua.New()}, Settings: map[string]string{}}
	for i := 0; i < len(settings); i += 2 {
		options.Settings[settings[i]] = settings[i+1]
	}
	return enginetest.Start(t, options)
}
