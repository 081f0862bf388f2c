package geocmd

import (
	"math"
	"slices"
)

// Redis's figures for the Earth, in metres.
const (
	earthRadius = 6372797.560856
	halfEquator = 20037726.37
)

const radiansPerDegree = math.Pi / 180

func radians(degrees float64) float64 { return float64(degrees * radiansPerDegree) }

// meridianDistance returns the metres between the latitudes of two points.
func meridianDistance(a, b point) float64 {
	return earthRadius * math.Abs(radians(b.lat)-radians(a.lat))
}

// origin is a point to measure from.
type origin struct {
	point
	cosLat float64
}

func originAt(p point) origin { return origin{p, math.Cos(radians(p.lat))} }

// distance returns the metres along a great circle, by the haversine formula.
func (o origin) distance(p point) float64 {
	across := math.Sin((radians(p.lon) - radians(o.lon)) / 2)
	if across == 0 {
		return meridianDistance(o.point, p)
	}
	along := math.Sin((radians(p.lat) - radians(o.lat)) / 2)
	haversine := float64(along*along) + float64(o.cosLat*math.Cos(radians(p.lat))*across*across)
	return 2 * earthRadius * math.Asin(min(1, math.Sqrt(haversine)))
}

// surelyBeyond tells most distant points at a fraction of the cost of distance. It
// works with a lower bound on the chord: sin x ≥ x − x³/6, and a cosine falls by no
// more than its angle grows.
func (o origin) surelyBeyond(p point, metres float64) bool {
	const margin = 1.000001
	sine := func(x float64) float64 { return max(0, x-x*x*x*(1.0/6)) }
	along, across := radians(math.Abs(p.lat-o.lat)), radians(math.Abs(p.lon-o.lon))
	u, v, halfAngle := sine(along/2), sine(across/2), (metres*margin+1)*(0.5/earthRadius)
	return u*u+o.cosLat*max(0, o.cosLat-along)*v*v > halfAngle*halfAngle
}

// region is a circle or a box.
type region struct {
	centre point
	isBox  bool
	// The metres from the centre to the sides. Both are the radius of a circle.
	halfWidth, halfHeight float64
}

// reach returns p's distance from the centre, and whether p is in the region.
func (r *region) reach(centre origin, p point) (metres float64, inside bool) {
	switch {
	case r.isBox && (meridianDistance(p, r.centre) > r.halfHeight || originAt(p).distance(point{r.centre.lon, p.lat}) > r.halfWidth):
		return 0, false
	case !r.isBox && centre.surelyBeyond(p, r.halfWidth):
		return 0, false
	}
	metres = centre.distance(p)
	return metres, r.isBox || metres <= r.halfWidth
}

// bounds returns the corners of a rectangle, in degrees, around the region.
func (r *region) bounds() (low, high point) {
	tall := r.halfHeight / earthRadius / radiansPerDegree
	poleward := r.centre.lat + tall // a metre is the most degrees on that side
	if r.centre.lat < 0 {
		poleward = r.centre.lat - tall
	}
	wide := r.halfWidth / earthRadius / math.Cos(radians(poleward)) / radiansPerDegree
	return point{r.centre.lon - wide, r.centre.lat - tall}, point{r.centre.lon + wide, r.centre.lat + tall}
}

// level estimates the grid whose cells are about the size of the region.
func (r *region) level() int {
	radius := r.halfWidth
	if r.isBox {
		radius = math.Hypot(r.halfWidth, r.halfHeight)
	}
	if radius == 0 {
		return finestLevel
	}
	level := -1
	for ; radius < halfEquator; radius *= 2 {
		level++
	}
	for _, narrowing := range [...]float64{66, 80} { // cells are narrower near the poles
		if math.Abs(r.centre.lat) > narrowing {
			level--
		}
	}
	return min(max(level, 1), finestLevel)
}

// around is a cell and its neighbours, as steps east and north. An unsorted search
// gives its results in this order, as in Redis.
var around = [...][2]int{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}

// appendCover appends up to nine cells that together hold the region.
func (r *region) appendCover(cover []cell) []cell {
	low, high := r.bounds()
	home := cellOf(r.centre, r.level(), maxLat)
	southWest, _ := home.neighbour(-1, -1).corners()
	_, northEast := home.neighbour(1, 1).corners()
	if home.level > 1 && (low.lon < southWest.lon || low.lat < southWest.lat || high.lon > northEast.lon || high.lat > northEast.lat) {
		home = cellOf(r.centre, home.level-1, maxLat)
	}
	southWest, northEast = home.corners()
	for _, step := range around {
		east, north := step[0], step[1]
		needless := east < 0 && southWest.lon < low.lon || east > 0 && northEast.lon > high.lon ||
			north < 0 && southWest.lat < low.lat || north > 0 && northEast.lat > high.lat
		if next := home.neighbour(east, north); (!needless || home.level == 1) && !slices.Contains(cover, next) {
			cover = append(cover, next)
		}
	}
	return cover
}
