package engine_test

import (
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func block(t *testing.T, server *enginetest.Server, nth, request string) *enginetest.Conn {
	t.Helper()
	c := server.Dial(t)
	c.SendRaw(request + "\r\n")
	awaitInfo(t, server.Dial(t), "blocked_clients", nth)
	return c
}

func TestBlockedClientsAreServedInOrderAfterCommit(t *testing.T) {
	server := start(t)
	first := block(t, server, "1", "BLPOP list 0\r\nPING")
	gone := block(t, server, "2", "BLPOP list 0")
	last := block(t, server, "3", "BLPOP other list 0")
	writer := server.Dial(t)
	gone.Close()
	awaitInfo(t, writer, "blocked_clients", "2")

	writer.Expect("-ERR undone", "EVAL", "#!lua flags=atomic\nredis.call('RPUSH', 'list', 'lost') return {err='ERR undone'}", "0")
	writer.Expect(":3", "EVAL", "redis.call('RPUSH', 'list', 'a', 'b', 'c') return redis.call('LLEN', 'list')", "0")
	first.ExpectNext(`["list" "a"]`)
	first.ExpectNext("+PONG")
	last.ExpectNext(`["list" "b"]`)
	writer.Expect(`["c"]`, "LRANGE", "list", "0", "-1")
}

func TestServingOneClientWakesTheNext(t *testing.T) {
	server := start(t)
	end := block(t, server, "1", "BLPOP c 0")
	block(t, server, "2", "BLMOVE b c LEFT LEFT 0")
	block(t, server, "3", "BLMOVE a b LEFT LEFT 0")
	server.Dial(t).SendRaw("SELECT 1\r\nRPUSH a x\r\nSWAPDB 0 1\r\n")
	end.ExpectNext(`["c" "x"]`)
}

func TestBlockingEnds(t *testing.T) {
	server := start(t)
	c := server.Dial(t)
	c.Expect("*nil", "BLPOP", "list", "0.001")
	c.Expect("nil", "EVAL", "return redis.call('BLPOP', 'list', 0)", "0")

	admin, id := server.Dial(t), c.Do("CLIENT", "ID").Text
	c.Send("BLPOP", "list", "0")
	awaitInfo(t, admin, "blocked_clients", "1")
	admin.Expect("+OK", "SET", "list", "another type wakes nobody")
	admin.Expect(":1", "CLIENT", "UNBLOCK", id, "ERROR")
	c.ExpectNext("-UNBLOCKED …")
}

func TestPauseHoldsBlockedClientsBack(t *testing.T) {
	server := start(t)
	waiter, admin := block(t, server, "1", "BLMOVE from to LEFT LEFT 0"), server.Dial(t)
	admin.SendRaw("MULTI\r\nSET to expired PXAT 1\r\nRPUSH from x y\r\nCLIENT PAUSE 600000 WRITE\r\nEXEC\r\n")
	for range 5 {
		admin.Receive()
	}
	block(t, server, "2", "BLPOP from 0").Close()
	awaitInfo(t, admin, "blocked_clients", "1")
	admin.Expect(":2", "LLEN", "from")
	admin.Expect("+OK", "CLIENT", "UNPAUSE")
	waiter.ExpectNext(`"x"`)
	admin.Expect(`["y"]`, "LRANGE", "from", "0", "-1")
	admin.Expect(":2", "DBSIZE")
}
