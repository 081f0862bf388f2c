// Package geocmd is the commands on places, which are members of a sorted set whose
// scores encode their positions.
package geocmd

import (
	"math"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/commands/zsetcmd"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/decimal"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "geo", Category: acl.Geo, Commands: []engine.Command{
	{Name: "geoadd", Arity: -5, Flags: row.Grow, Keys: row.Writes, Member: -1, Run: geoadd, Summary: "Adds places, or moves them."},
	{Name: "geopos", Arity: -2, Flags: row.Read, Keys: row.Reads, Member: 2, Run: describe(resp.Writer.NullArray, replyPoint), Summary: "Gives the longitude and latitude of places."},
	{Name: "geohash", Arity: -2, Flags: row.Read, Keys: row.Reads, Member: 2, Run: describe(resp.Writer.Null, replyGeohash), Summary: "Gives the positions of places as geohashes."},
	{Name: "geodist", Arity: -4, Flags: row.Read, Keys: row.Reads, Member: 2, Run: geodist, Summary: "Gives the distance between two places."},
	{Name: "geosearch", Arity: -7, Flags: row.Read, Keys: row.Reads, Run: geosearch, Summary: "Gives the places in a circle or a box."},
	{Name: "geosearchstore", Arity: -8, Flags: row.Grow, Keys: row.Writes.And(engine.KeyAt(2, engine.Reads)), Run: geosearch, Summary: "Stores the places in a circle or a box."},
	{Name: "georadius", Arity: -6, Flags: row.Grow, Keys: radiusKeys(6), Run: georadius, Summary: "Gives or stores the places near a position."},
	{Name: "georadius_ro", Arity: -6, Flags: row.Read, Keys: row.Reads, Run: georadius, Summary: "Gives the places near a position."},
	{Name: "georadiusbymember", Arity: -5, Flags: row.Grow, Keys: radiusKeys(5), Run: georadiusbymember, Summary: "Gives or stores the places near another."},
	{Name: "georadiusbymember_ro", Arity: -5, Flags: row.Read, Keys: row.Reads, Run: georadiusbymember, Summary: "Gives the places near another."},
}}

// radiusKeys is the source, and the keys of the last STORE and the last STOREDIST
// among the options, which start at the given argument.
func radiusKeys(options int) engine.Keys {
	target := func(keyword string) engine.Keys {
		return engine.FoundKeys(func(args [][]byte) (from, to int) {
			for i := options; i+1 < len(args); i++ {
				if engine.Is(args[i], keyword) {
					from, to = i+1, i+2
				}
				if engine.Is(args[i], "store") || engine.Is(args[i], "storedist") {
					i++ // a key is not an option, whatever its name
				}
			}
			return from, to
		}, engine.Writes)
	}
	return row.Reads.And(target("store")).And(target("storedist"))
}

func parsePoint(args [][]byte) (p point, err error) {
	if p.lon, err = arg.Float(args[0]); err != nil {
		return p, err
	}
	if p.lat, err = arg.Float(args[1]); err != nil || p.valid() {
		return p, err
	}
	return p, resp.Errorf("ERR invalid longitude,latitude pair %s,%s", formatDegrees(p.lon), formatDegrees(p.lat))
}

// formatDegrees is C's %f.
func formatDegrees(degrees float64) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(degrees, 'f', 6, 64), "+"))
}

// parseUnit returns the metres in a unit.
func parseUnit(text []byte) (float64, error) {
	switch {
	case engine.Is(text, "m"):
		return 1, nil
	case engine.Is(text, "km"):
		return 1000, nil
	case engine.Is(text, "ft"):
		return 0.3048, nil
	case engine.Is(text, "mi"):
		return 1609.34, nil
	default:
		return 0, resp.Error("ERR unsupported unit provided. please use M, KM, FT, MI")
	}
}

func geoadd(c *engine.Call) error {
	var options zsetcmd.AddOptions
	triples := c.Args[2:]
	for len(triples) > 0 && options.Parse(triples[0]) {
		triples = triples[1:]
	}
	if len(triples) == 0 || len(triples)%3 != 0 || options.OnlyNew && options.OnlyExisting {
		return arg.ErrSyntax
	}
	places := make([]store.Scored, 0, 4)
	for ; len(triples) > 0; triples = triples[3:] {
		p, err := parsePoint(triples)
		if err != nil {
			return err
		}
		places = append(places, store.Scored{Member: triples[2], Score: p.score()})
	}
	return options.Add(c, places)
}

// describe returns a handler that writes something of each place that it is given.
func describe(missing func(resp.Writer), found func(*engine.Call, point)) engine.Handler {
	return func(c *engine.Call) error {
		zset, err := c.DB.ZSet(c.Args[1])
		if err != nil {
			return err
		}
		c.Reply.Array(len(c.Args) - 2)
		for _, member := range c.Args[2:] {
			if score, exists := zset.Score(member); exists {
				found(c, pointOf(score))
			} else {
				missing(c.Reply)
			}
		}
		return nil
	}
}

func geodist(c *engine.Call) (err error) {
	unit := 1.0
	if len(c.Args) > 5 {
		return arg.ErrSyntax
	}
	if len(c.Args) == 5 {
		if unit, err = parseUnit(c.Args[4]); err != nil {
			return err
		}
	}
	zset, err := c.DB.ZSet(c.Args[1])
	if err != nil {
		return err
	}
	from, fromExists := zset.Score(c.Args[2])
	to, toExists := zset.Score(c.Args[3])
	if !fromExists || !toExists {
		return c.Null()
	}
	replyDistance(c, originAt(pointOf(from)).distance(pointOf(to))/unit)
	return nil
}

func replyGeohash(c *engine.Call, p point) { c.Reply.Bulk(p.appendGeohash(c.Scratch())) }

// replyPoint writes each coordinate to 17 decimals where it is text, as Redis 7.2 does.
func replyPoint(c *engine.Call, p point) {
	c.Reply.Array(2)
	if c.Reply.Protocol() == resp.RESP3 {
		c.Reply.Double(p.lon)
		c.Reply.Double(p.lat)
		return
	}
	c.Reply.Bulk(decimal.FromFloat(p.lon).Append(c.Scratch()))
	c.Reply.Bulk(decimal.FromFloat(p.lat).Append(c.Scratch()))
}

// replyDistance writes a distance as text, to four decimals.
func replyDistance(c *engine.Call, distance float64) {
	const scale = 10_000
	n := uint64(math.RoundToEven(distance * scale))
	c.Reply.Bulk(decimal.AppendScaled(c.Scratch(), n/scale, n%scale, scale))
}
