package generate

import (
	"math/rand/v2"
	"strconv"
)

// somewhere is a position near a city, the date line or a pole.
func somewhere(r *rand.Rand) []string {
	centre := [][2]float64{{13.4, 52.5}, {13.4, 52.5}, {-70.6, -33.4}, {179, 0}, {-179, 0}, {20, 83}}[r.IntN(6)]
	spread := []float64{0.01, 0.3, 1.5}[r.IntN(3)]
	degrees := func(around float64) string { return strconv.FormatFloat(around+spread*r.NormFloat64(), 'f', 6, 64) }
	return []string{degrees(centre[0]), degrees(centre[1])}
}

// Places at equal distances come in no fixed order, so searches that sort have a key
// that no other command can give equal scores. The last digits of a stored distance
// depend on the library that computes sines.
func init() {
	register(family{
		keys: map[string][]string{"geo": {"g1", "g2"}},
		pools: map[string]pool{
			"point":  somewhere,
			"length": oneOf("0", "1", "5", "30", "200", "200", "3000", "50000", "-1"),
			"unit":   oneOf("km", "km", "KM", "mi", "m", "ft"),
			"with":   oneOf("WITHDIST", "WITHHASH", "WITHCOORD"),
			"manyplaces": func(r *rand.Rand) []string {
				return many(func(n int) []string { return append(somewhere(r), "m"+strconv.Itoa(n)) })(r)
			},
		},
		templates: map[Comparison][]string{
			Exact: {
				"GEOADD <geo> [NX|XX|CH]* <point> <member> [<point> <member>]*", "GEOADD <geo>|places <manyplaces>",
				"GEOPOS|GEOHASH <geo> [<member>]*", "GEODIST <geo> <member> <member> [<unit>]",
				"GEOSEARCH <geo> FROMLONLAT <point> BYRADIUS <length> <unit> [COUNT 3 ANY] [<with>]*",
				"GEOSEARCH places FROMMEMBER m1|m2 BYBOX <length> <length> <unit> [ASC|DESC] [COUNT <popcount> [ANY]] [<with>]",
				"GEOSEARCHSTORE <geo> <geo> FROMLONLAT <point> BYBOX <length> <length> <unit> [<with>]",
				"GEORADIUS|GEORADIUS_RO places <point> <length> <unit> [ASC|DESC] [COUNT <popcount>] [<with>] [STORE <geo>]",
				"GEORADIUSBYMEMBER|GEORADIUSBYMEMBER_RO <geo> <member> <length> <unit> [<with>] [STORE <geo>]",
			},
			Diverges: {
				"GEOSEARCHSTORE <geo> <geo> FROMMEMBER <member> BYRADIUS <length> <unit> [COUNT 2] STOREDIST",
				"GEORADIUS <geo> <point> <length> <unit> STOREDIST <zset>",
			},
		},
		rare: []string{
			"GEOADD <geo> -180|180|181|0|inf -85.05112878|85.05112878|86|0 <member>",
			"GEOSEARCH <geo> [FROMMEMBER m1] [FROMLONLAT <point>] [BYRADIUS 1 km] [BYBOX 1 1 km|yd] [ANY|STOREDIST|ASC]*",
		},
	})
}
