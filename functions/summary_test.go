package functions

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon-server/tenon/engine/resp"
)

// summarize checks that what write writes is passed on whole.
func summarize(t *testing.T, write func(resp.Writer)) *summary {
	t.Helper()
	direct, passed := resp.Buffer{Version: resp.RESP3}, resp.Buffer{Version: resp.RESP3}
	s := &summary{next: &passed}
	write(&direct)
	write(s)
	if string(direct.Bytes) != string(passed.Bytes) {
		t.Errorf("passed on %.200q, want %.200q", passed.Bytes, direct.Bytes)
	}
	return s
}

func TestSummarySpellsEveryShape(t *testing.T) {
	got := summarize(t, func(w resp.Writer) {
		w.Array(9)
		w.Status("OK")
		w.Error("ERR no")
		w.Bulk([]byte("é\x1b\xff"))
		w.Null()
		w.NullArray()
		w.Double(math.Inf(1))
		w.BigNumber("123")
		w.Verbatim("txt", "v")
		w.Map(2)
		resp.Field(w, "a").Array(0)
		resp.Field(w, "b").Set(2)
		w.Bool(true)
		w.Int(-1)
	}).String()
	if want := `[OK, (error) ERR no, "é\x1b\xff", nil, nil, inf, 123, "v", {"a": [], "b": [true, -1]}]`; got != want {
		t.Errorf("\n got: %s\nwant: %s", got, want)
	}
}

func TestSummariesAreBounded(t *testing.T) {
	const n = 100_000
	for name, write := range map[string]func(resp.Writer){
		"long": func(w resp.Writer) { w.BulkString(strings.Repeat("é", n)) },
		"wide": func(w resp.Writer) { resp.Strings(w, make([]string, n)) },
		"deep": func(w resp.Writer) {
			for range n {
				w.Array(1)
			}
			w.Null()
		},
	} {
		s := summarize(t, write)
		if text := s.String(); s.line.Len() > 3*maxSummary || len(text) > maxSummary+3 || !strings.HasSuffix(text, "...") || !utf8.ValidString(text) {
			t.Errorf("%s: holds %d bytes, and reads %q", name, s.line.Len(), text)
		}
	}
}

func TestSpellCommand(t *testing.T) {
	got := spellCommand([][]byte{[]byte("SET"), []byte("café"), nil, []byte("a b"), []byte("\"\n")})
	if want := `SET café "" "a b" "\"\n"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := spellCommand(make([][]byte, 100_000)); len(got) != maxSummary+len("...") {
		t.Errorf("a long command takes %d bytes", len(got))
	}
}
