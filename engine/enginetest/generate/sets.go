package generate

import (
	"strconv"
	"strings"
)

func init() {
	register(family{
		keys: map[string][]string{"set": {"set1", "set2", "set3"}},
		pools: map[string]pool{
			"member":       oneOf("0", "1", "2", "7", "130", "-5", "-40", "07", "9223372036854775807", "m1", "m2", "m130", "", strings.Repeat("m", 300)),
			"manyintegers": many(func(n int) []string { return []string{strconv.Itoa(n * 7 % 601)} }),
			"manymembers":  many(func(n int) []string { return []string{"m" + strconv.Itoa(n)} }),
		},
		templates: map[Comparison][]string{
			Exact: {
				"SADD <set> <member> [<member>]*", "SADD|SADD|SREM <set> <manyintegers>|<manymembers>", "SREM <set> <member> [<member>]*",
				"SMOVE <set> <set> <member>", "SCARD <set>", "SISMEMBER <set> <member>", "SMISMEMBER <set> <member> [<member>]*",
				"SUNIONSTORE|SINTERSTORE|SDIFFSTORE <set> <set> [<set>]*", "SINTERCARD 2|2|2|1|0|3 <set> <set> [LIMIT <popcount>]",
			},
			Unordered: {"SMEMBERS <set>", "SUNION|SINTER|SDIFF <set> [<set>]*"},
			Shape:     {"SRANDMEMBER <set> [<count>]", "SSCAN <set> 0 [MATCH <pattern>] [COUNT <count>]"},
			Diverges:  {"SPOP <set> [<popcount>]"},
		},
	})
}
