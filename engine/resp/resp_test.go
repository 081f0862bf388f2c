package resp_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/resp"
)

var limits = resp.Limits{Args: 1 << 20, BulkLen: 1 << 20}

// parseAll feeds input to a parser step bytes at a time, and returns the requests
// and the error that it finds.
func parseAll(input []byte, step int) (requests [][]string, err error) {
	var parser resp.Parser
	for start, end := 0, 0; end < len(input); {
		end = min(end+step, len(input))
		for {
			args, size, err := parser.Next(input[start:end], nil, limits)
			if err != nil {
				return requests, err
			}
			if size == 0 {
				break
			}
			start += size
			var request []string
			for _, arg := range args {
				request = append(request, string(arg))
			}
			requests = append(requests, request)
		}
	}
	return requests, nil
}

var requestCases = []struct {
	input string
	want  [][]string
	err   string
}{
	{input: "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n*1\r\n$0\r\n\r\n", want: [][]string{{"GET", "k"}, {""}}},
	{input: "*1\r\n$12\r\nwith\r\nbreaks\r\n", want: [][]string{{"with\r\nbreaks"}}},
	{input: "*0\r\n*-5\r\n\r\nPING\n", want: [][]string{nil, nil, nil, {"PING"}}},
	{input: `SET "a b" 'it\'s' "\x41\n\q" a"b"` + "\r\n", want: [][]string{{"SET", "a b", "it's", "A\nq", "ab"}}},
	{input: "$3 abc\r\n", want: [][]string{{"$3", "abc"}}},
	{input: "*2\r\n$3\r\nGET\r\n$100\r\nshort"},
	{input: "*x\r\n", err: "invalid multibulk length"},
	{input: "*99999999999\r\n", err: "invalid multibulk length"},
	{input: "*1\r\n$-1\r\n", err: "invalid bulk length"},
	{input: "*1\r\n$9223372036854775807\r\n", err: "invalid bulk length"},
	{input: "*1\r\n$1\r\nabc\r\n", err: "invalid bulk length"},
	{input: "*1\r\n:1\r\n", err: "expected '$', got ':'"},
	{input: "GET \"open\r\n", err: "unbalanced quotes in request"},
	{input: "GET \"a\"b\r\n", err: "unbalanced quotes in request"},
	{input: strings.Repeat("a", 70000), err: "too big inline request"},
	{input: "*" + strings.Repeat("1", 70000), err: "too big mbulk count string"},
	{input: "*1\r\n$" + strings.Repeat("1", 70000), err: "too big bulk count string"},
}

func TestParser(t *testing.T) {
	for _, c := range requestCases {
		for _, step := range []int{1, 7, len(c.input)} {
			got, err := parseAll([]byte(c.input), step)
			if c.err != "" {
				if err == nil || err.Error() != "ERR Protocol error: "+c.err {
					t.Errorf("%.40q in steps of %d: got the error %v, want %q", c.input, step, err, c.err)
				}
			} else if err != nil || !reflect.DeepEqual(got, c.want) {
				t.Errorf("%.40q in steps of %d: got %q and %v, want %q", c.input, step, got, err, c.want)
			}
		}
	}
}

// No input panics the parser, and how it is cut into packets changes nothing.
func FuzzParser(f *testing.F) {
	for _, c := range requestCases {
		f.Add([]byte(c.input[:min(len(c.input), 100)]), uint8(3))
	}
	f.Fuzz(func(t *testing.T, input []byte, step uint8) {
		if len(input) > 60000 { // a line over the limit is refused only while it is incomplete
			return
		}
		whole, wholeErr := parseAll(input, len(input))
		cut, cutErr := parseAll(input, 1+int(step))
		if !reflect.DeepEqual(whole, cut) || !reflect.DeepEqual(wholeErr, cutErr) {
			t.Fatalf("whole: %q, %v\ncut: %q, %v", whole, wholeErr, cut, cutErr)
		}
	})
}

func FuzzQuotedWordsReadBack(f *testing.F) {
	f.Add([]byte("a \"b\"\\\n\x00\xff"))
	f.Fuzz(func(t *testing.T, word []byte) {
		words, ok := resp.SplitLine(nil, resp.AppendQuoted(nil, word))
		if !ok || len(words) != 1 || !bytes.Equal(words[0], word) {
			t.Fatalf("%q came back as %q", word, words)
		}
	})
}

func FuzzParseInt(f *testing.F) {
	for _, seed := range []string{"0", "-0", "+1", "01", "-9223372036854775808", "9223372036854775808", "1 ", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseInt(text, 10, 64)
		canonical := err == nil && strconv.FormatInt(want, 10) == text
		if got, ok := resp.ParseInt([]byte(text)); ok != canonical || ok && got != want {
			t.Fatalf("ParseInt(%q) = %d, %v", text, got, ok)
		}
	})
}

func TestParseFloat(t *testing.T) {
	for text, want := range map[string]float64{
		"1.5": 1.5, "+.5e1": 5, "-inf": math.Inf(-1), "Infinity": math.Inf(1), "0x10": 16, "0x1p-1": 0.5, "0.0e5": 0, "5e-324": 5e-324,
	} {
		if got, ok := resp.ParseFloat([]byte(text)); !ok || got != want {
			t.Errorf("ParseFloat(%q) = %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", " 1", "1 ", "nan", "1e999", "1e-999", "1_0", "0x", "1,5"} {
		if got, ok := resp.ParseFloat([]byte(text)); ok {
			t.Errorf("ParseFloat(%q) = %v", text, got)
		}
	}
}

func TestAppendFloat(t *testing.T) {
	for want, f := range map[string]float64{
		"0": 0, "-0": math.Copysign(0, -1), "-inf": math.Inf(-1), "0.1": 0.1, "3000000000000000000": 3e18, "1e+22": 1e22,
		"0.00001": 1e-5, "1e-7": 1e-7, "1.23456e-4": 0.000123456, "12345.678": 12345.678, "1.7976931348623157e+308": math.MaxFloat64,
	} {
		if got := resp.AppendFloat(nil, f); string(got) != want {
			t.Errorf("AppendFloat(%v) = %s, want %s", f, got, want)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		f := math.Float64frombits(r.Uint64())
		text := resp.AppendFloat(nil, f)
		if back, ok := resp.ParseFloat(text); !math.IsNaN(f) && (!ok || back != f || len(text) > resp.MaxFloatLen) {
			t.Fatalf("%v was written as %s", f, text)
		}
	}
}

func TestBufferTranslatesForRESP2(t *testing.T) {
	for version, want := range map[resp.Protocol]string{
		resp.RESP2: "*2\r\n*1\r\n$-1\r\n*-1\r\n:1\r\n$3\r\n1.5\r\n$2\r\n12\r\n$2\r\nhi\r\n-ERR a b\r\n",
		resp.RESP3: "%1\r\n~1\r\n_\r\n_\r\n#t\r\n,1.5\r\n(12\r\n=6\r\ntxt:hi\r\n-ERR a b\r\n",
	} {
		b := resp.Buffer{Version: version}
		b.Map(1)
		b.Set(1)
		b.Null()
		b.NullArray()
		b.Bool(true)
		b.Double(1.5)
		b.BigNumber("12")
		b.Verbatim("txt", "hi")
		b.Error("ERR a\nb")
		if string(b.Bytes) != want {
			t.Errorf("RESP%d: got %q", version, b.Bytes)
		}
	}
}
