package codec

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// jsonToken is a kind of token, by the name that errors give it, or the reason
// why the text is no token.
type jsonToken string

const (
	objectStart jsonToken = "T_OBJ_BEGIN"
	objectEnd   jsonToken = "T_OBJ_END"
	arrayStart  jsonToken = "T_ARR_BEGIN"
	arrayEnd    jsonToken = "T_ARR_END"
	colon       jsonToken = "T_COLON"
	comma       jsonToken = "T_COMMA"
	endOfText   jsonToken = "T_END"
	stringValue jsonToken = "T_STRING"
	numberValue jsonToken = "T_NUMBER"
	boolValue   jsonToken = "T_BOOLEAN"
	nullValue   jsonToken = "T_NULL"
)

var punctuation = [256]jsonToken{
	'{': objectStart, '}': objectEnd, '[': arrayStart, ']': arrayEnd, ':': colon, ',': comma, 0: endOfText,
}

type jsonDecoder struct {
	*jsonOptions
	thread *vm.Thread
	text   string
	pos    int

	token  jsonToken
	start  int      // of the token, or of the fault in it
	scalar vm.Value // the token's value, or Go's nil
}

func decodeJSON(t *vm.Thread, options *jsonOptions) int {
	d := jsonDecoder{jsonOptions: options, thread: t, text: t.StringArg(1)}
	if len(d.text) >= 2 && (d.text[0] == 0 || d.text[1] == 0) {
		t.Errorf("JSON parser does not support UTF-16 or UTF-32")
	}
	t.Pin()
	d.next()
	v := d.value(1)
	d.next()
	d.expect(endOfText, "the end")
	t.Unpin()
	return t.Return(v)
}

func (d *jsonDecoder) expect(token jsonToken, what string) {
	if d.token != token {
		d.unexpected(what)
	}
}

func (d *jsonDecoder) unexpected(what string) {
	d.thread.Errorf("Expected %s but found %s at character %d", what, d.token, d.start+1)
}

// value decodes the value that starts with the current token.
func (d *jsonDecoder) value(depth int) vm.Value {
	if d.scalar != nil {
		return d.scalar
	}
	if d.token != objectStart && d.token != arrayStart {
		d.unexpected("value")
	}
	if depth > min(d.decodeDepth, maxNesting) {
		d.thread.Errorf("Found too many nested data structures (%d) at character %d", depth, d.pos)
	}
	table := d.thread.NewTable(0, 0)
	if d.token == objectStart {
		d.object(table, depth)
	} else {
		d.array(table, depth)
	}
	return table.Value()
}

func (d *jsonDecoder) object(table *vm.Table, depth int) {
	if d.next(); d.token == objectEnd {
		return
	}
	for {
		d.expect(stringValue, "object key string")
		key := d.scalar
		d.next()
		d.expect(colon, "colon")
		d.next()
		table.Set(d.thread.Machine, key, d.value(depth+1))
		if d.next(); d.token == objectEnd {
			return
		}
		d.expect(comma, "comma or object end")
		d.next()
	}
}

func (d *jsonDecoder) array(table *vm.Table, depth int) {
	if d.markArrays == on {
		table.SetMeta(arrayMeta)
	}
	if d.next(); d.token == arrayEnd {
		return
	}
	for i := 1; ; i++ {
		table.SetInt(d.thread.Machine, i, d.value(depth+1))
		if d.next(); d.token == arrayEnd {
			return
		}
		d.expect(comma, "comma or array end")
		d.next()
	}
}

// peek returns the next byte. As in C, the text ends at a zero.
func (d *jsonDecoder) peek() byte {
	if d.pos < len(d.text) {
		return d.text[d.pos]
	}
	return 0
}

