package geocmd

import (
	"cmp"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// search is a GEOSEARCH, or one of the older commands that it replaced.
type search struct {
	zset   store.ZSet
	region region
	unit   float64 // in metres

	withDistance, withHash, withPoint bool

	order    int // +1 for the nearest first, -1 for the farthest, or 0
	count    int // 0 for all
	anyCount bool

	stores, storesDistance bool
	target                 []byte

	// The parts of the region that GEOSEARCH has been given.
	fromMember, fromPoint, byRadius bool
}

func georadius(c *engine.Call) (err error) {
	var s search
	if s.zset, err = c.DB.ZSet(c.Args[1]); err != nil {
		return err
	}
	if s.region.centre, err = parsePoint(c.Args[2:]); err != nil {
		return err
	}
	if err := s.parseRadius(c.Args[4:]); err != nil {
		return err
	}
	return s.finishRadius(c, c.Args[6:])
}

func georadiusbymember(c *engine.Call) (err error) {
	var s search
	if s.zset, err = c.DB.ZSet(c.Args[1]); err != nil {
		return err
	}
	if err := s.centreOn(c.Args[2]); err != nil {
		return err
	}
	if err := s.parseRadius(c.Args[3:]); err != nil && s.zset.Exists() {
		return err
	}
	return s.finishRadius(c, c.Args[5:])
}

func (s *search) finishRadius(c *engine.Call, options [][]byte) error {
	for len(options) > 0 {
		used, err := s.parseOption(options)
		withDistance := engine.Is(options[0], "storedist")
		if (withDistance || engine.Is(options[0], "store")) && len(options) > 1 && c.Command.Flags.Has(engine.Write) {
			s.stores, s.storesDistance, s.target, used, err = true, withDistance, options[1], 2, nil
		}
		if err != nil {
			return err
		}
		options = options[used:]
	}
	if s.stores && s.extras() > 0 {
		return resp.Error("ERR STORE option in GEORADIUS is not compatible with WITHDIST, WITHHASH and WITHCOORD options")
	}
	return s.run(c, "georadiusstore")
}

func geosearch(c *engine.Call) (err error) {
	var s search
	args := c.Args[1:]
	if s.stores = c.Command.Flags.Has(engine.Write); s.stores {
		s.target, args = args[0], args[1:]
	}
	s.zset, err = c.DB.ZSet(args[0])
	for args = args[1:]; len(args) > 0 && err == nil; {
		var used int
		used, err = s.parseSearchOption(args)
		args = args[used:]
	}
	switch {
	case err != nil:
		return err
	case s.stores && s.extras() > 0:
		return resp.Error("ERR GEOSEARCHSTORE is not compatible with WITHDIST, WITHHASH and WITHCOORD options")
	case !s.fromMember && !s.fromPoint:
		return resp.Errorf("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for %s", c.Args[0])
	case !s.byRadius && !s.region.isBox:
		return resp.Errorf("ERR exactly one of BYRADIUS and BYBOX can be specified for %s", c.Args[0])
	default:
		return s.run(c, "geosearchstore")
	}
}

// parseSearchOption is parseOption with the options that only GEOSEARCH has.
func (s *search) parseSearchOption(args [][]byte) (used int, err error) {
	switch option := args[0]; {
	case engine.Is(option, "frommember") && len(args) > 1 && !s.fromPoint:
		s.fromMember = true
		return 2, s.centreOn(args[1])
	case engine.Is(option, "fromlonlat") && len(args) > 2 && !s.fromMember:
		s.fromPoint = true
		s.region.centre, err = parsePoint(args[1:])
		return 3, err
	case engine.Is(option, "byradius") && len(args) > 2 && !s.region.isBox:
		s.byRadius = true
		return 3, s.parseRadius(args[1:])
	case engine.Is(option, "bybox") && len(args) > 3 && !s.byRadius:
		return 4, s.parseBox(args[1:])
	case engine.Is(option, "storedist") && s.stores:
		s.storesDistance = true
		return 1, nil
	default:
		return s.parseOption(args)
	}
}

// parseOption reads an option that every search has, and returns how many arguments
// it took.
func (s *search) parseOption(args [][]byte) (used int, err error) {
	switch option := args[0]; {
	case engine.Is(option, "withdist"):
		s.withDistance = true
	case engine.Is(option, "withhash"):
		s.withHash = true
	case engine.Is(option, "withcoord"):
		s.withPoint = true
	case engine.Is(option, "any"):
		s.anyCount = true
	case engine.Is(option, "asc"):
		s.order = +1
	case engine.Is(option, "desc"):
		s.order = -1
	case engine.Is(option, "count") && len(args) > 1:
		if s.count, err = arg.Int(args[1]); err == nil && s.count <= 0 {
			err = resp.Error("ERR COUNT must be > 0")
		}
		return 2, err
	default:
		err = arg.ErrSyntax
	}
	return 1, err
}

func (s *search) centreOn(member []byte) error {
	score, exists := s.zset.Score(member)
	if !exists && s.zset.Exists() {
		return resp.Error("ERR could not decode requested zset member")
	}
	s.region.centre = pointOf(score)
	return nil
}

func (s *search) parseRadius(args [][]byte) (err error) {
	radius, ok := resp.ParseFloat(args[0])
	switch {
	case !ok:
		return resp.Error("ERR need numeric radius")
	case radius < 0:
		return resp.Error("ERR radius cannot be negative")
	}
	s.unit, err = parseUnit(args[1])
	s.region.halfWidth, s.region.halfHeight = radius*s.unit, radius*s.unit
	return err
}

func (s *search) parseBox(args [][]byte) (err error) {
	width, widthOK := resp.ParseFloat(args[0])
	height, heightOK := resp.ParseFloat(args[1])
	switch {
	case !widthOK:
		return resp.Error("ERR need numeric width")
	case !heightOK:
		return resp.Error("ERR need numeric height")
	case width < 0 || height < 0:
		return resp.Error("ERR height or width cannot be negative")
	}
	s.unit, err = parseUnit(args[2])
	s.region.isBox, s.region.halfWidth, s.region.halfHeight = true, width*s.unit/2, height*s.unit/2
	return err
}

// extras returns how many values follow each name in the reply.
func (s *search) extras() (n int) {
	for _, wanted := range [...]bool{s.withDistance, s.withHash, s.withPoint} {
		if wanted {
			n++
		}
	}
	return n
}

// place is a member that was found.
type place struct {
	store.Scored
	metres float64
}

func (s *search) run(c *engine.Call, event string) error {
	if s.anyCount && s.count == 0 {
		return resp.Error("ERR the ANY argument requires COUNT argument")
	}
	found := s.find(make([]place, 0, 64))
	if s.order == 0 && s.count > 0 && !s.anyCount {
		s.order = +1
	}
	keys := slices.Grow(make([]collection.SortKey, 0, 64), len(found))
	for i := range found {
		keys = append(keys, collection.SortKey{Number: float64(s.order) * found[i].metres, Index: i})
	}
	if s.order != 0 {
		keys = collection.Least(keys, cmp.Or(s.count, len(keys)), nil)
	}
	if !s.stores {
		s.reply(c, found, keys)
		return nil
	}
	members := make([]store.Scored, len(keys))
	for i, key := range keys {
		p := &found[key.Index]
		if members[i] = p.Scored; s.storesDistance {
			members[i].Score = p.metres / s.unit
		}
	}
	return collection.StoreZSet(c, s.target, event, members)
}

// find appends the places in the region, stopping early if any few will do.
func (s *search) find(found []place) []place {
	if !s.zset.Exists() {
		return nil
	}
	origin := originAt(s.region.centre)
	for _, area := range s.region.appendCover(make([]cell, 0, len(around))) {
		low, high := area.scores()
		from := s.zset.Below(low, false)
		for member, score := range s.zset.Walk(store.Head, from, s.zset.Below(high, false)-from) {
			if metres, inside := s.region.reach(origin, pointOf(score)); inside {
				found = append(found, place{store.Scored{Member: member, Score: score}, metres})
				if s.anyCount && len(found) == s.count {
					return found
				}
			}
		}
	}
	return found
}

func (s *search) reply(c *engine.Call, found []place, keys []collection.SortKey) {
	extras := s.extras()
	c.Reply.Array(len(keys))
	for _, key := range keys {
		p := &found[key.Index]
		if extras > 0 {
			c.Reply.Array(1 + extras)
		}
		c.Reply.Bulk(p.Member)
		if s.withDistance {
			replyDistance(c, p.metres/s.unit)
		}
		if s.withHash {
			c.Reply.Int(int64(p.Score))
		}
		if s.withPoint {
			replyPoint(c, pointOf(p.Score))
		}
	}
}
