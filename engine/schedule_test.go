package engine_test

import (
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

const writeThenSpin = "redis.call('SET', 'k', 'lost') while true do end"

// awaitCall waits until a call is in progress.
func awaitCall(t *testing.T, c *enginetest.Conn) {
	t.Helper()
	enginetest.Eventually(t, "the call to start", func() bool { return !c.Do("FUNCTION", "STATS").Items[1].Null })
}

func TestOthersWaitForALongCallInOrder(t *testing.T) {
	for _, processors := range []int{1, 2} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(processors))
		server := start(t, "busy-reply-threshold", "0")
		caller, killer := server.Dial(t), server.Dial(t)
		caller.SendRaw("APPEND order 0\r\nEVAL \"" + writeThenSpin + "\" 0\r\nAPPEND order 9\r\n")
		awaitCall(t, killer)
		var waiters []*enginetest.Conn
		for i := range 3 {
			waiter := server.Dial(t)
			waiter.SendRaw("HELLO 2\r\nAPPEND order " + strconv.Itoa(i+1) + "\r\n")
			waiter.Receive() // so its APPEND has arrived
			waiters = append(waiters, waiter)
		}
		waiters[1].Close() // what a client sent before it left still runs

		killer.Expect("+OK", "SCRIPT", "KILL")
		caller.ExpectNext(":1")
		caller.ExpectNext("-ERR Script killed by user…")
		caller.ExpectNext(":5")
		waiters[0].ExpectNext(":2")
		killer.Expect(`["01239" nil]`, "MGET", "order", "k")
		killer.Expect("-NOTBUSY …", "FUNCTION", "KILL")
	}
}

func TestBusyReachesThoseWhoWereWaiting(t *testing.T) {
	server := start(t, "busy-reply-threshold", "100")
	caller, other := server.Dial(t), server.Dial(t)
	caller.Send("EVAL", writeThenSpin, "0")
	awaitCall(t, other)
	other.Expect("-BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.", "GET", "k")
	other.Expect("+OK", "MULTI")
	other.Expect("-BUSY …", "INCR", "n")
	other.Expect("-EXECABORT Transaction discarded because of: BUSY …", "EXEC")
	other.Expect("+OK", "FUNCTION", "KILL")
	other.Expect("nil", "GET", "k")
}

func TestOnlyTheStoppedCallOfATransactionIsUndone(t *testing.T) {
	server := start(t, "script-time-limit", "20")
	c, subscriber := server.Dial(t), server.Dial(t)
	subscriber.Do("SUBSCRIBE", "c")
	c.Do("MULTI")
	c.Do("SET", "k", "kept")
	c.Do("EVAL", "redis.call('PUBLISH', 'c', 'lost') "+writeThenSpin, "0")
	c.Do("PUBLISH", "c", "sent")
	c.Do("GET", "k")
	c.Expect(`[+OK -ERR Script killed: … script-time-limit (20 ms) :1 "kept"]`, "EXEC")
	subscriber.ExpectNext(`["message" "c" "sent"]`)
}

func TestHowACallEndsDecidesItsWrites(t *testing.T) {
	c := start(t, "script-memory-limit", "4mb").Dial(t)
	const atomic = "#!lua flags=atomic\n"
	for _, test := range []struct{ shebang, ending, reply, value string }{
		{"", "return redis.error_reply('MY error')", "-MY error", `"new"`},
		{"", "error('raised')", "-ERR …raised…", `"new"`},
		{atomic, "return 1", ":1", `"new"`},
		{atomic, "return redis.error_reply('MY error')", "-MY error", `"old"`},
		{atomic, "redis.call('INCR', 'k')", "-ERR value is not an integer…", `"old"`},
		{"", "while true do redis.call('INCR', 'n') end", "-ERR …script-memory-limit…", `"old"`},
		{"", "local v = ('x'):rep(1e5) while true do redis.call('SET', 'n', v) end", "-ERR …script-memory-limit…", `"old"`},
	} {
		c.Do("SET", "k", "old")
		c.Expect(test.reply, "EVAL", test.shebang+"redis.call('SET', 'k', 'new') "+test.ending, "0")
		c.Expect(test.value, "GET", "k")
	}

	// A value that is only kept for undo is not the call's.
	c.Do("SET", "huge", strings.Repeat("x", 8<<20))
	c.Expect(":1", "EVAL", "redis.call('APPEND', 'huge', 'y') redis.call('RENAME', 'huge', 'h') return redis.call('DEL', 'h')", "0")
}

func TestCallerThatLeavesDoesNotStopItsCall(t *testing.T) {
	server := start(t, "busy-reply-threshold", "1")
	caller, other := server.Dial(t), server.Dial(t)
	caller.Send("EVAL", writeThenSpin, "0")
	awaitCall(t, other)
	caller.Close()
	other.Expect("-BUSY …", "PING")
	other.Expect("+OK", "SCRIPT", "KILL")
	awaitInfo(t, other, "connected_clients", "1")
}

// Calls that outlast their slice are still atomic, whatever else is going on.
func TestLongCallsStayAtomic(t *testing.T) {
	const clients, calls = 6, 10
	server := start(t, "busy-reply-threshold", "0")
	var group sync.WaitGroup
	for range clients {
		client := server.Client(t)
		group.Go(func() {
			for range calls {
				const script = `local n = tonumber(redis.call('GET', 'n') or 0)
					for i = 1, 100000 do end
					return redis.call('SET', 'n', n + 1)`
				if err := client.Eval(t.Context(), script, nil).Err(); err != nil {
					t.Error(err)
				}
				client.Incr(t.Context(), "n")
			}
		})
	}
	group.Wait()
	server.Dial(t).Expect(strconv.Quote(strconv.Itoa(2*clients*calls)), "GET", "n")
}

func TestLibraryLoadsInsideATransaction(t *testing.T) {
	c := start(t).Dial(t)
	c.Do("MULTI")
	c.Expect("+QUEUED", "FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('f', function() return 7 end)")
	c.Expect("+QUEUED", "FUNCTION", "LOAD", "REPLACE", "#!lua name=lib\nnot lua")
	c.Do("FCALL", "f", "0")
	c.Expect(`["lib" -ERR Error compiling function… :7]`, "EXEC")
}

func TestASlowCommandInAPipelineIsLogged(t *testing.T) {
	c := start(t).Dial(t)
	c.Do("CONFIG", "SET", "slowlog-log-slower-than", "1000")
	c.Do("EVAL", "for i = 1, 200000 do redis.call('SADD', 'set', 'm' .. i) end", "0")
	c.Do("SLOWLOG", "RESET")
	c.SendRaw("SPOP none\r\nSPOP set 100000\r\nPING\r\n") // the second SPOP is not in the sample
	for range 3 {
		c.Receive()
	}
	c.Expect(`…["SPOP" "set" "100000"]…`, "SLOWLOG", "GET")
}
