package sketch

import (
	"encoding/binary"
	"math/bits"
)

// rankBits is what is left of a hash once it has chosen a register.
const rankBits = 64 - indexBits

// Vote is an element's effect: its register must be at least its rank.
type Vote struct {
	Register int
	Rank     uint8
}

// VoteOf hashes an element.
func VoteOf(element []byte) Vote {
	hash := murmur64A(element)
	return Vote{int(hash % RegisterCount), uint8(1 + min(bits.TrailingZeros64(hash>>indexBits), rankBits))}
}

// murmur64A is Austin Appleby's MurmurHash64A, with the seed that Redis uses.
func murmur64A(data []byte) uint64 {
	const seed, multiplier, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	stir := func(x uint64) uint64 { return x ^ x>>shift }
	hash := seed ^ uint64(len(data))*multiplier
	for ; len(data) >= 8; data = data[8:] {
		hash = (hash ^ stir(binary.LittleEndian.Uint64(data)*multiplier)*multiplier) * multiplier
	}
	if len(data) > 0 {
		for i, b := range data {
			hash ^= uint64(b) << (8 * i)
		}
		hash *= multiplier
	}
	return stir(stir(hash) * multiplier)
}
