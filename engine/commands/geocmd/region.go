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

// distance returns the metres along a great circle, by the haversine formula.
func distance(a, b point) float64 {
	across := math.Sin((radians(b.lon) - radians(a.lon)) / 2)
	if across == 0 {
		return meridianDistance(a, b)
	}
	along := math.Sin((radians(b.lat) - radians(a.lat)) / 2)
	haversine := float64(along*along) + float64(math.Cos(radians(a.lat))*math.Cos(radians(b.lat))*across*across)
	return 2 * earthRadius * math.Asin(min(1, math.Sqrt(haversine)))
}

// region is a circle or a box.
type region struct {
	centre point
	isBox  bool
	// The metres from the centre to the sides. Both are the radius of a circle.
	halfWidth, halfHeight float64
}

// reach returns p's distance from the centre, and whether p is in the region.
func (r *region) reach(p point) (metres float64, inside bool) {
	if !r.isBox {
		// Most of the misses can be told without any sine.
		const margin = 1.000001
		if meridianDistance(r.centre, p) > r.halfHeight*margin {
			return 0, false
		}
		metres = distance(r.centre, p)
		return metres, metres <= r.halfWidth
	}
	if meridianDistance(p, r.centre) > r.halfHeight || distance(p, point{r.centre.lon, p.lat}) > r.halfWidth {
		return 0, false
	}
	return distance(r.centre, p), true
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
