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
	const finestLon, finestLat = 2.0 * maxLon / (1 << finestLevel), 2 * maxLat / (1 << finestLevel)
	side := float64(int(1) << (finestLevel - c.level)) // in the finest cells
	width, height := side*finestLon, side*finestLat
	return point{float64(float64(c.column)*width) - maxLon, float64(float64(c.row)*height) - maxLat},
		point{float64(float64(c.column+1)*width) - maxLon, float64(float64(c.row+1)*height) - maxLat}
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

// Masks with runs of so many ones, and as many zeros between.
const (
	runsOf1  = math.MaxUint64 / (1<<1 + 1)
	runsOf2  = math.MaxUint64 / (1<<2 + 1)
	runsOf4  = math.MaxUint64 / (1<<4 + 1)
	runsOf8  = math.MaxUint64 / (1<<8 + 1)
	runsOf16 = math.MaxUint64 / (1<<16 + 1)
)

// spread moves each bit to twice its position.
func spread(n uint32) uint64 {
	bits := (uint64(n) | uint64(n)<<16) & runsOf16
	bits = (bits | bits<<8) & runsOf8
	bits = (bits | bits<<4) & runsOf4
	bits = (bits | bits<<2) & runsOf2
	return (bits | bits<<1) & runsOf1
}

// gather undoes spread, ignoring the odd bits.
func gather(bits uint64) uint32 {
	bits &= runsOf1
	bits = (bits | bits>>1) & runsOf2
	bits = (bits | bits>>2) & runsOf4
	bits = (bits | bits>>4) & runsOf8
	bits = (bits | bits>>8) & runsOf16
	return uint32(bits | bits>>16)
}
