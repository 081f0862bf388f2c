package generate

func init() {
	register(family{
		keys: map[string][]string{"string": {"s1", "s2", "s3"}},
		pools: map[string]pool{
			"offset": oneOf("0", "1", "5", "100", "3000", "-1", "536870912"),
		},
		templates: map[Comparison][]string{
			Exact: {
				"GET|GETDEL|STRLEN <string>", "MGET <string> [<key>]*",
				"GETEX <string> [EX|PX <ttl>]", "GETEX <string> [EXAT|PXAT <unixtime>|1] [PERSIST]",
				"SET <string> <value> [NX|XX] [GET] [KEEPTTL]", "SET <string> <value> [EX|PX <ttl>] [EXAT|PXAT <unixtime>] [NX|XX|GET]",
				"SETNX|GETSET|APPEND <string> <value>", "SETEX|PSETEX <string> <ttl> <value>",
				"MSET|MSETNX <string> <value> [<string> <value>]*",
				"INCR|DECR <string>", "INCRBY|DECRBY <string> <int>", "INCRBYFLOAT <string> <float>",
				"SETRANGE <string> <offset> <value>", "GETRANGE|SUBSTR <string> <index> <index>",
				"LCS <string> <string> [LEN|IDX] [MINMATCHLEN <count>] [WITHMATCHLEN]",
			},
		},
	})
}
