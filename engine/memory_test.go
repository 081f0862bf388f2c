package engine_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func usedMemory(t *testing.T, c *enginetest.Conn) int {
	t.Helper()
	used, err := strconv.Atoi(c.Info("used_memory"))
	if err != nil {
		t.Fatal(err)
	}
	return used
}

func TestEvictionPolicies(t *testing.T) {
	const limit = 2 << 20
	value := strings.Repeat("v", 1000)
	for _, policy := range []string{"allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"} {
		t.Run(policy, func(t *testing.T) {
			c := start(t, "maxmemory", strconv.Itoa(limit), "maxmemory-policy", policy).Dial(t)
			c.Do("SET", "lasting", value)
			c.Do("SET", "favourite", value, "EX", "100000")
			for i := range 3000 {
				c.Send("SET", strconv.Itoa(i), value, "EX", "1000")
				c.Send("TOUCH", "favourite")
				c.ExpectNext("+OK")
				c.Receive()
			}
			if used := usedMemory(t, c); used > limit || used < limit*9/10 {
				t.Errorf("%d bytes are used", used)
			}
			if strings.HasPrefix(policy, "volatile") {
				c.Expect(":1", "EXISTS", "lasting")
			}
			if strings.HasSuffix(policy, "lfu") || strings.HasSuffix(policy, "ttl") {
				c.Expect(":1", "EXISTS", "favourite")
			}
		})
	}
}

func TestFullMemory(t *testing.T) {
	c := start(t).Dial(t)
	c.Do("MSET", "a", "1", "b", "2")
	c.Do("MULTI")
	c.Do("CONFIG", "SET", "maxmemory", "1")
	c.Do("SET", "c", "3")
	c.Expect("[+OK +OK]", "EXEC")

	const oom = "-OOM command not allowed…"
	c.Expect(oom, "SET", "k", "v")
	c.Expect(`"1"`, "GET", "a")
	c.Expect(oom, "EVAL", "return redis.call('SET', 'k', 'v')", "0")
	c.Expect("+OK", "EVAL", "redis.call('DEL', 'b') return redis.call('SET', 'k', 'v')", "0")
	c.Expect(oom, "EVAL", "#!lua\nreturn 1", "0")
	c.Expect(":1", "EVAL", "#!lua flags=no-writes\nreturn 1", "0")
	c.Expect("+OK", "EVAL", "#!lua flags=allow-oom\nreturn redis.call('SET', 'k', 'v')", "0")
}

func TestUsedMemoryFollowsTheHeap(t *testing.T) {
	liveHeap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, command := range map[string]string{
		"strings":      "'SET', 'key:' .. i, 'a small value'",
		"expiring":     "'SET', 'key:' .. i, ('x'):rep(i % 500), 'EX', 1000",
		"small hashes": "'HSET', 'key:' .. i, 'name', 'ada', 'visits', i",
		"large hash":   "'HSET', 'key', 'field:' .. i, i",
		"list":         "'RPUSH', 'key', 'element:' .. i",
		"set":          "'SADD', 'key', 'member:' .. i",
		"sorted set":   "'ZADD', 'key', i * 7919 % 100003, 'member:' .. i",
		"stream":       "'XADD', 'key', '*', 'field', 'value:' .. i",
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t).Dial(t)
			c.Do("EVAL", "return 1", "0") // the Lua state is made on first use
			heap, used := liveHeap(), usedMemory(t, c)
			c.Expect("nil", "EVAL", "for i = 1, 100000 do redis.call("+command+") end", "0")
			heap, used = liveHeap()-heap, usedMemory(t, c)-used
			if ratio := float64(used) / float64(heap); ratio < 0.75 || ratio > 1.25 {
				t.Errorf("used_memory rose by %d, and the heap by %d", used, heap)
			}
		})
	}
}
