// Package glob matches Redis's patterns: *, ?, [sets] and backslash escapes,
// over bytes.
//
// A pattern is pieces of fixed length with stars between them. The first and last
// are anchored, and each of the others may as well match at its first chance, so
// nothing is ever tried again: a match takes time in proportion to the text.
package glob

import "github.com/tenon-server/tenon/engine/resp"

const (
	maxLen = 128 << 10
	// maxPiece bounds the work for each byte of text. It is for a piece between two stars.
	maxPiece = 1024
	// maxStars is the most runs of stars that a pattern can have and still match, as in Redis.
	maxStars = 1000
)

// The errors for a pattern past a limit.
var (
	errLong  = resp.Errorf("ERR The pattern is longer than %d bytes", maxLen)
	errPiece = resp.Errorf("ERR The pattern has more than %d characters between two stars", maxPiece)
)

// Pattern is a compiled pattern. The zero value matches nothing.
type Pattern struct {
	pieces []piece // with a star between each and the next
	least  int     // the length of them all
}

// Everything is the pattern *.
var Everything = Pattern{pieces: make([]piece, 2)}

// Compile prepares a pattern. Every pattern has a meaning, so the error is for one
// that passes a limit.
func Compile[T ~string | ~[]byte](pattern T) (Pattern, error) {
	if len(pattern) > maxLen {
		return Pattern{}, errLong
	}
	p := Pattern{pieces: make([]piece, 0, 2)}
	for rest := []byte(string(pattern)); ; {
		var next piece
		next, rest = parsePiece(rest)
		if len(next.text) > 0 && len(p.pieces) > maxStars {
			return Pattern{}, nil
		}
		between := len(p.pieces) > 0 && len(rest) > 0
		if between {
			if len(next.text) > maxPiece {
				return Pattern{}, errPiece
			}
			next.prepareSearch()
		}
		if !between || len(next.text) > 0 {
			p.pieces, p.least = append(p.pieces, next), p.least+len(next.text)
		}
		if len(rest) == 0 {
			return p, nil
		}
		rest = rest[len("*"):]
	}
}

// Match reports whether all of text matches.
func (p Pattern) Match(text []byte) bool {
	if p.least == 0 && len(p.pieces) > 1 {
		return true
	}
	if len(p.pieces) == 0 || len(text) < p.least || !p.pieces[0].starts(text) {
		return false
	}
	text = text[len(p.pieces[0].text):]
	last := len(p.pieces) - 1
	if last == 0 {
		return len(text) == 0
	}
	end := len(text) - len(p.pieces[last].text)
	if !p.pieces[last].starts(text[end:]) {
		return false
	}
	text = text[:end]
	for i := 1; i < last; i++ {
		at := p.pieces[i].index(text)
		if at < 0 {
			return false
		}
		text = text[at+len(p.pieces[i].text):]
	}
	return true
}
