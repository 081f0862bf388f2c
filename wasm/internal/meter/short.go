package meter

import (
	"slices"

	bc "github.com/tenon-server/tenon/wasm/internal/bytecode"
)

// wazero makes every memory.copy a call that saves eight vector registers, and every
// memory.fill a loop of such calls. Most are short, and are done here in a few moves,
// some from the start of the range and as many from its end.

// The locals of a copy or fill.
const (
	localTo = iota
	localFrom
	localLength
	localPattern
)

var operands = []byte{bc.OpLocalGet, localTo, bc.OpLocalGet, localFrom, bc.OpLocalGet, localLength}

// move is a load and a store of one width.
type move struct {
	width       int
	load, store []byte
	narrow      []byte // makes the value to store from a vector
}

var (
	move16 = move{16, []byte{bc.OpVector, bc.VectorLoad}, []byte{bc.OpVector, bc.VectorStore}, nil}
	move8  = move{8, []byte{bc.OpI64Load}, []byte{bc.OpI64Store}, []byte{bc.OpVector, bc.VectorExtractI64, 0}}
	move4  = move{4, []byte{bc.OpI32Load}, []byte{bc.OpI32Store}, []byte{bc.OpVector, bc.VectorExtractI32, 0}}
	move2  = move{2, []byte{bc.OpI32Load16U}, []byte{bc.OpI32Store16}, move4.narrow}
	move1  = move{1, []byte{bc.OpI32Load8U}, []byte{bc.OpI32Store8}, move4.narrow}
)

// byLength returns code that runs long, or else has write do moves that cover the length.
func byLength(long uint32, write func(c bc.Code, m move, count int) bc.Code) bc.Code {
	type class struct {
		move
		count int
	}
	var choose func(c bc.Code, classes []class) bc.Code
	choose = func(c bc.Code, classes []class) bc.Code {
		if len(classes) == 1 {
			return write(c, classes[0].move, classes[0].count).Op(bc.OpReturn)
		}
		half := len(classes) / 2
		c = c.With(bc.OpLocalGet, localLength).I32(classes[half].width*classes[half].count).Op(bc.OpI32LtU, bc.OpIf, bc.TypeEmpty)
		return choose(choose(c, classes[:half]).Op(bc.OpEnd), classes[half:])
	}
	const longest = 128
	classes := []class{{move1, 1}, {move2, 1}, {move4, 1}, {move8, 1}, {move16, 1}, {move16, 2}, {move16, 4}}
	c := bc.Code{bc.OpLocalGet, localLength}.I32(1).Op(bc.OpI32Sub).I32(longest).Op(bc.OpI32LtU, bc.OpIf, bc.TypeEmpty)
	c = choose(c, classes).Op(bc.OpEnd)

	// Even an empty range traps if it starts past the memory's end.
	const pageBits = 16
	c = c.Op(bc.OpLocalGet, localLength, bc.OpI32Eqz, bc.OpIf, bc.TypeEmpty, bc.OpLocalGet, localTo, bc.OpLocalGet, localFrom, bc.OpI32Or)
	c = c.I32(pageBits).Op(bc.OpI32ShrU, bc.OpMemorySize, 0, bc.OpI32LtU, bc.OpBrIf, 1, bc.OpEnd)
	return c.Op(operands...).With(bc.OpCall, long)
}

// piece is one move's place in a range.
type piece struct {
	fromEnd bool
	offset  int
}

// pieces returns the places of count moves from each end. The furthest of each comes
// first, so that wazero checks its bounds alone.
func (m move) pieces(count int) (pieces []piece) {
	for _, fromEnd := range []bool{false, true} {
		for i := count - 1; i >= 0; i-- {
			pieces = append(pieces, piece{fromEnd, i * m.width})
		}
	}
	return pieces
}

// The moves from the end have bases of their own. A sum that wraps does no harm, as the
// moves from the start then trap first.
const localToEnd, localFromEnd = localPattern + 1, localPattern + 2

func (p piece) base(c bc.Code, local uint32) bc.Code {
	if p.fromEnd {
		local += localToEnd
	}
	return c.With(bc.OpLocalGet, local)
}

func (p piece) access(c bc.Code, op []byte) bc.Code {
	return bc.AppendU32(c.Op(op...).Op(0), uint32(p.offset))
}

func setEnd(c bc.Code, local uint32, size int) bc.Code {
	c = c.With(bc.OpLocalGet, local).Op(bc.OpLocalGet, localLength, bc.OpI32Add).I32(size).Op(bc.OpI32Sub)
	return c.With(bc.OpLocalSet, local+localToEnd)
}

// shortCopy loads everything before it stores, as the ranges may overlap.
func shortCopy(long uint32) bc.Code {
	return byLength(long, func(c bc.Code, m move, count int) bc.Code {
		c = setEnd(setEnd(c, localTo, count*m.width), localFrom, count*m.width)
		pieces := m.pieces(count)
		for _, p := range pieces {
			c = p.access(p.base(p.base(c, localTo), localFrom), m.load)
		}
		for _, p := range []piece{pieces[0], pieces[count]} { // the stores come in the other order
			c = p.access(p.base(c, localTo), m.load).Op(bc.OpDrop)
		}
		for _, p := range slices.Backward(pieces) {
			c = p.access(c, m.store)
		}
		return c
	})
}

func shortFill(long uint32) bc.Code {
	return byLength(long, func(c bc.Code, m move, count int) bc.Code {
		c = setEnd(c, localTo, count*m.width)
		c = c.Op(bc.OpLocalGet, localFrom, bc.OpVector, bc.VectorSplatByte, bc.OpLocalSet, localPattern)
		for _, p := range m.pieces(count) {
			c = p.access(p.base(c, localTo).Op(bc.OpLocalGet, localPattern).Op(m.narrow...), m.store)
		}
		return c
	})
}
