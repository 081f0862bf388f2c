package glob

import (
	"bytes"
	"math"
)

// piece is a part of a pattern that has no star. Each of its places matches one byte.
type piece struct {
	text []byte
	// sets is nil for plain text. Otherwise a place that has a set ignores its text.
	sets []*set
	// places, if not nil, has for each byte one bit for each place that it matches.
	places []uint64
}

// set has a bit for each byte.
type set [4]uint64

var anyByte = set{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}

// parsePiece reads up to the first star, and keeps the piece's text in pattern's room.
func parsePiece(pattern []byte) (p piece, rest []byte) {
	p.text, rest = pattern[:0], pattern
	for len(rest) > 0 && rest[0] != '*' {
		c, wild := rest[0], (*set)(nil)
		switch rest = rest[1:]; {
		case c == '?':
			wild = &anyByte
		case c == '[':
			wild, rest = parseSet(rest)
		case c == '\\' && len(rest) > 0:
			c, rest = rest[0], rest[1:]
		}
		if wild != nil && p.sets == nil {
			p.sets = make([]*set, len(p.text))
		}
		if p.text = append(p.text, c); p.sets != nil {
			p.sets = append(p.sets, wild)
		}
	}
	return p, rest
}

// parseSet reads what follows a bracket. As in Redis, the end of the pattern closes
// a set, and a range may run backwards.
func parseSet(pattern []byte) (s *set, rest []byte) {
	s = new(set)
	rest, negated := bytes.CutPrefix(pattern, []byte("^"))
	for ; len(rest) > 0 && rest[0] != ']'; rest = rest[1:] {
		low, high := rest[0], rest[0]
		switch {
		case low == '\\' && len(rest) > 1:
			low, high, rest = rest[1], rest[1], rest[1:]
		case len(rest) > 2 && rest[1] == '-':
			high, rest = rest[2], rest[2:]
		}
		for c := int(min(low, high)); c <= int(max(low, high)); c++ {
			s[c/64] |= 1 << (c % 64)
		}
	}
	if negated {
		*s = set{^s[0], ^s[1], ^s[2], ^s[3]}
	}
	return s, rest[min(1, len(rest)):]
}

func (p *piece) accepts(place int, c byte) bool {
	if s := p.sets[place]; s != nil {
		return s[c/64]&(1<<(c%64)) != 0
	}
	return p.text[place] == c
}

// starts reports whether text, which must be long enough, starts with the piece.
func (p *piece) starts(text []byte) bool {
	text = text[:len(p.text)]
	if p.sets == nil {
		return bytes.Equal(text, p.text)
	}
	for place, c := range text {
		if !p.accepts(place, c) {
			return false
		}
	}
	return true
}

// prepareSearch fills in places, for a piece that is too long to try at every offset.
func (p *piece) prepareSearch() {
	const short = 16
	if p.sets == nil || len(p.text) <= short {
		return
	}
	words := (len(p.text) + 63) / 64
	p.places = make([]uint64, 256*words)
	for c := range 256 {
		for place := range p.text {
			if p.accepts(place, byte(c)) {
				p.places[c*words+place/64] |= 1 << (place % 64)
			}
		}
	}
}

// index returns where the piece first matches in text, or -1.
func (p *piece) index(text []byte) int {
	switch {
	case p.sets == nil:
		return bytes.Index(text, p.text)
	case p.places != nil:
		return p.shiftAnd(text)
	}
	for at := 0; at+len(p.text) <= len(text); at++ {
		if p.starts(text[at:]) {
			return at
		}
	}
	return -1
}

// shiftAnd is index by the algorithm of that name, which tries 64 offsets at once.
// Bit i of matched says that the text so far ends with places 0 to i.
func (p *piece) shiftAnd(text []byte) int {
	var room [maxPiece / 64]uint64
	matched, last := room[:len(p.places)/256], len(p.text)-1
	for at, c := range text {
		places, carry := p.places[int(c)*len(matched):], uint64(1)
		for i, word := range matched {
			matched[i], carry = (word<<1|carry)&places[i], word>>63
		}
		if matched[last/64]&(1<<(last%64)) != 0 {
			return at - last
		}
	}
	return -1
}
