package sketch

import "encoding/binary"

// The dense form gives each register six bits, least significant first. So eight
// registers fill six bytes, and can be handled as the eight bytes of one word.
const (
	registerBits = 6
	registerMask = 1<<registerBits - 1
	denseSize    = HeaderSize + RegisterCount*registerBits/8
)

// Place returns the bytes of a dense sketch in which the vote's register lies.
func (v Vote) Place() (offset, n int) {
	// The last register lies wholly in the last byte.
	return min(HeaderSize+v.Register*registerBits/8, denseSize-2), 2
}

// shift returns where the register starts in the bytes of its Place.
func (v Vote) shift() int {
	offset, _ := v.Place()
	return v.Register*registerBits - (offset-HeaderSize)*8
}

// Needs reports whether the vote would raise a register of a dense sketch.
func (s Sketch) Needs(v Vote) bool {
	offset, _ := v.Place()
	return uint8(binary.LittleEndian.Uint16(s[offset:])>>v.shift())&registerMask < v.Rank
}

// Write sets the vote's register, given the bytes of its Place.
func (v Vote) Write(place []byte) {
	others := binary.LittleEndian.Uint16(place) &^ (registerMask << v.shift())
	binary.LittleEndian.PutUint16(place, others|uint16(v.Rank)<<v.shift())
}

// dense is a dense sketch. Its fixed length spares the loops their bounds checks.
type dense [denseSize]byte

// octet returns the i-th eight registers, one in each byte.
func (d *dense) octet(i int) uint64 {
	// The two bytes before them are always there to be read; those after are not.
	w := binary.LittleEndian.Uint64(d[HeaderSize+6*i-2:HeaderSize+6*i+6]) >> 16
	w = w&0xffffff | w>>24<<32
	w = w&0x00000fff_00000fff | w&0x00fff000_00fff000<<4
	return w&0x003f003f_003f003f | w&0x0fc00fc0_0fc00fc0<<2
}

func (r *Registers) mergeDense(d *dense) {
	const tops = 0x80808080_80808080
	for i := range RegisterCount / 8 {
		place := r[8*i : 8*i+8]
		mine, theirs := binary.LittleEndian.Uint64(place), d.octet(i)
		// A byte keeps its top bit through the subtraction if mine is at least theirs.
		keep := ((mine | tops) - theirs) & tops >> 7 * 0xff
		binary.LittleEndian.PutUint64(place, theirs^(mine^theirs)&keep)
	}
}

// Dense packs the registers into a new sketch, with the cache of header.
func (r *Registers) Dense(header Header) Sketch {
	s := make(Sketch, denseSize, denseSize+2) // room for the last word's spare bytes
	copy(s, header)
	s[formAt] = formDense
	for i := range RegisterCount / 8 {
		w := binary.LittleEndian.Uint64(r[8*i : 8*i+8])
		w = w&0x003f003f_003f003f | w>>2&0x0fc00fc0_0fc00fc0
		w = w&0x00000fff_00000fff | w>>4&0x00fff000_00fff000
		binary.LittleEndian.PutUint64(s[HeaderSize+6*i:HeaderSize+6*i+8], w&0xffffff|w>>32<<24)
	}
	return s
}
