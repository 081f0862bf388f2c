package sortcmd_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

func TestTranscripts(t *testing.T) {
	enginetest.RunTranscripts(t, enginetest.Options{Runtimes: []functions.Runtime{lua.New()}})
}

func TestLimitIsAWindowOnTheWholeOrder(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	random := rand.New(rand.NewPCG(1, 0))
	var numbers []string
	for range 500 {
		numbers = append(numbers, strconv.Itoa(random.IntN(300)))
	}
	c.Do(append([]string{"RPUSH", "list"}, numbers...)...)
	slices.SortFunc(numbers, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	for range 200 {
		skip, n := random.IntN(1<<random.IntN(9)), random.IntN(1<<random.IntN(10))
		got := c.Do("SORT", "list", "LIMIT", strconv.Itoa(skip), strconv.Itoa(n)).Strings()
		if want := numbers[skip:min(skip+n, len(numbers))]; !slices.Equal(got, want) {
			t.Fatalf("LIMIT %d %d\n got: %v\nwant: %v", skip, n, got, want)
		}
	}
}

func TestStoreRefusesToMultiplyWithoutBound(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	c.Do("SET", "value:1", strings.Repeat("v", 1<<20))
	c.Do(append([]string{"RPUSH", "list"}, slices.Repeat([]string{"1"}, 2000)...)...)
	c.Expect("-ERR the values that SORT would fetch and store exceed 1 GiB", "SORT", "list", "GET", "value:*", "STORE", "list")
	c.Expect(":2000", "LLEN", "list")
}
