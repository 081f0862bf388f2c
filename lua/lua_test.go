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

func TestTranscripts(t *testing.T) {
	enginetest.RunTranscripts(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}})
}

// Libraries load beside the engine, and share the standard library with it.
func TestLoadsBesideCalls(t *testing.T) {
	server := start(t)
	loader, caller := server.Dial(t), server.Dial(t)
	const work = "local t = {} for i = 1, 2000 do t[i] = cjson.decode(cjson.encode({n = ('x'):rep(i % 9)})) end collectgarbage() return #t"
	for range 5 {
		loader.Send("FUNCTION", "LOAD", "REPLACE", "#!lua name=lib\nlocal n = (function() "+work+" end)() "+
			"redis.register_function('f', function() return n end)")
		caller.Expect(":2000", "EVAL", work, "0")
		loader.ExpectNext(`"lib"`)
		caller.Expect(":2000", "FCALL", "f", "0")
	}
}
