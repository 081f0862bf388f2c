package pattern

import "strings"

// classAt returns the class at index p of the pattern: a character, an escape, or
// a set in brackets.
func (m *Matcher) classAt(p int) string {
	end := p + 1
	switch m.Pattern[p] {
	case '%':
		if end++; end > len(m.Pattern) {
			m.Thread.Errorf("malformed pattern (ends with '%%')")
		}
	case '[':
		end = m.setEnd(end)
	}
	return m.Pattern[p:end]
}

// setEnd returns the index after the set whose members start at index p.
func (m *Matcher) setEnd(p int) int {
	if at(m.Pattern, p) == '^' {
		p++
	}
	for first := p; p == first || at(m.Pattern, p) != ']'; p++ { // the first may be "]"
		if m.Thread.Work(2); p >= len(m.Pattern) {
			m.Thread.Errorf("malformed pattern (missing ']')")
		}
		if m.Pattern[p] == '%' {
			p++
		}
	}
	return p + 1
}

// accepts reports whether the subject has a character of a class at index s.
func (m *Matcher) accepts(class string, s int) bool {
	return s < len(m.Subject) && span(class, m.Subject[s:s+1], true) == 1
}

// skip returns the first index from s on whose character is outside a class, or with
// inside false, in it.
func (m *Matcher) skip(class string, s int, inside bool) int {
	window := 1 + (64<<10)/len(class)
	for {
		n := span(class, m.Subject[s:min(s+window, len(m.Subject))], inside)
		m.Thread.Work(2 * n * len(class))
		if s += n; n < window {
			return s
		}
	}
}

// span returns how many characters at the start of text are inside a class, or outside.
func span(class, text string, inside bool) int {
	n := 0
	switch class[0] {
	case '.':
		if inside {
			return len(text)
		}
	case '%':
		members := &escapes[class[1]]
		for n < len(text) && members.has(text[n]) == inside {
			n++
		}
	case '[':
		if inside && len(class) == len("[^,]") && class[1] == '^' { // the usual way to split
			before, _, _ := strings.Cut(text, class[2:3])
			return len(before)
		}
		for n < len(text) && inSet(class, text[n]) == inside {
			n++
		}
	default:
		for n < len(text) && (text[n] == class[0]) == inside {
			n++
		}
	}
	return n
}

func inSet(set string, c byte) bool {
	members, inside := set[1:len(set)-1], true
	if members[0] == '^' {
		members, inside = members[1:], false
	}
	for i := 0; i < len(members); i++ {
		var found bool
		switch {
		case members[i] == '%':
			i++
			found = escapes[set[len(set)-1-len(members)+i]].has(c) // which may be the bracket
		case i+2 < len(members) && members[i+1] == '-':
			found = members[i] <= c && c <= members[i+2]
			i += 2
		default:
			found = members[i] == c
		}
		if found {
			return inside
		}
	}
	return !inside
}

// byteSet has a bit for each byte.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 == 1 }

// escapes is inEscape as a table.
var escapes = func() (sets [256]byteSet) {
	for name := range sets {
		for c := range 256 {
			if inEscape(byte(name), byte(c)) {
				sets[name][c>>6] |= 1 << (c & 63)
			}
		}
	}
	return sets
}()

// inEscape reports whether "%name" matches c, in the C locale.
func inEscape(name, c byte) bool {
	letter, digit := c|0x20-'a' < 26, c-'0' <= 9
	var found bool
	switch name | 0x20 {
	case 'a':
		found = letter
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = digit
	case 'l':
		found = c-'a' < 26
	case 'p':
		found = ' ' < c && c < 0x7f && !letter && !digit
	case 's':
		found = c == ' ' || '\t' <= c && c <= '\r'
	case 'u':
		found = c-'A' < 26
	case 'w':
		found = letter || digit
	case 'x':
		found = digit || c|0x20-'a' < 6
	case 'z':
		found = c == 0
	default:
		return name == c
	}
	return found == (name >= 'a') // a capital is the complement
}
