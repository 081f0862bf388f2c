package main

import (
	"strings"
	"syscall"
	"testing"
)

func (p *process) stop() {
	p.signal(syscall.SIGTERM)
	p.wait()
}

func TestRewriteLastsThroughARestart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("tenon.toml", "# Mine.\nmaxmemory = \"1gb\" # plenty\nusers = [\"old on >x\"]\n")
	server := u.serve("--config tenon.toml")
	conn := u.server.Dial(t)
	if path := conn.Info("config_file"); !strings.HasPrefix(path, "/") || !strings.HasSuffix(path, "/tenon.toml") {
		t.Errorf("config_file is %q", path)
	}
	conn.Expect("+OK", "CONFIG", "SET", "maxmemory", "2gb", "requirepass", "first")
	conn.Expect("+OK", "CONFIG", "REWRITE")
	if text := u.read("tenon.toml"); !strings.HasPrefix(text, "# Mine.\nmaxmemory = \"2gb\" # plenty\nusers = [\"old on >x\"]\n") {
		t.Errorf("got:\n%s", text)
	}

	conn.Expect("+OK", "ACL", "SETUSER", "app", "on", ">two words", `~a"#\*`, "+get", "(+set ~b)")
	conn.Expect("+OK", "ACL", "SETUSER", "default", "-flushall")
	conn.Expect(":1", "ACL", "DELUSER", "old")
	users := conn.Do("ACL", "LIST").String()
	conn.Expect("+OK", "MULTI")
	conn.Expect("+QUEUED", "CONFIG", "REWRITE")
	conn.Expect("[+OK]", "EXEC")
	restart := func(password string) {
		server.stop()
		if log := server.stderr.String(); strings.Contains(log, "first") || strings.Contains(log, "two words") {
			t.Errorf("a password is in the log:\n%s", log)
		}
		server = u.serve("--config tenon.toml")
		conn = u.server.Dial(t)
		conn.Expect("-NOAUTH…", "PING")
		conn.Expect("+OK", "AUTH", password)
	}
	restart("first")
	conn.Expect(users, "ACL", "LIST")
	conn.Expect(`["maxmemory" "2147483648"]`, "CONFIG", "GET", "maxmemory")

	// The default user's saved rules do not hide a later change of requirepass.
	u.edit("tenon.toml", "first", "second")
	restart("second")
	conn.Expect("-WRONGPASS…", "AUTH", "first")

	// Nor does requirepass bring back a password that was taken away.
	conn.Expect("+OK", "ACL", "SETUSER", "default", "<second", ">third")
	conn.Expect("+OK", "CONFIG", "REWRITE")
	restart("third")
	conn.Expect("-WRONGPASS…", "AUTH", "second")
	server.await("requirepass has no effect")
}

func TestRewriteLeavesTheACLFileAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("users.acl", "user ada on >x\n")
	u.write("tenon.toml", "aclfile = 'users.acl'\nusers = ['bob']\n")
	u.expectError("tenon serve --config tenon.toml --port "+u.port(), "Error: both aclfile and users are set…")
	u.edit("tenon.toml", "'bob'", "")
	server := u.serve("--config tenon.toml")
	conn := u.server.Dial(t)
	conn.Expect("+OK", "ACL", "SETUSER", "eve")
	conn.Expect("+OK", "CONFIG", "REWRITE")
	server.await("ACL SAVE keeps them")
	if text := u.read("tenon.toml") + u.read("users.acl"); strings.Contains(text, "eve") {
		t.Errorf("got:\n%s", text)
	}
}

func TestImportedServerIsAsLockedAsRedis(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("redis.conf", `# Locked down.
bind 127.0.0.1 -::1
daemonize yes
requirepass root
rename-command FLUSHALL ""
rename-command DEBUG ""
user app on ">two words" ~app:* alldbs +get -module (+@all ~other:*)
`)
	u.expectError("tenon serve --config redis.conf", "Error: redis.conf: line 2 …'tenon config import' converts it")
	u.expect("tenon config import redis.conf -o tenon.toml 2>&1", "…Note: redis.conf:3: daemonize: …tenon.service…")
	u.expectError("tenon config import redis.conf -o tenon.toml", "Error: …file exists")
	u.expect("tenon config import redis.conf", strings.TrimSpace(u.read("tenon.toml")))

	u.serve("--config tenon.toml")
	conn := u.server.Dial(t)
	conn.Expect("-NOAUTH…", "PING")
	for _, login := range [][]string{{"AUTH", "root"}, {"AUTH", "app", "two words"}} {
		conn.Expect("+OK", login...)
		conn.Expect("+OK", "SET", "other:1", "v")
		conn.Expect("-NOPERM…", "FLUSHALL")
		conn.Expect("-NOPERM…", "ACL", "SETUSER", "default", "+flushall")
		conn.Expect("-…", "EVAL", "return redis.call('flushall')", "0")
	}
	conn.Expect("-NOPERM…", "SET", "app:1", "v")
}
