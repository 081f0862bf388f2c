package functions

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenon-server/tenon/engine/resp"
)

// maxSummary is the length at which a trace cuts a command, a reply or a log line.
const maxSummary = 512

// shorten returns a copy of text, which ends in "..." if it was cut.
func shorten(text string) string {
	if len(text) <= maxSummary {
		return strings.Clone(text)
	}
	end := maxSummary
	for end > maxSummary-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}

// head returns enough of data to fill a summary.
func head[T string | []byte](data T) string { return string(data[:min(len(data), maxSummary+1)]) }

// spellCommand quotes only the arguments that are not plain words.
func spellCommand(args [][]byte) string {
	var line []byte
	for i := 0; i < len(args) && len(line) <= maxSummary; i++ {
		if i > 0 {
			line = append(line, ' ')
		}
		word := head(args[i])
		if quoted := strconv.Quote(word); word == "" || len(quoted) > len(word)+2 || strings.Contains(word, " ") {
			word = quoted
		}
		line = append(line, word...)
	}
	return shorten(string(line))
}

// summary passes a reply on, and spells its start on one line:
//
//	["text", 1, 2.5, true, nil, OK, {"key": "value"}, (error) ERR no]
type summary struct {
	next resp.Writer
	line bytes.Buffer
	open []aggregate // innermost last
}

// aggregate is an array, set or map that is waiting for values.
type aggregate struct {
	isMap      bool
	seen, size int
}

var _ resp.Writer = (*summary)(nil)

func (s *summary) String() string { return shorten(s.line.String()) }

func (s *summary) filled() bool { return s.line.Len() > maxSummary }

// value adds a whole value, then whatever separates it from the next.
func (s *summary) value(text string) {
	if s.filled() {
		return
	}
	s.line.WriteString(head(text))
	for ; len(s.open) > 0; s.open = s.open[:len(s.open)-1] {
		a := &s.open[len(s.open)-1]
		switch a.seen++; {
		case a.seen < a.size && a.isMap && a.seen%2 == 1:
			s.line.WriteString(": ")
			return
		case a.seen < a.size:
			s.line.WriteString(", ")
			return
		case a.isMap:
			s.line.WriteByte('}')
		default:
			s.line.WriteByte(']')
		}
	}
}

func (s *summary) begin(brackets string, size int) {
	if size == 0 {
		s.value(brackets)
	} else if !s.filled() {
		s.line.WriteByte(brackets[0])
		s.open = append(s.open, aggregate{isMap: brackets == "{}", size: size})
	}
}

func quote[T string | []byte](s *summary, data T) {
	if !s.filled() {
		s.value(strconv.Quote(head(data)))
	}
}

func (s *summary) Protocol() resp.Protocol { return s.next.Protocol() }
func (s *summary) Full() bool              { return s.next.Full() }

func (s *summary) Status(text string)     { s.next.Status(text); s.value(text) }
func (s *summary) Error(text string)      { s.next.Error(text); s.value("(error) " + head(text)) }
func (s *summary) Int(n int64)            { s.next.Int(n); s.value(strconv.FormatInt(n, 10)) }
func (s *summary) Bulk(data []byte)       { s.next.Bulk(data); quote(s, data) }
func (s *summary) BulkString(data string) { s.next.BulkString(data); quote(s, data) }
func (s *summary) Null()                  { s.next.Null(); s.value("nil") }
func (s *summary) NullArray()             { s.next.NullArray(); s.value("nil") }
func (s *summary) Bool(b bool)            { s.next.Bool(b); s.value(strconv.FormatBool(b)) }
func (s *summary) Double(f float64)       { s.next.Double(f); s.value(string(resp.AppendFloat(nil, f))) }
func (s *summary) BigNumber(text string)  { s.next.BigNumber(text); s.value(text) }
func (s *summary) Array(n int)            { s.next.Array(n); s.begin("[]", n) }
func (s *summary) Set(n int)              { s.next.Set(n); s.begin("[]", n) }
func (s *summary) Map(pairs int)          { s.next.Map(pairs); s.begin("{}", 2*pairs) }

func (s *summary) Verbatim(format, text string) { s.next.Verbatim(format, text); quote(s, text) }
