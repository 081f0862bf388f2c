package streamcmd

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/tenon-server/tenon/engine/store/stream"
)

func FuzzParseID(f *testing.F) {
	for _, seed := range []string{"1", "1-2", " +01-\t2", "1-", "-1", "1-2-3", "18446744073709551615-18446744073709551616", "1-*"} {
		f.Add(seed)
	}
	grammar := regexp.MustCompile(`^[ \t-\r]*\+?(\d+)(?:-[ \t-\r]*\+?(\d+))?$`)
	f.Fuzz(func(t *testing.T, text string) {
		var want stream.ID
		parts := grammar.FindStringSubmatch(text)
		valid := parts != nil && len(text) < 128
		if valid {
			var errMillis, errSeq error
			want.Millis, errMillis = strconv.ParseUint(parts[1], 10, 64)
			want.Seq, errSeq = strconv.ParseUint("0"+parts[2], 10, 64)
			valid = errMillis == nil && errSeq == nil
		}
		if got, err := parseID([]byte(text)); valid != (err == nil) || valid && got != want {
			t.Fatalf("%q gave %v, %v", text, got, err)
		}
	})
}
