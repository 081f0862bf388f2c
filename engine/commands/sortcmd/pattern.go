package sortcmd

import (
	"bytes"

	"github.com/tenon-server/tenon/engine/store"
)

// pattern is the argument of BY or GET: "#" for the element itself, or a key in
// which the element takes the place of the first "*". A key that is followed by
// "->field" is a hash.
type pattern struct {
	itself         bool
	hasWildcard    bool
	prefix, suffix []byte
	field          []byte
	key            []byte // room to build each key
}

var onlyElement = []pattern{{itself: true}}

func parsePattern(text []byte) (p pattern) {
	p.itself = string(text) == "#"
	p.prefix, p.suffix, p.hasWildcard = bytes.Cut(text, []byte("*"))
	if suffix, field, _ := bytes.Cut(p.suffix, []byte("->")); len(field) > 0 {
		p.suffix, p.field = suffix, field
	}
	return p
}

// lookUp returns the pattern's value for element, which is nil only if there is none.
func (p *pattern) lookUp(db *store.DB, element []byte) []byte {
	if p.itself {
		return element
	}
	if !p.hasWildcard {
		return nil
	}
	p.key = append(append(append(p.key[:0], p.prefix...), element...), p.suffix...)
	switch key := db.Open(p.key); {
	case key.Kind() == store.KindString && p.field == nil:
		return (&store.String{Ref: key}).Bytes()
	case key.Kind() == store.KindHash && p.field != nil:
		value, _ := (&store.Hash{Ref: key}).Get(p.field)
		return value
	default:
		return nil
	}
}
