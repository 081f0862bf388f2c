package dumpcmd_test

import (
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func TestTranscripts(t *testing.T) { enginetest.RunTranscripts(t, enginetest.Options{}) }
