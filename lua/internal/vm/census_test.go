package vm

import (
	"math"
	"testing"
)

// A census skips the tables that have its epoch, and a new table's is zero.
func TestEachCensusHasANewEpoch(t *testing.T) {
	var m Machine
	var last uint16
	for range math.MaxUint16 + 2 {
		epoch := m.newCensus().epoch
		if epoch == 0 || epoch == last {
			t.Fatalf("the epoch %d follows %d", epoch, last)
		}
		last = epoch
	}
}
