package generate

import (
	"strconv"
	"strings"
)

func init() {
	register(family{
		keys: map[string][]string{"list": {"l1", "l2"}},
		pools: map[string]pool{
			"element":      oneOf("0", "1", "2", "7", "-3", "2.5", "a", "", strings.Repeat("e", 300), strings.Repeat("E", 3000)),
			"manyelements": many(func(n int) []string { return []string{strconv.Itoa(n * n % 11)} }),
			"position": oneOf("0", "0", "1", "2", "5", "70", "200", "-1", "-1", "-2", "-5", "-150",
				"9223372036854775807", "-9223372036854775807", "-9223372036854775808"),
			"popcount": oneOf("0", "1", "1", "2", "3", "5", "50", "-1", "9223372036854775807"),
			"side":     oneOf("LEFT", "RIGHT", "left"),
			"wait":     oneOf("0", "0", "0.001", "1", "1", "-1", "1e30"),
		},
		templates: map[Comparison][]string{
			Exact: {
				"LPUSH|RPUSH <list> <element> [<element>]*", "LPUSH|RPUSH <list> <manyelements>", "LPUSHX|RPUSHX <list> <element> [<element>]*",
				"LPOP|RPOP <list> [<popcount>]", "LINSERT <list> BEFORE|AFTER <element> <element>", "LSET <list> 0|1|70|200|-1|-5|-150 <element>",
				"LREM <list> <position> <element>", "LTRIM <list> 0|1|3 -1|-2|-9|100", "LLEN <list>", "LINDEX <list> <position>",
				"LRANGE <list> <position> <position>", "LPOS <list> <element> [RANK <position>] [COUNT <popcount>] [MAXLEN <popcount>]",
				"LMOVE <list> <list> <side> <side>", "RPOPLPUSH <list> <list>", "BLMOVE <list> <list> <side> <side> <wait>",
				"BRPOPLPUSH <list> <list> <wait>", "BLPOP|BRPOP <list> [<list>] <wait>",
				"LMPOP 2 <list> <list> <side> [COUNT <popcount>]", "BLMPOP <wait> 1 <list> <side> [COUNT <popcount>]",
			},
		},
		rare: []string{"LTRIM <list> <position> <position>", "LMPOP <popcount> <list> [<list>] <side> [COUNT <popcount>]*"},
	})
}
