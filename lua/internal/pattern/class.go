package pattern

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
		if at(m.Pattern, end) == '^' {
			end++
		}
		for first := end; end == first || at(m.Pattern, end) != ']'; end++ { // the first may be "]"
			if m.Thread.Work(2); end >= len(m.Pattern) {
				m.Thread.Errorf("malformed pattern (missing ']')")
			}
			if m.Pattern[end] == '%' {
				end++
			}
		}
		end++
	}
	return m.Pattern[p:end]
}

// accepts reports whether the subject has a character of a class at index s.
func (m *Matcher) accepts(class string, s int) bool {
	if s >= len(m.Subject) {
		return false
	}
	m.Thread.Work(4 * len(class))
	switch c := m.Subject[s]; class[0] {
	case '.':
		return true
	case '%':
		return inEscape(class[1], c)
	case '[':
		return inSet(class, c)
	default:
		return class[0] == c
	}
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
			found = inEscape(set[len(set)-1-len(members)+i], c) // which may be the bracket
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
