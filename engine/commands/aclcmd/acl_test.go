package aclcmd_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

func TestTranscripts(t *testing.T) {
	enginetest.RunTranscripts(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}})
}

func TestRulesForCommandsThatOnlyRedisHas(t *testing.T) {
	conn := enginetest.Start(t, enginetest.Options{}).Dial(t)
	const rules = "+@all -debug -module|load -@json +json.get -cluster|reset"
	conn.Expect("+OK", append([]string{"ACL", "SETUSER", "ada", "on", "~*"}, strings.Fields(rules)...)...)
	conn.Expect("…"+rules+"…", "ACL", "GETUSER", "ada")
	conn.Expect("+OK", "ACL", "DRYRUN", "ada", "GET", "key")
	conn.Expect("-ERR …Unknown command…", "ACL", "SETUSER", "ada", "-debugg")
}

func TestFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "users.acl")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options := enginetest.Options{Settings: map[string]string{"aclfile": path, "requirepass": "root"}}
	write("user ada on nosuch\n")
	if _, err := enginetest.TryStart(t, options); err == nil || !strings.Contains(err.Error(), "users.acl: line 1: ") {
		t.Errorf("a bad file gave %v", err)
	}

	write("\uFEFF# people\r\n\r\nUSER ada ON >Secret ~a:* +GET (+set %W~b:*)\r\n")
	server := enginetest.Start(t, options)
	admin, ada := server.Dial(t), server.Dial(t)
	admin.Expect("-NOAUTH …", "PING")
	admin.Expect("+OK", "AUTH", "root")
	ada.Expect("+OK", "AUTH", "ada", "Secret")
	ada.Expect("+OK", "SET", "b:1", "v")

	before := admin.Do("ACL", "LIST").String()
	admin.Expect("+OK", "ACL", "SAVE")
	admin.Expect("+OK", "ACL", "LOAD")
	admin.Expect(before, "ACL", "LIST")
	if saved, _ := os.ReadFile(path); strings.Contains(string(saved), "Secret") {
		t.Errorf("a password was saved: %s", saved)
	}

	write("user bob on\nuser bob off\n")
	admin.Expect("-ERR …line 2: the user 'bob' is defined twice…", "ACL", "LOAD")
	ada.Expect("nil", "GET", "a:1")
	write("user bob on\n")
	admin.Expect("+OK", "ACL", "LOAD")
	if reply, err := ada.TryReceive(); err == nil {
		t.Errorf("a user who is gone got %v", reply)
	}
}

func TestLargeUsers(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	for _, test := range []struct {
		prefix string
		count  int
		want   string
	}{
		{"~key", 100_000, "+OK"}, {"&channel", 100_000, "+OK"},
		{">password", 1000, "+OK"}, {">password", 1001, "-ERR …'>…': A user can have at most 1000 passwords"},
		{"+fcall|f", 10_000, "-ERR …at most 10000 rules for commands"},
	} {
		command := []string{"ACL", "SETUSER", "ada", "reset"}
		for i := range test.count {
			command = append(command, test.prefix+strconv.Itoa(i))
		}
		c.Expect(test.want, command...)
	}
}
