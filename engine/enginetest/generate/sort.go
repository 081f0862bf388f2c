package generate

// Redis leaves open the order of a set, and of equal values under BY with ALPHA.
func init() {
	register(family{
		pools: map[string]pool{"fetch": oneOf("#", "weight:*", "object:*->field", "object:*->", "weight:")},
		templates: map[Comparison][]string{
			Exact: {
				"SET weight:0|weight:1|weight:2|weight:7|weight:m1 3|-1|2.5|10|10|x", "HSET object:1|object:7|object:m2 field 4|-2|x",
				"SORT|SORT_RO <list>|<set>|<zset> [ALPHA] [ASC|DESC] [LIMIT <position> <position>] [GET <fetch>]*",
				"SORT <list>|<set>|<zset> BY weight:*|object:*->field [DESC] [LIMIT 0|2 <position>] [GET <fetch>] [STORE <list>]",
				"SORT <list>|<set>|<zset> BY nosort|# [DESC] [LIMIT 0|2 <position>] [GET <fetch>] STORE <list>",
			},
			Shape:    {"SORT_RO <list>|<set>|<zset> BY nosort|weight:* ALPHA [LIMIT <position> <position>] [STORE <list>]"},
			Diverges: {"SORT <list>|<set>|<zset> BY weight:* ALPHA [DESC] STORE <list>"},
		},
	})
}
