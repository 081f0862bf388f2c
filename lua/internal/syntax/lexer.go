package syntax

import (
	"fmt"
	"strings"

	"github.com/tenon-server/tenon/lua/internal/number"
)

// kind is a token's kind: the text of a keyword or symbol, or one of these.
type kind string

const (
	nameToken   kind = "<name>"
	numberToken kind = "<number>"
	stringToken kind = "<string>"
	endOfSource kind = "<eof>"
)

type token struct {
	kind   kind
	text   string // a name, a numeral, or the value of a string
	quote  string // what opened a string
	number float64
}

// String returns the token as an error message shows it.
func (t token) String() string {
	switch {
	case t.kind == stringToken:
		return t.quote + t.text + strings.ReplaceAll(t.quote, "[", "]")
	case t.text != "":
		return t.text
	case t.kind[0] < ' ' || t.kind[0] == 0x7f:
		return fmt.Sprintf("char(%d)", t.kind[0])
	}
	return string(t.kind)
}

// Error is a fault in the source.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Message) }

// lexer splits source into tokens. It panics with an *Error.
type lexer struct {
	source string
	pos    int
	line   int
}

func (l *lexer) failNear(message, near string) {
	near, _, _ = strings.Cut(near, "\x00")
	panic(&Error{l.line, message + " near '" + near + "'"})
}

// peek returns the byte at an offset from the position, or zero past the end.
func (l *lexer) peek(offset int) byte {
	if l.pos+offset < len(l.source) {
		return l.source[l.pos+offset]
	}
	return 0
}

func (l *lexer) scan() token {
	for l.pos < len(l.source) {
		switch c := l.source[l.pos]; {
		case c == ' ':
			l.pos++
		case isNewline(c):
			l.newline()
		case '\t' <= c && c <= '\f':
			l.pos++
		case c == '-' && l.peek(1) == '-':
			l.comment()
		case isDigit(c) || c == '.' && isDigit(l.peek(1)):
			return l.numeral()
		case isWord(c):
			return l.word()
		case c == '"' || c == '\'':
			return l.quoted()
		case c == '[' && (l.peek(1) == '[' || l.peek(1) == '='):
			open, ok := l.longBracket()
			if !ok {
				l.failNear("invalid long string delimiter", open)
			}
			return token{kind: stringToken, quote: open, text: l.longText(open, "string")}
		default:
			return l.symbol()
		}
	}
	return token{kind: endOfSource}
}

// newline skips a line break, which is LF, CR, or both in either order.
func (l *lexer) newline() {
	if next := l.peek(1); isNewline(next) && next != l.peek(0) {
		l.pos++
	}
	l.pos++
	l.line++
}

func (l *lexer) comment() {
	l.pos += len("--")
	if l.peek(0) == '[' {
		if open, ok := l.longBracket(); ok {
			l.longText(open, "comment")
			return
		}
	}
	rest, length := l.source[l.pos:], 0
	for length < len(rest) && !isNewline(rest[length]) {
		length++
	}
	l.pos += length
}

func (l *lexer) symbol() token {
	length := 1
	switch c, next := l.peek(0), l.peek(1); {
	case c == '.' && next == '.' && l.peek(2) == '.':
		length = 3
	case c == '.' && next == '.', next == '=' && (c == '=' || c == '~' || c == '<' || c == '>'):
		length = 2
	}
	l.pos += length
	return token{kind: kind(l.source[l.pos-length : l.pos])}
}

func (l *lexer) word() token {
	rest, length := l.source[l.pos:], 1
	for length < len(rest) && isWord(rest[length]) {
		length++
	}
	l.pos += length
	switch word := rest[:length]; word {
	case "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while":
		return token{kind: kind(word)}
	default:
		return token{kind: nameToken, text: word}
	}
}

func (l *lexer) numeral() token {
	start := l.pos
	for isDigit(l.peek(0)) || l.peek(0) == '.' {
		l.pos++
	}
	if l.peek(0)|0x20 == 'e' && (l.peek(1) == '+' || l.peek(1) == '-') {
		l.pos += 2
	}
	for isWord(l.peek(0)) {
		l.pos++
	}
	text := l.source[start:l.pos]
	value, ok := number.Parse(text)
	if !ok {
		l.failNear("malformed number", text)
	}
	return token{kind: numberToken, text: text, number: value}
}

func (l *lexer) quoted() token {
	quote := l.source[l.pos : l.pos+1]
	l.pos++
	var escaped []byte // the text before start, if it had an escape
	for start := l.pos; ; {
		switch c := l.peek(0); {
		case l.pos >= len(l.source):
			l.failNear("unfinished string", string(endOfSource))
		case isNewline(c):
			l.failNear("unfinished string", quote+string(escaped)+l.source[start:l.pos])
		case c == quote[0]:
			l.pos++
			return token{kind: stringToken, quote: quote, text: string(escaped) + l.source[start:l.pos-1]}
		case c == '\\' && l.pos+1 < len(l.source):
			escaped = append(escaped, l.source[start:l.pos]...)
			code := l.escape()
			if code > 255 {
				l.failNear("escape sequence too large", quote+string(escaped))
			}
			escaped, start = append(escaped, byte(code)), l.pos
		default:
			l.pos++
		}
	}
}

func (l *lexer) escape() int {
	l.pos++
	c := l.peek(0)
	switch {
	case isNewline(c):
		l.newline()
		return '\n'
	case isDigit(c):
		code := 0
		for end := l.pos + 3; l.pos < end && isDigit(l.peek(0)); l.pos++ {
			code = code*10 + int(l.peek(0)-'0')
		}
		return code
	}
	l.pos++
	if i := strings.IndexByte("abfnrtv", c); i >= 0 {
		return int("\a\b\f\n\r\t\v"[i])
	}
	return int(c)
}

// longBracket reads "[", any number of "=", and a second "[" if it is there.
func (l *lexer) longBracket() (text string, complete bool) {
	start := l.pos
	for l.pos++; l.peek(0) == '='; {
		l.pos++
	}
	if complete = l.peek(0) == '['; complete {
		l.pos++
	}
	return l.source[start:l.pos], complete
}

// longText reads up to the bracket that closes open. Every line break becomes LF.
func (l *lexer) longText(open, what string) string {
	closing := strings.ReplaceAll(open, "[", "]")
	if isNewline(l.peek(0)) {
		l.newline()
	}
	var text []byte
	for l.pos < len(l.source) {
		switch c := l.source[l.pos]; {
		case c == ']' && strings.HasPrefix(l.source[l.pos:], closing):
			l.pos += len(closing)
			return string(text)
		case isNewline(c):
			l.newline()
			text = append(text, '\n')
		default:
			l.pos++
			text = append(text, c)
		}
	}
	l.failNear("unfinished long "+what, string(endOfSource))
	return ""
}

func isNewline(c byte) bool { return c == '\n' || c == '\r' }
func isDigit(c byte) bool   { return c-'0' <= 9 }
func isWord(c byte) bool    { return c|0x20-'a' < 26 || c == '_' || isDigit(c) }
