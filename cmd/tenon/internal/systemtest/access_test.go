package systemtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/enginetest"
)

func TestUsers(t *testing.T) {
	server := start(t)
	loadBanks(t, server.Dial(t))
	t.Run("rules hold on every route", func(t *testing.T) { checkRules(t, server) })
	t.Run("a user who may only call", func(t *testing.T) { checkCaller(t, server) })
}

// logIn makes a user with the given rules, and returns a connection of that user's.
func logIn(t *testing.T, server *enginetest.Server, rules string) *enginetest.Conn {
	c := server.Dial(t)
	c.Expect("+OK", strings.Fields("ACL SETUSER ada reset on >secret "+rules)...)
	c.Expect("+OK", "AUTH", "ada", "secret")
	return c
}

func checkRules(t *testing.T, server *enginetest.Server) {
	admin := server.Dial(t)
	for _, test := range []struct{ rules, allowed, refused, reason, object string }{
		{"~* +get", "GET k", "SET k v", "command", "set"},
		{"~* +@all -del", "UNLINK k", "DEL k", "command", "del"},
		{"~* +@hash", "HSET h f v", "SADD s m", "command", "sadd"},
		{"~* +@all -@dangerous", "DBSIZE", "FLUSHALL", "command", "flushall"},
		{"~* +@all -@write", "GET k", "INCR k", "command", "incr"},
		{"~* +object|encoding", "OBJECT ENCODING k", "OBJECT IDLETIME k", "command", "object|idletime"},
		{"+select|0", "SELECT 0", "SELECT 1", "command", "select"},
		{"+@all ~app:*", "SET app:1 v", "SET other v", "key", "other"},
		{"+@all ~app:*", "MSET app:1 v app:2 v", "MSET app:1 w other w", "key", "other"},
		{"+@all ~app:*", "ZUNION 1 app:z", "ZUNION 2 app:z other", "key", "other"},
		{"+@all ~app:*", "XREAD STREAMS app:x 0", "XREAD STREAMS app:x other 0 0", "key", "other"},
		{"+@all ~app:*", "SORT app:l STORE app:m", "SORT app:l STORE other", "key", "other"},
		{"+@all ~app:*", "SORT app:l BY nosort", "SORT app:l GET other*", "key", "*"},
		{"+@all %R~k", "GET k", "SET k v", "key", "k"},
		{"+@all %R~k", "BITFIELD k GET u8 0", "BITFIELD k GET u8 0 INCRBY u8 0 1", "key", "k"},
		{"+@all %W~k", "SET k v", "GET k", "key", "k"},
		{"+@all %W~k", "SET k v", "SET k w GET", "key", "k"},
		{"+@all %W~l", "LPUSH l v", "LPOP l", "key", "l"},
		{"+@all %R~from %W~to", "COPY from to", "COPY to from", "key", "to"},
		{"+@all &news.*", "PUBLISH news.1 m", "PUBLISH other m", "channel", "other"},
		{"+@all &news.*", "SPUBLISH news.1 m", "SPUBLISH other m", "channel", "other"},
		{"+get ~a (+set ~b)", "SET b v", "SET a v", "key", "a"},
		{"(+mget ~a) (+mget ~b)", "MGET b b", "MGET a b", "key", "b"},
		{"(+mget ~a) (+mget ~a ~b)", "MGET a b", "MGET b c", "key", "c"},
		{"(+publish &a) (+get &b)", "PUBLISH a m", "PUBLISH b m", "channel", "b"},
	} {
		t.Run(test.rules+" and "+test.refused, func(t *testing.T) {
			c := logIn(t, server, test.rules+" +eval +fcall +multi +exec")
			allowed, refused := strings.Fields(test.allowed), strings.Fields(test.refused)
			admin.Expect("+OK", "FLUSHALL")
			admin.Expect("+OK", append([]string{"ACL", "DRYRUN", "ada"}, allowed...)...)
			admin.Expect(`"User ada has no permissions to …'`+test.object+`' `+test.reason+`"`, append([]string{"ACL", "DRYRUN", "ada"}, refused...)...)
			expectRefusal := func(context string, refuse func()) {
				admin.Expect("+OK", "ACL", "LOG", "RESET")
				before := admin.Info("rdb_changes_since_last_save")
				if refuse(); admin.Info("rdb_changes_since_last_save") != before {
					t.Error("a refused command wrote")
				}
				admin.Expect(fmt.Sprintf(`[["count" :1 "reason" %q "context" %q "object" %q "username" "ada" …]]`, test.reason, context, test.object), "ACL", "LOG")
			}
			for _, route := range routes {
				if reply := c.Do(route.with(allowed...)...); reply.Type == '-' {
					t.Errorf("%q gave %v", route.with(allowed...), reply)
				}
			}
			for _, route := range scripted {
				expectRefusal("lua", func() { c.Expect("-ERR ACL failure in script: …"+test.reason+"…", route.with(refused...)...) })
			}
			expectRefusal("toplevel", func() { c.Expect("-NOPERM …"+test.reason, refused...) })
			expectRefusal("multi", func() {
				if reply := transact(c, allowed, refused); !strings.HasPrefix(reply.Text, "EXECABORT") {
					t.Errorf("EXEC gave %v", reply)
				}
			})
		})
	}

	c := logIn(t, server, "+@all ~a ~b")
	for _, function := range []string{"lua_move", "wasm_move"} {
		admin.Expect("+OK", "MSET", "a", "0", "b", "0")
		c.Expect("-NOPERM …key", "FCALL", function, "2", "a", "c", "1", "none")
		c.Expect("-ERR ACL failure in script: …", viaLua.with("FCALL", function, "2", "a", "c", "1", "none")...)
		c.Expect("[:-1 :1]", "FCALL", function, "2", "a", "b", "1", "none") // the half of a refused call is undone
	}
}

