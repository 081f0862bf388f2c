package generate

import (
	"math/rand/v2"
	"strings"
)

// Databases is how many databases the commands use.
const Databases = 2

// The pools here are shared by all the families.
func init() {
	register(family{
		pools: map[string]pool{
			"key": func(r *rand.Rand) []string { return oneOf(allKeys...)(r) },
			"value": oneOf("", "a", "b", "hello", "0", "1", "-7", "10.5", "007", "9223372036854775807", "a\r\nb\x00\xff",
				strings.Repeat("m", 70), strings.Repeat("l", 300), strings.Repeat("x", 2500)),
			"int":   oneOf("0", "1", "-1", "2", "7", "-100", "9223372036854775807", "-9223372036854775808"),
			"index": oneOf("0", "1", "2", "3", "10", "200", "-1", "-2", "-3", "-10", "-200", "9223372036854775807", "-9223372036854775808"),
			"count": oneOf("0", "1", "2", "3", "10", "100", "-1", "-3"),
			"float": oneOf("0", "1", "-1", "0.1", "2.5", "-3.75", "1e3", "1e-5", "3e18", "inf", "-inf", "nan"),
			"db":    oneOf("0", "0", "1", "1", "-1", "16"),
			// An expiry is far off, or long past: none comes during a test.
			"ttl":      oneOf("10000000", "20000000", "0", "-1", "9223372036854775807"),
			"unixtime": oneOf("4102444800000", "4102444900000", "4102445000000", "9223372036854775807"),
			"pattern":  oneOf("*", "*1", "?2", "[a-h]*", "[^s]*", "nothing"),
		},
		templates: map[Comparison][]string{
			Exact: {
				"DEL|UNLINK <key>", "EXISTS|TOUCH <key> [<key>]*", "TYPE <key>", "DBSIZE",
				"RENAME|RENAMENX <key> <key>", "MOVE <key> <db>", "COPY <key> <key> [DB <db>] [REPLACE]",
				"EXPIRE|PEXPIRE <key> <ttl> [NX|XX]", "EXPIREAT|PEXPIREAT <key> <unixtime>|1 [NX|XX|GT|LT] [XX|GT]", "PERSIST <key>",
			},
			Unordered: {"KEYS <pattern>"},
			Shape:     {"TTL|PTTL|EXPIRETIME|PEXPIRETIME <key>", "RANDOMKEY"},
		},
		rare: []string{"FLUSHDB|FLUSHALL [SYNC|ASYNC]", "SWAPDB <db> <db>"},
	})
}
