package main

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

// helpers runs each typed helper on an empty keyspace, and lists those that gave
// something unexpected.
func helpers(c *tenon.Call, _ none) (wrong []string, _ error) {
	want := func(expected string) func(...any) {
		return func(results ...any) {
			got := strings.TrimSuffix(fmt.Sprintln(results...), "<nil>\n")
			if got = strings.TrimSuffix(got, " "); got != expected {
				wrong = append(wrong, fmt.Sprintf("got %s, want %s", got, expected))
			}
		}
	}
	want("")(c.Set("s", 1.5))
	want("1.5")(c.Get("s"))
	want("4")(c.IncrByFloat("s", 2.5))
	want("5")(c.Incr("s"))
	want("-2")(c.IncrBy("s", -7))
	want("3")(c.Append("s", true))
	want("[-21 ]")(c.MGet("s", "missing"))
	want("false")(c.SetNX("s", "x", 0))
	want("true")(c.SetNX("t", "x", time.Hour))
	want("1h0m0s true")(c.TTL("t"))
	want("true")(c.Persist("t"))
	want("0s false")(c.TTL("t"))
	want("")(c.SetEx("t", []byte("y"), time.Minute))
	want("true")(c.Expire("t", time.Second))
	want("")(c.Rename("t", "u"))
	want("string")(c.Type("u"))
	want("y")(c.GetDel("u"))
	want("true")(c.ExpireAt("s", time.Unix(1, 0)))
	want("false")(c.Exists("s"))
	want("0")(c.Publish("news", "hello"))

	want("2")(c.HSet("h", "a", 1, "b", uint8(2)))
	want("11")(c.HIncrBy("h", "a", 10))
	want("2")(c.HGet("h", "b"))
	want("[ 11]")(c.HMGet("h", "z", "a"))
	want("map[a:11 b:2]")(c.HGetAll("h"))
	want("1")(c.HDel("h", "a", "z"))
	want("true")(c.HExists("h", "b"))
	want("1")(c.HLen("h"))

	want("3")(c.RPush("l", []int{2, 3, 2}))
	want("5")(c.LPush("l", 1, 0))
	want("2")(c.LRem("l", 0, 2))
	want("[0 1 3]")(c.LRange("l", 0, -1))
	want("0")(c.LPop("l"))
	want("")(c.LTrim("l", 0, 0))
	want("1")(c.LLen("l"))
	want("1")(c.RPop("l"))

	want("2")(c.SAdd("set", "a", "b"))
	want("1")(c.SRem("set", "a"))
	want("true")(c.SIsMember("set", "b"))
	want("[b]")(c.SMembers("set"))
	want("1")(c.SCard("set"))

	want("true")(c.ZAdd("z", 1, "a"))
	want("2.5")(c.ZIncrBy("z", 2.5, "b"))
	want("true")(c.ZAdd("z", math.Inf(1), "c"))
	want("2.5 true")(c.ZScore("z", "b"))
	want("0 false")(c.ZRank("z", "missing"))
	want("[{a 1} {b 2.5}]")(c.ZRange("z", 0, 1))
	want("[{c +Inf}]")(c.ZRevRange("z", 0, 0))
	want("[{a 1}]")(c.ZRangeByScore("z", math.Inf(-1), 2))
	want("[{a 1}]")(c.ZPopMin("z", 1))
	want("1")(c.ZRemRangeByScore("z", 2, 3))
	want("1")(c.ZCard("z"))
	want("1")(c.ZRem("z", "c"))

	id, err := c.XAdd("x", "f", "v")
	want("[{" + id + " map[f:v]}]")(c.XRange("x", "-", "+"))
	want("1")(c.XLen("x"))
	want("1")(c.XDel("x", id))
	want("3")(c.Del("h", "set", "x"))
	return wrong, err
}
