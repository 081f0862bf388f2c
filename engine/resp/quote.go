package resp

import (
	"bytes"
	"encoding/hex"
	"strings"
)

// The bytes that have a one-letter escape inside double quotes, and the letters.
const (
	escapedBytes  = "\n\r\t\b\a"
	escapeLetters = "nrtba"
	spaces        = " \t\n\v\f\r"
)

// SplitLine appends the words of line to words, with the quoting rules that
// inline requests, redis.conf and shebang lines share. It reports false if a
// quote is left open, or is followed by more of the word.
func SplitLine(words [][]byte, line []byte) ([][]byte, bool) {
	for {
		line = bytes.TrimLeft(line, spaces)
		if len(line) == 0 {
			return words, true
		}
		end := bytes.IndexAny(line, " \t\n\r\"'")
		if end < 0 {
			end = len(line)
		}
		word := line[:end:end]
		line = line[end:]
		if len(line) > 0 && (line[0] == '"' || line[0] == '\'') {
			var closed bool
			word, line, closed = unquote(word, line)
			if !closed || len(line) > 0 && strings.IndexByte(spaces, line[0]) < 0 {
				return words, false
			}
		}
		words = append(words, word)
	}
}

// unquote appends the quoted text at the start of line to word.
func unquote(word, line []byte) (_, rest []byte, closed bool) {
	quote := line[0]
	for i := 1; i < len(line); i++ {
		c := line[i]
		if c == quote {
			return word, line[i+1:], true
		}
		if c == '\\' && i+1 < len(line) && (quote == '"' || line[i+1] == quote) {
			var size int
			c, size = unescape(line[i+1:])
			i += size
		}
		word = append(word, c)
	}
	return word, nil, false
}

// unescape decodes what follows a backslash.
func unescape(text []byte) (c byte, size int) {
	if text[0] == 'x' && len(text) >= 3 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], text[1:3]); err == nil {
			return decoded[0], 3
		}
	}
	if i := strings.IndexByte(escapeLetters, text[0]); i >= 0 {
		return escapedBytes[i], 1
	}
	return text[0], 1
}

// AppendQuoted appends word in double quotes, as printable ASCII that SplitLine
// reads back.
func AppendQuoted(dst, word []byte) []byte {
	dst = append(dst, '"')
	for i, c := range word {
		switch escape := strings.IndexByte(escapedBytes, c); {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case escape >= 0:
			dst = append(dst, '\\', escapeLetters[escape])
		case c < ' ' || c > '~':
			dst = hex.AppendEncode(append(dst, '\\', 'x'), word[i:i+1])
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
