package geocmd

import "math"

// This file is the geohash: a point's score is the number of its cell in a grid of
// 2²⁶ by 2²⁶, with the bits of the column and the row taken in turn. So each cell of
// a coarser grid is a range of scores.
//
// Products are converted to float64 before they are added, which keeps a processor
// from fusing the two steps and rounding otherwise than Redis does.

// point is a position in degrees.
type point struct{ lon, lat float64 }

// The limits of the Mercator projection, outside which no point is accepted.
const (
	maxLon = 180
	maxLat = 85.05112878
)

func (p point) valid() bool { return math.Abs(p.lon) <= maxLon && math.Abs(p.lat) <= maxLat }

// finestLevel is the grid of the scores. Level n has 2ⁿ cells along each side.
const finestLevel = 26

// cell is a rectangle of a grid. A point on the grid's far edge is in a cell beyond it.
type cell struct {
	column, row uint32
	level       int
}

// cellOf returns p's cell in a grid that reaches to the given latitude.
func cellOf(p point, level int, latLimit float64) cell {
	side := float64(int(1) << level)
	return cell{uint32((p.lon + maxLon) / (2 * maxLon) * side), uint32((p.lat + latLimit) / (2 * latLimit) * side), level}
}

// number returns the cell's place in its grid.
func (c cell) number() uint64 { return spread(c.column)<<1 | spread(c.row) }

// scores returns the half-open range of the scores in the cell.
func (c cell) scores() (from, to float64) {
	shift := 2 * (finestLevel - c.level)
	return float64(c.number() << shift), float64((c.number() + 1) << shift)
}

// corners returns the cell's south-western and north-eastern corners.
func (c cell) corners() (low, high point) {
	side := float64(int(1) << c.level)
	corner := func(column, row uint32) point {
		return point{float64(float64(column)/side*(2*maxLon)) - maxLon, float64(float64(row)/side*(2*maxLat)) - maxLat}
	}
	return corner(c.column, c.row), corner(c.column+1, c.row+1)
}

// neighbour returns the cell that is some steps east and north. The grid wraps around.
func (c cell) neighbour(east, north int) cell {
	mask := uint32(1)<<c.level - 1
	if east != 0 {
		c.column = (c.column + uint32(east)) & mask
	}
	if north != 0 {
		c.row = (c.row + uint32(north)) & mask
	}
	return c
}

func (p point) score() float64 { return float64(cellOf(p, finestLevel, maxLat).number()) }

// pointOf returns the middle of a score's cell. ZADD may have given any score at all.
func pointOf(score float64) point {
	var number uint64
	if score < 0 {
		number = uint64(int64(max(score, math.MinInt64)))
	} else if score < 1<<64 {
		number = uint64(score)
	}
	low, high := cell{gather(number >> 1), gather(number), finestLevel}.corners()
	return point{min((low.lon+high.lon)/2, maxLon), min((low.lat+high.lat)/2, maxLat)}
}

// appendGeohash appends the standard text form, whose grid reaches the poles. A
// score does not have the bits for the last of its eleven letters.
func (p point) appendGeohash(dst []byte) []byte {
	const alphabet, letterBits = "0123456789bcdefghjkmnpqrstuvwxyz", 5
	number := cellOf(p, finestLevel, 90).number()
	for shift := 2*finestLevel - letterBits; shift >= 0; shift -= letterBits {
		dst = append(dst, alphabet[number>>shift%uint64(len(alphabet))])
	}
	return append(dst, alphabet[0])
}

// alternateRuns[i] has runs of 2ⁱ ones and as many zeros.
var alternateRuns = [...]uint64{
	0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff,
}

// spread moves each bit to twice its position.
func spread(n uint32) uint64 {
	bits := uint64(n)
	for i := len(alternateRuns) - 2; i >= 0; i-- {
		bits = (bits | bits<<(1<<i)) & alternateRuns[i]
	}
	return bits
}

// gather undoes spread, ignoring the odd bits.
func gather(bits uint64) uint32 {
	bits &= alternateRuns[0]
	for i, mask := range alternateRuns[1:] {
		bits = (bits | bits>>(1<<i)) & mask
	}
	return uint32(bits)
}
