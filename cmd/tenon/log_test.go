package main

import (
	"strings"
	"syscall"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func TestLogFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("tenon.log", "earlier\n")
	server := u.start("exec tenon serve --logfile tenon.log --requirepass hunter --port " + u.port())
	enginetest.Eventually(t, "the server to be ready", func() bool { return strings.Contains(u.read("tenon.log"), "ready") })
	conn := u.server.Dial(t)
	conn.Expect("-WRONGPASS…", "AUTH", "hunter2")
	conn.Expect("+OK", "AUTH", "hunter")
	say := func(text string) { conn.Expect("nil", "EVAL", "redis.log(redis.LOG_VERBOSE, ARGV[1])", "0", text) }
	say("unheard")
	conn.Expect("+OK", "CONFIG", "SET", "loglevel", "debug", "masterauth", "hunter3")
	say("one\nlevel=ERROR")
	if log := u.read("tenon.log"); !enginetest.Matches(`earlier`+"\n"+`…"one\nlevel=ERROR"`+"\n", log) ||
		strings.Contains(log, "unheard") || strings.Contains(log, "hunter") {
		t.Errorf("got:\n%s", log)
	}

	u.expect("mv tenon.log tenon.log.1", "")
	server.signal(syscall.SIGHUP)
	say("rotated")
	u.expectError("tenon serve --logfile tenon.log --port "+u.port(), "Error: another server…")
	if log := u.read("tenon.log"); !enginetest.Matches(`…rotated…level=ERROR msg="Tenon has stopped" cause="another server…`, log) {
		t.Errorf("got:\n%s", log)
	}
	conn.Expect("+PONG", "PING")
}
