package hllcmd_test

import (
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

func TestTranscripts(t *testing.T) {
	enginetest.RunTranscripts(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}})
}
