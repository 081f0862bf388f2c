package sketch

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestModestSketchesAgreeWithTheirRegisters(t *testing.T) {
	const modest = 1 << (registerBits - 1)
	r := rand.New(rand.NewPCG(1, 1))
	var want Registers
	var sketches []Sketch
	for _, below := range []int{1, 2, modest, 3, modest, modest} {
		var registers Registers
		for i := range registers {
			registers[i] = uint8(r.IntN(below))
			want[i] = max(want[i], registers[i])
		}
		sketches = append(sketches, registers.Dense(Empty.Header()))
		union := ModestUnion(new(Room), Empty.Header(), sketches)
		if !union.Modest() || !bytes.Equal(union, want.Dense(Empty.Header())) {
			t.Errorf("the union of %d sketches is wrong", len(sketches))
		}
		if count, _ := union.Count(); count != want.Count() {
			t.Errorf("the union of %d sketches counts %d, want %d", len(sketches), count, want.Count())
		}
	}
	for i := range RegisterCount/128 + 1 {
		registers := want
		registers[min(127*i, RegisterCount-1)] = modest
		if registers.Dense(Empty.Header()).Modest() {
			t.Errorf("register %d is not noticed", 127*i)
		}
	}
}
