package codec

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// jsonToken is a kind of token, or a reason why the text is no token.
type jsonToken uint8

const (
	invalidToken jsonToken = iota
	invalidNumber
	invalidEscape
	invalidUnicode
	unfinishedString
	objectStart
	objectEnd
	arrayStart
	arrayEnd
	colon
	comma
	endOfText
	stringValue
	numberValue
	boolValue
	nullValue
)

// tokenNames are the words of errors.
var tokenNames = [...]string{
	invalidToken: "invalid token", invalidNumber: "invalid number", invalidEscape: "invalid escape code",
	invalidUnicode: "invalid unicode escape code", unfinishedString: "unexpected end of string",
	objectStart: "T_OBJ_BEGIN", objectEnd: "T_OBJ_END", arrayStart: "T_ARR_BEGIN", arrayEnd: "T_ARR_END",
	colon: "T_COLON", comma: "T_COMMA", endOfText: "T_END",
	stringValue: "T_STRING", numberValue: "T_NUMBER", boolValue: "T_BOOLEAN", nullValue: "T_NULL",
}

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
	d.thread.Errorf("Expected %s but found %s at character %d", what, tokenNames[d.token], d.start+1)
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
		if !d.skip(':') {
			d.next()
			d.expect(colon, "colon")
		}
		d.next()
		table.Set(d.thread.Machine, key, d.value(depth+1))
		if !d.skip(',') {
			if d.next(); d.token == objectEnd {
				return
			}
			d.expect(comma, "comma or object end")
		}
		d.next()
	}
}

// skip passes c if it is the next byte, which is quicker than reading it as a token.
func (d *jsonDecoder) skip(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.pos++
	return true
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
	if d.token = punctuation[c]; d.token != invalidToken {
		d.pos++
		return
	}
	switch rest := d.text[d.pos:]; {
	case c == '"':
		d.string()
	case c == '-' || c-'0' <= 9:
		if d.token = invalidNumber; d.decodeInvalid == on || !beyondJSON(rest) {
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
	rest := d.text[d.pos:]
	f, length := number.ParsePrefix(rest[:min(len(rest), piece)])
	if d.thread.Work(length); length > piece/2 { // it may go on
		f, length = vm.Parse(d.thread.Machine, rest, number.ParsePrefix)
	}
	if d.token = invalidNumber; length > 0 {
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
		if fault, ok := d.escape(text); !ok {
			d.token, d.start = fault, at
			text.Discard()
			return
		}
	}
	d.token, d.scalar, d.pos = stringValue, text.Close(), d.pos+1
}

// plainRun reads up to a quote, an escape or the end.
func (d *jsonDecoder) plainRun() string {
	start := d.pos
	for {
		part, n := d.text[d.pos:min(d.pos+piece, len(d.text))], 0
		for n < len(part) && !endsRun[part[n]] {
			n++
		}
		if d.pos += n; n < piece {
			return d.text[start:d.pos]
		}
		d.thread.Work(piece)
	}
}

var endsRun = [256]bool{'"': true, '\\': true, 0: true}

func (d *jsonDecoder) escape(text *vm.Buffer) (fault jsonToken, ok bool) {
	if d.thread.Work(20); d.peek() == 0 {
		return unfinishedString, false
	}
	if !strings.HasPrefix(d.text[d.pos:], `\u`) {
		d.pos++
		i := strings.IndexByte(escapeLetters, d.peek())
		if i < 0 {
			return invalidEscape, false
		}
		text.AddByte(escapedBytes[i])
		d.pos++
		return 0, true
	}
	r := d.codeUnit()
	if utf16.IsSurrogate(r) {
		if r = utf16.DecodeRune(r, d.codeUnit()); r == utf8.RuneError {
			r = -1
		}
	}
	if r < 0 {
		return invalidUnicode, false
	}
	text.Grow(utf8.UTFMax)
	text.Bytes = utf8.AppendRune(text.Bytes, r)
	return 0, true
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
