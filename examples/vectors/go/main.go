// The vectors library finds the stored vectors nearest to a query, by cosine
// similarity. An index is a hash of vectors, each scaled to length 1 and packed
// as little-endian float32s, so that a similarity is a dot product.
package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

func init() {
	tenon.Library("vectors")
	tenon.Register("vector_add", add)
	tenon.Register("top_k", topK, tenon.NoWrites)
}

func main() {}

// FCALL vector_add 1 <index> <id> <component>...
type addInput struct {
	Index  tenon.Key
	ID     string
	Vector []float64
}

// add returns 1 if the id is new, and otherwise 0.
func add(c *tenon.Call, in addInput) (int64, error) {
	if err := normalize(in.Vector); err != nil {
		return 0, err
	}
	var packed []byte
	for _, x := range in.Vector {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(x)))
	}
	return c.HSet(in.Index, in.ID, packed)
}

// FCALL top_k 1 <index> <k> <component>...
type searchInput struct {
	Index tenon.Key
	K     uint32
	Query []float64
}

// topK returns [id, similarity] for each of the nearest vectors, nearest first.
func topK(c *tenon.Call, in searchInput) ([][]any, error) {
	if err := normalize(in.Query); err != nil {
		return nil, err
	}
	index, err := c.Do("HGETALL", in.Index)
	if err != nil {
		return nil, err
	}
	matches := make([]tenon.Scored, 0, index.Len()/2)
	for id, value := range index.Pairs() {
		packed := value.String()
		if len(packed) != 4*len(in.Query) {
			return nil, fmt.Errorf("the query has %d components, and a stored vector has %d", len(in.Query), len(packed)/4)
		}
		matches = append(matches, tenon.Scored{Member: id.String(), Score: dot(in.Query, packed)})
	}
	slices.SortFunc(matches, func(a, b tenon.Scored) int {
		if a.Score == b.Score {
			return cmp.Compare(a.Member, b.Member)
		}
		return cmp.Compare(b.Score, a.Score)
	})
	var nearest [][]any
	for _, match := range matches[:min(len(matches), int(in.K))] {
		nearest = append(nearest, []any{match.Member, match.Score})
	}
	return nearest, nil
}

func dot(query []float64, packed string) (sum float64) {
	for i, x := range query {
		sum += x * float64(math.Float32frombits(binary.LittleEndian.Uint32([]byte(packed[4*i:4*i+4]))))
	}
	return sum
}

func normalize(vector []float64) error {
	var squares float64
	for _, x := range vector {
		squares += x * x
	}
	length := math.Sqrt(squares)
	if length == 0 || math.IsInf(length, 0) {
		return errors.New("a vector needs a finite length other than 0")
	}
	for i := range vector {
		vector[i] /= length
	}
	return nil
}