func (d *jsonDecoder) next() {
	c := d.peek()
	for ; c == ' ' || c == '\t' || c == '\n' || c == '\r'; c = d.peek() {
		d.thread.Work(2)
		d.pos++
	}
	d.thread.Work(valueWork)
	d.start, d.scalar = d.pos, nil
	if d.token = punctuation[c]; d.token != "" {
		d.pos++
		return
	}
	switch rest := d.text[d.pos:]; {
	case c == '"':
		d.string()
	case c == '-' || c-'0' <= 9:
		if d.token = "invalid number"; d.decodeInvalid == on || !beyondJSON(rest) {
			d.number()
		}
	case strings.HasPrefix(rest, "true"):
		d.token, d.scalar, d.pos = boolValue, vm.True, d.pos+len("true")
	case strings.HasPrefix(rest, "false"):
		d.token, d.scalar, d.pos = boolValue, vm.False, d.pos+len("false")
	case strings.HasPrefix(rest, "null"):
		d.token, d.scalar, d.pos = nullValue, vm.Null, d.pos+len("null")
	case d.decodeInvalid == on && beyondJSON(rest):
		d.number()
	default:
		d.token = "invalid token"
	}
}

// beyondJSON reports whether text starts as a number may in C but not in JSON.
func beyondJSON(text string) bool {
	if text[0] == '+' {
		return true
	}
	text = strings.TrimPrefix(text, "-")
	if len(text) >= 2 && text[0] == '0' {
		return text[1]|0x20 == 'x' || text[1]-'0' <= 9
	}
	return len(text) >= 3 && (strings.EqualFold(text[:3], "inf") || strings.EqualFold(text[:3], "nan"))
}

func (d *jsonDecoder) number() {
	f, length := number.ParsePrefix(d.text[d.pos:])
	if d.token = "invalid number"; length > 0 {
		d.token, d.scalar, d.pos = numberValue, d.thread.Number(f), d.pos+length
	}
}

func (d *jsonDecoder) string() {
	d.pos++
	plain := d.plainRun()
	if d.peek() == '"' {
		d.token, d.scalar, d.pos = stringValue, d.thread.Machine.String(plain), d.pos+1
		return
	}
	text := d.thread.OpenBuffer()
	for text.Add(plain); d.peek() != '"'; text.Add(d.plainRun()) {
		at := d.pos
		if fault := d.escape(text); fault != "" {
			d.token, d.start = fault, at
			text.Discard()
			return
		}
	}
	d.token, d.scalar, d.pos = stringValue, text.Close(), d.pos+1
}

// plainRun reads up to a quote, an escape or the end.
func (d *jsonDecoder) plainRun() string {
	const piece = 32 << 10
	text, start, end := d.text, d.pos, d.pos
	for ; end < len(text) && text[end] != '"' && text[end] != '\\' && text[end] != 0; end++ {
		if end%piece == 0 {
			d.thread.Work(piece)
		}
	}
	d.pos = end
	return text[start:end]
}

func (d *jsonDecoder) escape(text *vm.Buffer) (fault jsonToken) {
	if d.thread.Work(20); d.peek() == 0 {
		return "unexpected end of string"
	}
	if !strings.HasPrefix(d.text[d.pos:], `\u`) {
		d.pos++
		i := strings.IndexByte(escapeLetters, d.peek())
		if i < 0 {
			return "invalid escape code"
		}
		text.AddByte(escapedBytes[i])
		d.pos++
		return ""
	}
	r := d.codeUnit()
	if utf16.IsSurrogate(r) {
		if r = utf16.DecodeRune(r, d.codeUnit()); r == utf8.RuneError {
			r = -1
		}
	}
	if r < 0 {
		return "invalid unicode escape code"
	}
	text.Grow(utf8.UTFMax)
	text.Bytes = utf8.AppendRune(text.Bytes, r)
	return ""
}

// codeUnit reads "\uXXXX", or returns -1.
func (d *jsonDecoder) codeUnit() rune {
	if !strings.HasPrefix(d.text[d.pos:], `\u`) {
		return -1
	}
	d.pos += len(`\u`)
	var r rune
	for range 4 {
		digit := number.DigitValue(d.peek())
		if digit >= 16 {
			return -1
		}
		r, d.pos = r<<4|rune(digit), d.pos+1
	}
	return r
}