func checkCaller(t *testing.T, server *enginetest.Server) {
	const documented = "~app:* +@read +@write +@connection +fcall +fcall_ro -function -@dangerous"
	for subcommand, args := range map[string][]string{
		"load": {"REPLACE", luaBank}, "delete": {"nosuch"}, "restore": {"payload"}, "flush": {"NEVER"}, "dump": nil, "list": {"WITHCODE"},
		"kill": nil, "stats": nil, "info": nil, "metrics": nil, "logs": nil,
		"trace": {"wasm_do", "0", "PING"}, "dryrun": {"lua_do", "0", "PING"},
	} {
		c, command := logIn(t, server, documented), route{"FUNCTION", subcommand}.with(args...)
		c.Expect("-NOPERM …'function|"+subcommand+"' command", command...)
		for _, route := range scripted[1:] {
			c.Expect("+OK", route.with("SET", "app:1", "v")...)
			c.Expect("-ERR …", route.with(command...)...)
		}
		c.Expect("-NOPERM …", viaEval.with("PING")...)
		if reply := logIn(t, server, documented+" +function|"+subcommand).Do(command...); strings.HasPrefix(reply.Text, "NOPERM") {
			t.Errorf("+function|%s gave %v", subcommand, reply)
		}
	}

	c := logIn(t, server, documented+" +function|trace +function|dryrun")
	server.Dial(t).Expect("+OK", "SET", "other", "hidden")
	for _, subcommand := range []string{"TRACE", "DRYRUN"} {
		c.Expect(`["reply" nil "error" "ERR ACL failure in script: …`, "FUNCTION", subcommand, "lua_do", "0", "GET", "other")
		c.Expect("-NOPERM …key", "FUNCTION", subcommand, "lua_do", "1", "other", "PING")
	}

	c = logIn(t, server, "+ping +fcall|wasm_do")
	c.Expect("+PONG", viaWASM.with("PING")...)
	c.Expect("-NOPERM …", viaLua.with("PING")...)
}

func TestSubscriptionsEndWithTheirPermission(t *testing.T) {
	server := start(t)
	admin := server.Dial(t)
	for command, name := range map[string]string{"SUBSCRIBE": "news.1", "SSUBSCRIBE": "news.1", "PSUBSCRIBE": "news.*"} {
		c := logIn(t, server, "+@all &news.*")
		c.Expect("-NOPERM …channel", command, name, "*")
		c.Expect("[… :1]", command, name)
		admin.Expect("+OK", "ACL", "SETUSER", "ada", "resetchannels", "(&news.*)")
		c.Expect(`["pong" ""]`, "PING")
		admin.Expect("+OK", "ACL", "SETUSER", "ada", "clearselectors")
		expectClosed(t, c)
	}
}

