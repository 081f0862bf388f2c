package bitmapcmd

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

// window is the range that BITCOUNT or BITPOS was given. Its indexes are inclusive,
// and count from the end if negative.
type window struct {
	start, end int
	unit       int // in bits
}

// parseWindow reads [start [end [BYTE|BIT]]].
func parseWindow(args [][]byte) (w window, err error) {
	w = window{end: math.MaxInt, unit: 8}
	if len(args) > 3 {
		return w, arg.ErrSyntax
	}
	if len(args) > 0 {
		if w.start, err = arg.Int(args[0]); err != nil {
			return w, err
		}
	}
	if len(args) > 2 {
		if engine.Is(args[2], "bit") {
			w.unit = 1
		} else if !engine.Is(args[2], "byte") {
			return w, arg.ErrSyntax
		}
	}
	if len(args) > 1 {
		w.end, err = arg.Int(args[1])
	}
	return w, err
}

// in returns the window as a half-open range of the bits of data.
func (w window) in(data []byte) (from, to int) {
	length := len(data) * 8 / w.unit
	// Unlike that of other ranges, an end before the first unit means that unit.
	from, to = arg.Span(w.start, max(w.end, -length), length)
	return from * w.unit, to * w.unit
}

func bitcount(c *engine.Call) error {
	w, err := parseWindow(c.Args[2:])
	if err != nil {
		return err
	}
	s, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	data := s.Bytes()
	from, to := w.in(data)
	if from == to || w.end < w.start && w.start < 0 {
		return c.Int(0)
	}
	before := data[from/8] >> (8 - from%8)
	after := data[(to-1)/8] << ((to-1)%8 + 1)
	return c.Int(countOnes(data[from/8:(to+7)/8]) - bits.OnesCount8(before) - bits.OnesCount8(after))
}

func countOnes(data []byte) (n int) {
	const stride = 64
	ones := func(word []byte) int { return bits.OnesCount64(binary.LittleEndian.Uint64(word)) }
	whole := len(data) / stride * stride
	for i := 0; i < whole; i += stride {
		p := (*[stride]byte)(data[i : i+stride])
		n += ones(p[:]) + ones(p[8:]) + ones(p[16:]) + ones(p[24:])
		n += ones(p[32:]) + ones(p[40:]) + ones(p[48:]) + ones(p[56:])
	}
	for data = data[whole:]; len(data) >= 8; data = data[8:] {
		n += ones(data)
	}
	for _, b := range data {
		n += bits.OnesCount8(b)
	}
	return n
}

func bitpos(c *engine.Call) error {
	bit, err := arg.Int(c.Args[2])
	if err != nil {
		return err
	}
	if bit != 0 && bit != 1 {
		return resp.Error("ERR The bit argument must be 1 or 0.")
	}
	w, err := parseWindow(c.Args[3:])
	if err != nil {
		return err
	}
	s, err := c.DB.String(c.Args[1])
	if err != nil {
		return err
	}
	if !s.Exists() {
		return c.Int(-bit)
	}
	from, to := w.in(s.Bytes())
	if from == to {
		return c.Int(-1)
	}
	// Without an end, the string counts as followed by clear bits.
	endless := len(c.Args) < 5
	if at := find(s.Bytes()[:(to+7)/8], from, bit); at < to || bit == 0 && endless {
		return c.Int(at)
	}
	return c.Int(-1)
}

// find returns the offset of the first bit from an offset on that equals bit, or
// else the number of bits in data.
func find(data []byte, from, bit int) int {
	var other byte // eight of the bits that are not wanted
	if bit == 0 {
		other = math.MaxUint8
	}
	at := from / 8
	wanted := (data[at] ^ other) & (math.MaxUint8 >> (from % 8))
	if wanted == 0 {
		if at += 1 + leading(data[at+1:], other); at == len(data) {
			return at * 8
		}
		wanted = data[at] ^ other
	}
	return at*8 + bits.LeadingZeros8(wanted)
}

// leading counts the bytes at the start of data that equal b, which is 0 or 255.
func leading(data []byte, b byte) int {
	rest, word := data, uint64(int8(b))
	for len(rest) >= 32 && (binary.LittleEndian.Uint64(rest)^word)|(binary.LittleEndian.Uint64(rest[8:])^word)|
		(binary.LittleEndian.Uint64(rest[16:])^word)|(binary.LittleEndian.Uint64(rest[24:])^word) == 0 {
		rest = rest[32:]
	}
	for len(rest) > 0 && rest[0] == b {
		rest = rest[1:]
	}
	return len(data) - len(rest)
}
