package persist_test

import (
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func TestRedisLogIsNotDroppedUnseen(t *testing.T) {
	dir := t.TempDir()
	redis := enginetest.StartPeer(t, enginetest.Redis, "--dir", dir, "--appendonly", "yes", "--appendfsync", "always").Dial(t)
	redis.Expect("+OK", "SET", "key", "only in the log")
	options := enginetest.Options{Settings: map[string]string{"dir": dir}}
	if _, err := enginetest.TryStart(t, options); err == nil || !strings.Contains(err.Error(), "SHUTDOWN SAVE") {
		t.Fatalf("got %v", err)
	}
	redis.Send("SHUTDOWN", "SAVE")
	if reply, err := redis.TryReceive(); err == nil {
		t.Fatalf("got %v", reply)
	}
	enginetest.Start(t, options).Dial(t).Expect(`"only in the log"`, "GET", "key")
}
