package generate

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const greatestID = "18446744073709551615-18446744073709551615"

// entryID draws from so few IDs that a stream often has the one drawn.
func entryID(r *rand.Rand) []string {
	if r.IntN(12) == 0 {
		return oneOf("0", "0-0", "2", "3", "9-9", "3-18446744073709551615", "03-01", "-", "+", "3-", "3-*", "18446744073709551616")(r)
	}
	return []string{fmt.Sprintf("%d-%d", 2+r.IntN(2), r.IntN(4))}
}

func init() {
	register(family{
		keys: map[string][]string{"stream": {"x1", "x1", "x2"}},
		pools: map[string]pool{
			"id": entryID,
			"bound": func(r *rand.Rand) []string {
				return []string{oneOf("", "", "(")(r)[0] + oneOf(entryID(r)[0], entryID(r)[0], "-", "+", greatestID)(r)[0]}
			},
			"newid":    oneOf("2-*", "2-*", "3-*", "3-*", "3-*"),
			"group":    oneOf("g1", "g1", "g1", "g2"),
			"consumer": oneOf("c1", "c2", ""),
			// Both servers end a block at about 4 KB, but their entries differ in size.
			"datum": oneOf("a", "a", "a", "b", "", "12", "a\r\nb\x00\xff", strings.Repeat("x", 5000)),
			// An entry is idle for a moment, or else for longer than any test runs.
			"idle":    oneOf("0", "0", "0", "-1", "100000000", "9223372036854775807"),
			"trimlen": oneOf("0", "2", "5", "5", "10", "10", "100", "-1"),
		},
		templates: map[Comparison][]string{
			Exact: {
				"XADD <stream> <newid> f <datum>", "XADD <stream> <newid> <datum> <datum> [<datum> <datum>]*",
				"XADD <stream> [NOMKSTREAM] <id> f <datum>",
				"XADD <stream> [MAXLEN [~|=] <trimlen>] [LIMIT <count>] <newid> f a", "XADD <stream> MINID [~|=] <id> <newid> f a",
				"XTRIM <stream> MAXLEN [~|=] <trimlen> [LIMIT <count>]", "XTRIM <stream> [LIMIT <count>] [MINID [~|=] <id>]",
				"XDEL <stream> <id> [<id>]*", "XLEN <stream>", "XSETID <stream> <id> [ENTRIESADDED <count>] [MAXDELETEDID <id>]",
				"XRANGE|XREVRANGE <stream> <bound> <bound> [COUNT <count>]",
				"XREAD [COUNT <count>] [BLOCK <count>] STREAMS <stream> <id>|$|+|>", "XREAD STREAMS <stream> <stream> <id> <id>|$",
				"XGROUP CREATE <stream> <group> 0 MKSTREAM", "XGROUP CREATE <stream> <group> <id>|$ [MKSTREAM] [ENTRIESREAD <count>]",
				"XGROUP SETID <stream> <group> <id>|0|$ [ENTRIESREAD <count>]",
				"XGROUP CREATECONSUMER|DELCONSUMER <stream> <group> <consumer>",
				"XREADGROUP GROUP <group> <consumer> [COUNT <count>] STREAMS <stream> >",
				"XREADGROUP GROUP <group> <consumer> [COUNT <count>] [BLOCK <count>] [NOACK] STREAMS <stream> >|0|<id>|$|+",
				"XREADGROUP GROUP <group> <consumer> [COUNT <count>] STREAMS <stream> <stream> >|0 >|0",
				"XACK <stream> <group> <id> [<id>]*", "XPENDING <stream> <group>", "XINFO GROUPS <stream>",
				"XCLAIM <stream> <group> <consumer> <idle> <id> [<id>]* [FORCE] [JUSTID] [LASTID <id>]",
				"XCLAIM <stream> <group> <consumer> 0 <id> [IDLE|TIME 200000000] [RETRYCOUNT <count>] [FORCE]",
				"XAUTOCLAIM <stream> <group> <consumer> <idle> 0|<bound> [COUNT <count>] [JUSTID]",
			},
			Shape: {
				"XPENDING <stream> <group> [IDLE <idle>] <bound> <bound> <count> [<consumer>]",
				"XINFO CONSUMERS <stream> <group>", "XINFO STREAM <stream> [FULL [COUNT <count>]]",
			},
			Diverges: {"XADD x3 [MAXLEN [~] <trimlen>] * f <datum>"},
		},
		rare: []string{"XGROUP DESTROY <stream> <group>", "XADD x2 " + greatestID + " f a"},
	})
}
