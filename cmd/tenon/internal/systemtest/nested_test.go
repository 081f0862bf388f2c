package systemtest

import "testing"

func TestANestedCallNeedsTheRightToCall(t *testing.T) {
	const refused = "-ERR ACL failure in script: User ada has no permissions to run the 'fcall' command…"
	server := start(t)
	admin, c := server.Dial(t), server.Dial(t)
	admin.Do("FUNCTION", "LOAD", `#!lua name=lib
		redis.register_function('writer', function() return 1 end)
		redis.register_function{function_name = 'reader', callback = function() return 2 end, flags = {'no-writes'}}`)
	admin.Expect("+OK", "ACL", "SETUSER", "ada", "on", "nopass", "+eval")
	c.Expect("+OK", "AUTH", "ada", "any")
	for _, step := range []struct{ rule, writer, reader string }{
		{"+ping", refused, refused}, {"+fcall_ro", refused, ":2"}, {"+fcall|writer", ":1", ":2"},
	} {
		admin.Expect("+OK", "ACL", "SETUSER", "ada", step.rule)
		c.Expect(step.writer, "EVAL", "return redis.fcall('writer', {}, {})", "0")
		c.Expect(step.reader, "EVAL", "return redis.fcall('reader', {}, {})", "0")
	}
}
