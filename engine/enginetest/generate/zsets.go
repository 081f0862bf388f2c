package generate

import "strconv"

// The order of names is defined only among equal scores, so the ranges of names that
// must agree with another server's have a key of their own.
func init() {
	register(family{
		keys: map[string][]string{"zset": {"z1", "z2", "z3"}},
		pools: map[string]pool{
			"score":      oneOf("0", "1", "1", "2", "3", "-1.5", "0.1", "1e17", "1.5e300", "inf", "-inf", "nan"),
			"weight":     oneOf("0", "1", "2", "-1", "0.1", "inf"),
			"limit":      oneOf("0", "1", "(1", "2", "(3", "0.1", "(0", "20", "-inf", "-inf", "+inf", "+inf", "(inf", "1e999", "[1"),
			"name":       oneOf("-", "-", "+", "+", "[m1", "(m1", "[m2", "(m130", "[", "(", "[7", "m1"),
			"manyscores": many(func(n int) []string { return []string{strconv.Itoa(n * 7 % 50), "m" + strconv.Itoa(n)} }),
			"manynames":  many(func(n int) []string { return []string{"0", "m" + strconv.Itoa(n)} }),
		},
		templates: map[Comparison][]string{
			Exact: {
				"ZADD <zset> <score> <member> [<score> <member>]*", "ZADD <zset> [NX|XX|GT|LT|CH|INCR]* <score> <member> [<score> <member>]",
				"ZADD <zset> [GT|CH] <manyscores>", "ZINCRBY <zset> <score> <member>", "ZREM <zset> <member> [<member>]*",
				"ZCARD <zset>", "ZSCORE <zset> <member>", "ZMSCORE <zset> <member> [<member>]*", "ZRANK|ZREVRANK <zset> <member> [WITHSCORE]",

				"ZRANGE <zset> <position> <position> [REV|WITHSCORES]*", "ZREVRANGE <zset> <position> <position> [WITHSCORES] [LIMIT 1 -1|1]",
				"ZRANGE <zset> <limit> <limit> BYSCORE [REV] [LIMIT 0|0|1|3|200 <position>] [WITHSCORES]",
				"ZRANGEBYSCORE|ZREVRANGEBYSCORE <zset> <limit> <limit> [WITHSCORES] [LIMIT 0|0|1|3|200 <position>]",
				"ZRANGESTORE <zset> <zset> <position> <position> [REV]", "ZRANGESTORE <zset> <zset> <limit> <limit> BYSCORE [REV] [LIMIT 0|2 <position>]",
				"ZCOUNT|ZREMRANGEBYSCORE <zset> <limit> <limit>", "ZREMRANGEBYRANK <zset> <position> <position>",

				"ZADD names 0 <member> [0 <member>]*", "ZADD names <manynames>", "ZLEXCOUNT|ZREMRANGEBYLEX names <name> <name>",
				"ZRANGEBYLEX|ZREVRANGEBYLEX names <name> <name> [LIMIT 0|0|1|3|200 <position>]", "ZLEXCOUNT|ZRANGEBYLEX <zset> - +",
				"ZRANGE names <name> <name> BYLEX [REV|WITHSCORES]", "ZRANGESTORE <zset> names <name> <name> BYLEX [REV]",

				"ZPOPMIN|ZPOPMAX <zset> [<popcount>]", "BZPOPMIN|BZPOPMAX <zset> [<zset>] <wait>",
				"ZMPOP 2 <zset> <zset> MIN|MAX [COUNT <popcount>]", "BZMPOP <wait> 1 <zset> MIN|MAX [COUNT <popcount>]",

				"ZUNION|ZINTER 3 <zset> <zset> <zset>|<set> [WEIGHTS <weight> <weight> <weight>] [AGGREGATE SUM|MIN|MAX] [WITHSCORES]",
				"ZUNIONSTORE|ZINTERSTORE <zset> 2 <zset>|<set> <zset> [WEIGHTS <weight> <weight>] [AGGREGATE SUM|MIN|MAX]",
				"ZDIFF 2 <zset>|<set> <zset> [WITHSCORES]", "ZDIFFSTORE <zset> 3 <zset> <zset> <zset>|<set>",
				"ZINTERCARD 2 <zset> <zset>|<set> [LIMIT <popcount>]",
			},
			Shape:    {"ZRANDMEMBER <zset> [<count> [WITHSCORES]]", "ZSCAN <zset> 0 [MATCH <pattern>] [COUNT <count>] [NOSCORES]"},
			Diverges: {"ZREMRANGEBYLEX <zset> <name> <name>"},
		},
		rare: []string{"ZUNION|ZDIFF|ZINTERCARD <popcount> <zset> [<zset>] [WEIGHTS|AGGREGATE|LIMIT 1]"},
	})
}
