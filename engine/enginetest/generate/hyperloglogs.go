package generate

import (
	"math/rand/v2"
	"strconv"
)

func init() {
	register(family{
		keys: map[string][]string{"hll": {"p1", "p2"}},
		pools: map[string]pool{
			// A few of the largest of these make a sparse HyperLogLog dense.
			"visitors": func(r *rand.Rand) []string {
				return many(func(int) []string { return []string{strconv.Itoa(r.IntN(100_000))} })(r)
			},
		},
		templates: map[Comparison][]string{
			Exact: {
				"PFADD <hll> [<value>]*", "PFADD <hll> <visitors>", "PFCOUNT <hll>", "PFCOUNT|PFMERGE <hll> [<hll>]*",
				"PFDEBUG ENCODING|DECODE <hll>",
			},
		},
		rare: []string{"PFDEBUG TODENSE|GETREG <hll>"},
	})
}
