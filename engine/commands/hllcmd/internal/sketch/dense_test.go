package sketch

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestDenseUnionTakesEachGreatestRegister(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var want Registers
	var sketches []Sketch
	for range 3 {
		var registers Registers
		for i := range registers {
			registers[i] = uint8(r.IntN(registerMask + 1))
			want[i] = max(want[i], registers[i])
		}
		sketches = append(sketches, registers.Dense(Empty.Header()))
		if !bytes.Equal(DenseUnion(Empty.Header(), sketches), want.Dense(Empty.Header())) {
			t.Errorf("the union of %d sketches is wrong", len(sketches))
		}
	}
}
