package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
)

// assignment is one key of a TOML file, and its value.
type assignment struct {
	key   string
	value any
	// The value's text is from start to end, and has these comments inside it.
	start, end int
	comments   []string
}

// parseTOML returns the assignments of a flat file, in order.
func parseTOML(text string) ([]assignment, error) {
	var values map[string]any
	meta, err := toml.Decode(text, &values)
	if err != nil {
		return nil, explain(text, err)
	}
	var assignments []assignment
	for _, key := range meta.Keys() {
		switch values[key[0]].(type) {
		case map[string]any, []map[string]any:
			return nil, fmt.Errorf("%s: the file is flat: remove this section's header", key[0])
		}
		if len(key) == 1 {
			assignments = append(assignments, assignment{key: key[0], value: values[key[0]]})
		}
	}
	rest := 0
	for i := range assignments {
		rest = assignments[i].locate(text, rest)
	}
	return assignments, nil
}

// redisSyntax matches a file whose first setting has no equals sign after its name.
var redisSyntax = regexp.MustCompile(`\A\x{FEFF}?(?:\s*#.*\n)*\s*[\w-]+[ \t]+[^=\s]`)

// explain improves on a syntax error that is about a redis.conf, or might quote a password.
func explain(text string, err error) error {
	if start := redisSyntax.FindString(text); start != "" {
		return fmt.Errorf("line %d is in the style of redis.conf, and this file must be TOML: 'tenon config import' converts it",
			1+strings.Count(start, "\n"))
	}
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		return errors.New("its lines end in a bare carriage return: save it with LF or CRLF line endings")
	}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		if setting := Lookup(syntax.LastKey); setting != nil && setting.Secret || strings.EqualFold(syntax.LastKey, usersKey) {
			return fmt.Errorf("line %d: %s must be given once, with its text in straight quotes", syntax.Position.Line, syntax.LastKey)
		}
	}
	return err
}

// token is a comment, a string of any of TOML's four kinds, a bare word or one character.
var token = regexp.MustCompile(`(?s)#[^\r\n]*|"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w+.:-]+|\S`)

// locate finds the first value after an offset in a valid file, which the library cannot
// tell, and returns the offset of its end.
func (a *assignment) locate(text string, at int) int {
	inValue, depth := false, 0
	for span := token.FindStringIndex(text[at:]); span != nil; span = token.FindStringIndex(text[at:]) {
		word := text[at+span[0] : at+span[1]]
		at += span[1]
		if !inValue {
			inValue = word == "="
			continue
		}
		if depth == 0 {
			a.start = at - len(word)
		}
		switch word[0] {
		case '#':
			a.comments = append(a.comments, word)
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			break
		}
	}
	a.end = at
	return at
}

// literal returns a setting's value in c as TOML.
func (s *Setting) literal(c *Config) (string, error) {
	text := s.Get(c)
	switch v := s.field(c).(type) {
	case plain, fileName:
	case size:
		for _, unit := range []string{"gb", "mb", "kb"} {
			if *v.n > 0 && *v.n%units[unit] == 0 {
				return quote(strconv.Itoa(*v.n/units[unit]) + unit)
			}
		}
		return text, nil
	default:
		if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
			return text, nil
		}
	}
	return quote(text)
}

// listLiteral returns a TOML list, with an item on each line.
func listLiteral(items []string) (string, error) {
	if len(items) == 0 {
		return "[]", nil
	}
	var b strings.Builder
	for _, item := range items {
		quoted, err := quote(item)
		if err != nil {
			return "", err
		}
		b.WriteString("  " + quoted + ",\n")
	}
	return "[\n" + b.String() + "]", nil
}

// quote returns a TOML string on one line.
func quote(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", errors.New("the value is not UTF-8, and TOML can hold nothing else")
	}
	quoted, err := toml.Marshal(text)
	return string(quoted), err
}