func TestStrangerCanOnlyLogIn(t *testing.T) {
	server := start(t, "requirepass", "secret")
	admin, stranger := server.Dial(t), server.Dial(t)
	admin.Expect("+OK", "AUTH", "secret")
	for _, command := range admin.Do("COMMAND").Items {
		for _, row := range append(command.Items[9].Items, command) {
			args := strings.Split(row.Items[0].Text, "|")
			for arity := number(t, strings.TrimPrefix(row.Items[1].Text, "-")); len(args) < arity; {
				args = append(args, "1")
			}
			if !slices.Contains([]string{"auth", "hello", "quit", "reset"}, args[0]) && len(row.Items[9].Items) == 0 {
				stranger.Expect("-…NOAUTH …", args...)
			}
		}
	}

	admin.Expect("+OK", "ACL", "SETUSER", "ada", "off", ">one", ">two", "+@all")
	for _, wrong := range [][]string{{"default", "Secret"}, {"default", ""}, {"nobody", "secret"}, {"ada", "one"}} {
		stranger.Expect("-WRONGPASS …", route{"AUTH"}.with(wrong...)...)
		stranger.Expect("-WRONGPASS …", route{"HELLO", "3", "AUTH"}.with(wrong...)...)
		stranger.Expect("-NOAUTH …", "PING")
		admin.Expect(`[["count" :2 "reason" "auth" "context" "toplevel" "object" "AUTH" "username" "`+wrong[0]+`" …`, "ACL", "LOG")
		admin.Expect("+OK", "ACL", "LOG", "RESET")
	}
	admin.Expect("+OK", "ACL", "SETUSER", "ada", "on", "<one")
	stranger.Expect("-WRONGPASS …", "AUTH", "ada", "one")
	stranger.Expect("%[…]", "HELLO", "3", "AUTH", "ada", "two")
	stranger.Expect("-WRONGPASS …", "AUTH", "wrong")
	stranger.Expect(`"ada"`, "ACL", "WHOAMI")
}

func TestStrangerIsHeldToAFewKilobytes(t *testing.T) {
	server := start(t, "requirepass", "secret")
	admin := server.Dial(t)
	admin.Expect("+OK", "AUTH", "secret")
	server.Dial(t).Expect("-WRONGPASS …", "AUTH", strings.Repeat("p", 16<<10))
	server.Dial(t).Expect("-ERR Protocol error: unauthenticated bulk length", "AUTH", strings.Repeat("p", 16<<10+1))
	flood := func(first, unit string) {
		c := server.Dial(t)
		c.SendRaw(first)
		time.Sleep(20 * time.Millisecond)                 // for it to be read alone
		for sent := 0; sent < 64<<20; sent += len(unit) { // the sockets hold a few megabytes
			if _, err := c.Write([]byte(unit)); err != nil {
				return
			}
		}
		t.Errorf("the server took 64 MB of %.20q after %q", unit, first)
	}
	flood("", strings.Repeat("x", 1000))
	flood("*10\r\n", "$16000\r\n"+strings.Repeat("x", 16000)+"\r\n")
	flood("", strings.Repeat("PING\r\n", 1000)) // and it reads no reply
	admin.Expect("+OK", "CLIENT", "PAUSE", "600000")
	flood("AUTH guess\r\n", strings.Repeat("x", 1000))
}

func TestSettingsThatNameFilesAreFixed(t *testing.T) {
	c, found := start(t).Dial(t), 0
	for _, setting := range config.Settings() {
		for _, suffix := range []string{"file", "filename", "dir", "dirname", "socket"} {
			if strings.HasSuffix(setting.Name, suffix) && !setting.Inert() {
				found++
				c.Expect("-ERR …can't set immutable config", "CONFIG", "SET", setting.Name, "elsewhere")
			}
		}
	}
	if found < 9 {
		t.Errorf("only %d settings name files", found)
	}
}
