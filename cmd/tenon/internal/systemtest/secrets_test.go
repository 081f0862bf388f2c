package systemtest

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

func TestPasswordsAreShownNowhere(t *testing.T) {
	dir := t.TempDir()
	users := filepath.Join(dir, "users.acl")
	log, err := os.Create(filepath.Join(dir, "log"))
	if err == nil {
		err = os.WriteFile(users, nil, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := enginetest.Start(t, enginetest.Options{
		Runtimes: []functions.Runtime{lua.New()},
		Logger:   slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Settings: map[string]string{"dir": dir, "aclfile": users, "slowlog-log-slower-than": "0", "slowlog-max-len": "1000"},
	})
	check := func(place, text string) {
		t.Helper()
		if at := strings.Index(text, "hunter"); at >= 0 {
			t.Errorf("%s shows …%s", place, text[max(0, at-100):at+len("hunter")])
		}
	}
	c, monitor := server.Dial(t), server.Dial(t)
	monitor.Expect("+OK", "MONITOR")
	for _, line := range []string{
		"AUTH hunter", "CONFIG SET requirepass hunter", "config set timeout 0 REQUIREPASS hunter", "CONFIG SET masterauth hunter nosuch 1",
		"CONFIG SET requirepass hunter timeout", "CONFIG SET requirepass hunter requirepass hunter",
		"AUTH hunter", "AUTH hunter2", "AUTH default hunter", "AUTH nobody hunter", "AUTH a hunter hunter",
		"HELLO 2 AUTH default hunter", "HELLO 2 auth default hunter2 SETNAME n", "HELLO 2 AUTH hunter", "HELLO 9 AUTH default hunter",
		"HELLO AUTH default hunter", "HELLO 2 SETNAME auth AUTH default hunter",
		"ACL SETUSER ada on >hunter", "ACL SETUSER ada <hunter2", "ACL SETUSER ada >hunter nosuch", "ACL SETUSER ada #hunter", "ACL SETUSER ada !hunter",
		"ACL SETUSER ada (+get >hunter)", "ACL SETUSER ada (>hunter +get", "ACL SETUSER ada 'on >hunter'",
		"ACL DRYRUN ada AUTH hunter", "ACL DRYRUN ada CONFIG SET requirepass hunter", "ACL SAVE", "ACL LIST", "ACL GETUSER ada",
	} {
		command := enginetest.Words(t, line)
		check(line, c.Do(command...).String())
		check(line+" in a transaction", transact(c, command).String())
	}
	c.Do("FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('log_in', function() redis.pcall('AUTH', 'hun' .. 'ter') end)")
	c.Expect(`…"AUTH (redacted)"…`, "FUNCTION", "TRACE", "log_in", "0")
	for _, command := range []string{"SLOWLOG GET -1", "ACL LOG 100", "CLIENT LIST", "INFO EVERYTHING", "FUNCTION LOGS", "SAVE", "ECHO end"} {
		check(command, c.Do(strings.Fields(command)...).String())
	}
	for line := ""; !strings.HasSuffix(line, `"end"`); {
		line = monitor.Receive().Text
		check("MONITOR", line)
	}
	if err := filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // a folder has none
		check(path, string(text))
		return err
	}); err != nil {
		t.Fatal(err)
	}
}
