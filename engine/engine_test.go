package engine_test

import (
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

// start runs a server with Lua, and with the given settings' names and values.
func start(t testing.TB, settings ...string) *enginetest.Server {
	options := enginetest.Options{Runtimes: []functions.Runtime{lua.New()}, Settings: map[string]string{}}
	for i := 0; i < len(settings); i += 2 {
		options.Settings[settings[i]] = settings[i+1]
	}
	return enginetest.Start(t, options)
}

func awaitInfo(t *testing.T, c *enginetest.Conn, field, want string) {
	t.Helper()
	enginetest.Eventually(t, field+" to be "+want, func() bool { return c.Info(field) == want })
}
