package sketch

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomVote(r *rand.Rand) Vote {
	// Crowding the first registers makes runs that split and join.
	return Vote{r.IntN([]int{40, RegisterCount}[r.IntN(2)]), uint8(1 + r.IntN([]int{2, 2, maxRunValue}[r.IntN(3)]))}
}

func unpack(t *testing.T, s Sketch) *Registers {
	t.Helper()
	registers := new(Registers)
	if err := registers.Merge(s); err != nil {
		t.Fatal(err)
	}
	return registers
}

func TestBothFormsHoldTheRegistersOfAModel(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		s, maxSparse := slices.Clone(Empty), r.IntN(3000)
		var model Registers
		for i := range 1500 {
			vote := randomVote(r)
			if i == 1000 {
				vote = Vote{RegisterCount - 1, rankBits + 1}
			}
			var raised bool
			var err error
			if s, raised, err = s.Raise(vote, maxSparse); err != nil || raised != (model[vote.Register] < vote.Rank) {
				t.Fatalf("seed %d: %v gave %v, %v", seed, vote, raised, err)
			}
			model[vote.Register] = max(model[vote.Register], vote.Rank)
			if i%50 == 0 {
				if count, _ := s.Count(); *unpack(t, s) != model || count != model.Count() {
					t.Fatalf("seed %d: wrong after %d votes", seed, i+1)
				}
			}
		}
	}
}

func TestMergingInOnePassEqualsRaisingEachRegister(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		s, maxSparse := slices.Clone(Empty), 100+r.IntN(400)
		for range r.IntN(40) {
			s, _, _ = s.Raise(randomVote(r), maxSparse)
		}
		union := unpack(t, s)
		for range r.IntN(200) {
			vote := randomVote(r)
			union[vote.Register] = max(union[vote.Register], vote.Rank)
		}
		got := union.Sparse(s, maxSparse)
		for register, rank := range union {
			if rank > 0 {
				s, _, _ = s.Raise(Vote{register, rank}, maxSparse)
			}
		}
		if !bytes.Equal(got, s) {
			t.Fatalf("seed %d:\n got %x\nwant %x", seed, got, s)
		}
	}
}

// Any string gets a result or an error, and a sound sketch stays sound.
func FuzzSketch(f *testing.F) {
	some, _, _ := slices.Clone(Empty).Raise(Vote{100, 3}, 3000)
	packed, _ := some.toDense()
	saturated := slices.Concat(packed[:HeaderSize], bytes.Repeat([]byte{0xff}, denseSize-HeaderSize))
	for _, seed := range []Sketch{Empty, some, packed, saturated, some[:len(some)-1], slices.Concat(some, Sketch{0x80}), Empty[:HeaderSize]} {
		f.Add([]byte(seed), []byte("element"), uint16(3000))
	}
	f.Fuzz(func(t *testing.T, data, element []byte, maxSparse uint16) {
		s, err := Open(data)
		if err != nil {
			return
		}
		var registers Registers
		count, errCount := s.Count()
		if errMerge := registers.Merge(s); !errors.Is(errMerge, errCount) {
			t.Fatalf("counting gave %v, and merging %v", errCount, errMerge)
		}
		vote := VoteOf(element)
		raised, _, err := slices.Clone(s).Raise(vote, int(maxSparse))
		if errCount != nil {
			return
		}
		if err != nil || count < 0 || count != registers.Count() {
			t.Fatalf("counted %d and %d; raising gave %v", count, registers.Count(), err)
		}
		registers[vote.Register] = max(registers[vote.Register], vote.Rank)
		if *unpack(t, raised) != registers || !s.Dense() && *unpack(t, registers.Sparse(s, int(maxSparse))) != registers {
			t.Fatal("raising one register gave other registers")
		}
	})
}
