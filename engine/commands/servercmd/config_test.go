package servercmd_test

import (
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// Sentinel's promotion is one transaction, which a refusal while queueing would abort.
func TestRewriteWithoutAFileFailsOnlyWhenRun(t *testing.T) {
	conn := enginetest.Start(t, enginetest.Options{}).Dial(t)
	conn.Expect("+OK", "MULTI")
	conn.Expect("+QUEUED", "CONFIG", "REWRITE")
	conn.Expect("+QUEUED", "PING")
	conn.Expect("[-ERR The server is running without a config file +PONG]", "EXEC")
}
