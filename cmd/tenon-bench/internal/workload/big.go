package workload

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/load"
)

// big returns the workloads whose requests or replies are large.
func big() []Workload {
	all := append(bigValues("100KB", 100<<10), bigValues("1MB", 1<<20)...)
	all = append(all, bigReplies("10K", 10_000)...)
	all = append(all, bigReplies("100K", 100_000)...)
	all = append(all, Workload{Name: "big/EVAL/cold", Data: Data{Name: "nothing"}, Cycle: coldEval(20 << 10)})
	for i := range all {
		all[i].Unpipelined = true
	}
	return all
}

func bigValues(sizeName string, size int) []Workload {
	text := strings.Repeat(value, size/len(value))
	set := cycle("SET key:<element> "+text, "+OK")
	get := cycle("GET key:<element>", fmt.Sprintf("$%d\r\n%s", size, value))
	data := Data{Name: "strings of " + sizeName, Size: 100, Fill: set}
	return []Workload{
		{Name: "big/GET/" + sizeName, Data: data, Cycle: get, Pure: true},
		{Name: "big/SET/" + sizeName, Data: data, Cycle: set},
	}
}

func bigReplies(sizeName string, size int) []Workload {
	data := Data{Name: "collections of " + sizeName, Size: size, Fill: cycle(
		"RPUSH l "+value, ":", "HSET h field:<element> "+value, ":1", "ZADD z <digits> member:<element>", ":1")}
	array := func(length int) string { return fmt.Sprintf("*%d\r\n", length) }
	return []Workload{
		{Name: "big/LRANGE/" + sizeName, Data: data, Cycle: cycle("LRANGE l 0 -1", array(size)), Pure: true},
		{Name: "big/HGETALL/" + sizeName, Data: data, Cycle: cycle("HGETALL h", array(2*size))},
		{Name: "big/ZRANGE/" + sizeName, Data: data, Cycle: cycle("ZRANGE z 0 -1 WITHSCORES", array(2*size))},
	}
}

// coldEval sends a script that no server has seen. Like those that job queues put
// together, it is mostly functions that one call does not reach: here, the other
// workloads' scripts.
func coldEval(size int) []load.Call {
	paths, _ := fs.Glob(luaFiles, "lua/*.lua")
	var script strings.Builder
	for i := 0; script.Len() < size; i++ {
		source, _ := luaFiles.ReadFile(paths[i%len(paths)])
		_, body, _ := strings.Cut(string(source), "\n")
		fmt.Fprintf(&script, "local function step%d(KEYS, ARGV)\n%s\nend\n", i, body)
	}
	script.WriteString("return redis.call('EXISTS', 'job:<serial>')")
	word := strings.ReplaceAll(script.String(), " ", "\t")
	return cycle("EVAL "+word+" 0", ":0")
}
