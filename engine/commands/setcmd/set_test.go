package setcmd_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func TestTranscripts(t *testing.T) { enginetest.RunTranscripts(t, enginetest.Options{}) }

func numbers(n int) (all []string) {
	for i := range n {
		all = append(all, strconv.Itoa(i))
	}
	return all
}

func distinct(members []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(members))))
}

func TestDrawsAreDistinctAndReachEveryMember(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	for _, test := range []struct{ size, count int }{{10, 3}, {10, 8}, {600, 100}, {600, 400}} {
		key := "set" + strconv.Itoa(test.size)
		c.Do(append([]string{"SADD", key}, numbers(test.size)...)...)
		var seen []string
		for range 200 {
			drawn := c.Do("SRANDMEMBER", key, strconv.Itoa(test.count)).Strings()
			if seen = append(seen, drawn...); len(drawn) != test.count || distinct(drawn) != test.count {
				t.Fatalf("%+v: drew %q", test, drawn)
			}
		}
		if distinct(seen) != test.size {
			t.Errorf("%+v: only %d members were ever drawn", test, distinct(seen))
		}
	}
}

func TestPopsTakeEachMemberOnce(t *testing.T) {
	const size = 3000
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	c.Do(append([]string{"SADD", "set"}, numbers(size)...)...)
	var popped []string
	for _, count := range []string{"1", "2000", "990", "100"} {
		popped = append(popped, c.Do("SPOP", "set", count).Strings()...)
	}
	if len(popped) != size || distinct(popped) != size {
		t.Errorf("popped %d members, %d of them distinct", len(popped), distinct(popped))
	}
	c.Expect(":0", "EXISTS", "set")
}

func TestAHugeDrawDropsOnlyItsClient(t *testing.T) {
	server := enginetest.Start(t, enginetest.Options{Settings: map[string]string{"client-output-buffer-limit": "normal 1mb 0 0"}})
	c := server.Dial(t)
	c.Do("SADD", "set", "member")
	c.Send("SRANDMEMBER", "set", "-16000000")
	if reply, err := c.TryReceive(); err == nil {
		t.Errorf("got the reply %.100s", reply)
	}
	server.Dial(t).Expect(":1", "SCARD", "set")
}
