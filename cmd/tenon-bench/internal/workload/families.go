package workload

import (
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
)

// family is the workloads on one collection. In its commands, <size> is the number
// of elements.
type family struct {
	name         string
	fill, finish []load.Call
	cycles       [][]load.Call
}

var families = []family{
	{name: "hash", fill: cycle("HSET h field:<element> "+value, ":1"), cycles: [][]load.Call{
		cycle("HGET h field:<element>", valueReply),
		cycle("HSET h field:<element> "+value, ":0"),
		cycle("HSET h new:<random> "+value, ":", "HDEL h new:<random>", ":"),
	}},
	{name: "list", fill: cycle("RPUSH l "+value, ":"), cycles: [][]load.Call{
		cycle("LPUSH l "+value, ":", "RPOP l", valueReply),
		cycle("LRANGE l 0 9", "*10\r\n"+valueReply),
		cycle("LINDEX l <element>", valueReply),
	}},
	{name: "set", fill: cycle("SADD s member:<element>", ":1"), cycles: [][]load.Call{
		cycle("SISMEMBER s member:<element>", ":1"),
		cycle("SADD s new:<random>", ":", "SREM s new:<random>", ":"),
		cycle("SRANDMEMBER s 3", "*3\r\n"),
	}},
	{name: "zset", fill: cycle("ZADD z <digits> member:<element>", ":1"), cycles: [][]load.Call{
		cycle("ZSCORE z member:<element>", "$6\r\n"),
		cycle("ZRANK z member:<element>", ":"),
		cycle("ZRANGE z 0 9 WITHSCORES", "*20\r\n"),
		cycle("ZADD z <digits> member:<element>", ":0"),
		cycle("ZADD z <digits> new:<random>", ":", "ZREM z new:<random>", ":"),
	}},
	{
		name: "stream", fill: cycle("XADD x <element>-1 field "+value, "$"),
		// Every entry is pending.
		finish: cycle("XGROUP CREATE x g 0", "+OK", "XREADGROUP GROUP g c STREAMS x >", "*1\r\n"),
		cycles: [][]load.Call{
			cycle("XRANGE x <element> + COUNT 1", "*1\r\n"),
			cycle("XREVRANGE x + - COUNT 10", "*10\r\n"),
			cycle("XREAD COUNT 1 STREAMS x <element>", "*1\r\n"),
			cycle("XPENDING x g - + 5", "*5\r\n"),
			cycle("XACK x g <element>-1", ":", "XCLAIM x g c 0 <element>-1 FORCE JUSTID", "*1\r\n"),
		},
	},
	{
		name: "stream", fill: cycle("XADD x * field "+value, "$"), finish: cycle("XGROUP CREATE x g $", "+OK"),
		cycles: [][]load.Call{
			cycle("XADD x MAXLEN ~ <size> * field "+value, "$", "XREADGROUP GROUP g c COUNT 1 NOACK STREAMS x >", "*"),
			cycle("XADD x MAXLEN <size> * field "+value, "$"),
		},
	},
	{name: "bitmap", fill: cycle("SETBIT b <element> 1", ":0"), cycles: [][]load.Call{
		cycle("GETBIT b <element>", ":1"),
		cycle("BITCOUNT b", ":"),
		cycle("SETBIT b <element> 0", ":", "SETBIT b <element> 1", ":"),
		cycle("BITFIELD b INCRBY u4 <element> 1", "*1\r\n:"),
	}},
	{name: "hyperloglog", fill: cycle("PFADD p one:<element>", ":", "PFADD q other:<element>", ":"), cycles: [][]load.Call{
		cycle("PFADD p one:<element>", ":0"),
		cycle("PFCOUNT p", ":"),
		cycle("PFMERGE union p q", "+OK", "PFCOUNT union", ":"),
	}},
	{name: "geo", fill: cycle("GEOADD g 13.<digits> 52.<digits> place:<element>", ":1"), cycles: [][]load.Call{
		cycle("GEOADD g 13.<digits> 52.<digits> place:<element>", ":0"),
		cycle("GEOPOS g place:<element>", "*1\r\n*2\r\n"),
		cycle("GEOSEARCH g FROMMEMBER place:<element> BYRADIUS 100 m ASC COUNT 1", "*1\r\n"),
	}},
}

// relay runs the command that it is given, so that the same work is timed from a script.
const relay = "return redis.call(unpack(ARGV))"

// workloads returns each of the family's cycles at one size, direct and from a script.
func (f *family) workloads(sizeName string, size int) (all []Workload) {
	data := Data{Name: f.fill[0].Command + " × " + sizeName, Size: size, Fill: f.fill, Finish: f.finish}
	for _, calls := range f.cycles {
		var names []string
		var direct, scripted []load.Call
		for _, call := range calls {
			name, _, _ := strings.Cut(call.Command, " ")
			command := strings.ReplaceAll(call.Command, "<size>", strconv.Itoa(size))
			names = append(names, name)
			direct = append(direct, load.Call{Command: command, Want: call.Want})
			scripted = append(scripted, load.Call{Command: evalSHA(relay) + "0 " + command, Want: call.Want})
		}
		name := f.name + "/" + strings.Join(names, "+") + "/" + sizeName
		all = append(all,
			Workload{Name: name + "/direct", Data: data, Cycle: direct},
			Workload{Name: name + "/script", Data: data, Cycle: scripted, Script: relay})
	}
	return all
}
