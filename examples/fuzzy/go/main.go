// The fuzzy library compares strings.
package main

import "github.com/tenon-server/tenon/sdk/go/tenon"

func init() {
	tenon.Library("fuzzy")
	tenon.Register("edit_distance", editDistance, tenon.NoWrites,
		tenon.Description("Counts the single-byte edits that turn one string into another."))
}

func main() {}

// FCALL edit_distance 0 <a> <b>
type pair struct {
	A, B []byte
}

// editDistance fills Levenshtein's table row by row, and keeps only the last.
func editDistance(_ *tenon.Call, in pair) (int, error) {
	row := make([]int, len(in.B))
	for j := range row {
		row[j] = j + 1
	}
	left := len(in.B)
	for i, x := range in.A {
		diagonal := i
		left = i + 1
		for j, y := range in.B {
			if x != y {
				diagonal++
			}
			above := row[j]
			left = min(diagonal, above+1, left+1)
			diagonal, row[j] = above, left
		}
	}
	return left, nil
}
