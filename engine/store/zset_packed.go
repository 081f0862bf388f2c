package store

import (
	"encoding/binary"
	"math"
)

// The packed form of a sorted set is each member followed by its score, in order.

// maxPackedScores is Redis's limit, so that ZSCAN gives a sorted set whole and in
// order whenever Redis would.
const maxPackedScores = 128

const scoreSize = 8

func encodeScore(score float64) (encoded [scoreSize]byte) {
	binary.LittleEndian.PutUint64(encoded[:], math.Float64bits(score))
	return encoded
}

func decodeScore(encoded []byte) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(encoded))
}

// scoredAt returns the member at an offset, its score, and the offset of the next.
func (p packed) scoredAt(offset int) (member []byte, score float64, next int) {
	member, offset = p.at(offset)
	return member, decodeScore(p[offset+1:]), offset + 1 + scoreSize
}

// seek returns the rank and offset of the first member that does not come before
// score and member.
func (p packed) seek(score float64, member []byte) (rank, offset int) {
	for ; offset < len(p); rank++ {
		m, s, next := p.scoredAt(offset)
		if s > score || s == score && string(m) >= string(member) {
			break
		}
		offset = next
	}
	return rank, offset
}

// fillScored writes a member at the start of gap, and returns the rest. As in Redis,
// the packed form has no minus zero.
func fillScored(gap, member []byte, score float64) []byte {
	if score == 0 {
		score = 0
	}
	gap[0] = byte(len(member))
	gap = gap[1+copy(gap[1:], member):]
	gap[0], *(*[scoreSize]byte)(gap[1:]) = scoreSize, encodeScore(score)
	return gap[1+scoreSize:]
}

func scoredSize(member []byte) int { return 1 + len(member) + 1 + scoreSize }
