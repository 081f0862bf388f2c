package generate

import (
	"strconv"
	"strings"
)

func init() {
	register(family{
		keys: map[string][]string{"hash": {"h1", "h2"}},
		pools: map[string]pool{
			"field":      oneOf("f0", "f1", "f2", "f3", "f130", "", strings.Repeat("f", 300)),
			"manyfields": many(func(n int) []string { return []string{"f" + strconv.Itoa(n), strconv.Itoa(n)} }),
		},
		templates: map[Comparison][]string{
			Exact: {
				"HSET|HMSET <hash> <field> <value> [<field> <value>]*", "HSET <hash> <manyfields>", "HSETNX <hash> <field> <value>",
				"HINCRBY <hash> <field> <int>", "HINCRBYFLOAT <hash> <field> <float>", "HDEL <hash> <field> [<field>]*",
				"HGET|HEXISTS|HSTRLEN <hash> <field>", "HMGET <hash> <field> [<field>]*", "HLEN <hash>",
			},
			Unordered:      {"HKEYS|HVALS <hash>"},
			UnorderedPairs: {"HGETALL <hash>"},
			Shape:          {"HRANDFIELD <hash> [<count> [WITHVALUES]]", "HSCAN <hash> 0 [MATCH <pattern>] [COUNT <count>] [NOVALUES]"},
		},
	})
}
