package show

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestSpelling(t *testing.T) {
	reply := []any{nil, "é\n", int64(1), math.Inf(1), true, errors.New("ERR \x1b"), map[any]any{"b": []any{}, int64(1): "a"}}
	var asJSON strings.Builder
	if err := JSON(&asJSON, Plain(reply)); err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		Text("é \"\\\t\x1b\u009b\xff\u202e"): `é "\\t\x1b\u009b\xff\u202e`,
		Lines("a\r\nb"):                      "a\\r\nb",
		Reply(reply):                         `[nil, "é\n", 1, +Inf, true, (error) ERR \x1b, {"b": [], 1: "a"}]`,
		asJSON.String():                      `[null,"é\n",1,"+Inf",true,{"error":"ERR \u001b"},{"1":"a","b":[]}]` + "\n",
		Size(1023):                           "1023 B",
		Size(3 << 19):                        "1.5 MiB",
		Duration(999):                        "999ns",
		Duration(12345 * time.Microsecond):   "12.3ms",

		Table{{"A", "B"}, {"x\ty", ""}}.String(): "A     B\nx\\ty\n",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzOutputIsPrintable(f *testing.F) {
	f.Add("\x1b[2J\x7f\u009b\x9b\U000e0001\n")
	f.Fuzz(func(t *testing.T, text string) {
		var asJSON strings.Builder
		var decoded string
		if err := errors.Join(JSON(&asJSON, text), json.Unmarshal([]byte(asJSON.String()), &decoded)); err != nil || decoded != string([]rune(text)) {
			t.Errorf("the JSON reads back as %q, %v", decoded, err)
		}
		for _, shown := range []string{Text(text), Reply(text), strings.TrimSuffix(asJSON.String(), "\n")} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return !strconv.IsGraphic(r) }) {
				t.Errorf("shown as %q", shown)
			}
		}
	})
}
