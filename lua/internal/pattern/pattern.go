// Package pattern matches Lua's patterns. As in Lua, a pattern is read while it
// is matched, so a fault in it is an error only once the match gets that far.
package pattern

import (
	"strings"

	"github.com/tenon-server/tenon/lua/internal/vm"
)

const (
	maxCaptures = 32
	// maxDepth bounds the recursion, which is one level for each capture and each
	// repeated item of the pattern.
	maxDepth = 20_000
	// NoMatch is the end of a match that failed.
	NoMatch = -1

	// The lengths of captures that have no text.
	unfinished = -1
	position   = -2
)

// Matcher matches one pattern in one subject. It polls, and raises its errors in
// its thread.
type Matcher struct {
	Thread  *vm.Thread
	Subject string
	// Pattern has no "^" anchor, and no zero byte.
	Pattern string
	// Anchored reports that a match must start where the search does.
	Anchored bool

	captures [maxCaptures]struct{ start, length int }
	count    int
	depth    int
}

// IsPlain reports whether a pattern has no special character.
func IsPlain(pattern string) bool {
	for i := range len(pattern) {
		switch pattern[i] {
		case '^', '$', '*', '+', '?', '.', '(', '[', '%', '-':
			return false
		}
	}
	return true
}

// SetPattern sets Pattern and Anchored from a script's pattern.
func (m *Matcher) SetPattern(pattern string) {
	m.Pattern, m.Anchored = strings.CutPrefix(vm.CString(pattern), "^")
}

// Find returns the first match that starts at or after an index. Without one, end
// is NoMatch.
func (m *Matcher) Find(from int) (start, end int) {
	if m.count = 0; m.Anchored {
		return from, m.match(from, 0)
	}
	if from > len(m.Subject) {
		return from, NoMatch
	}
	first := m.requiredFirst()
	for start = from; start <= len(m.Subject); start++ {
		if first != "" {
			start = m.skip(first, start, false)
		}
		if end = m.match(start, 0); end != NoMatch {
			return start, end
		}
	}
	return start, NoMatch
}

// requiredFirst returns a class that every match starts with, if that is easy to
// tell. Testing it is much cheaper than starting a match.
func (m *Matcher) requiredFirst() string {
	p := 0
	if at(m.Pattern, p) == '(' {
		p++
	}
	switch c, next := at(m.Pattern, p), at(m.Pattern, p+1); {
	case c == 0, c == '(', c == ')', c == '$', c == '%' && (next == 'b' || next == 'f' || next-'0' <= 9):
		return ""
	}
	class := m.classAt(p)
	if repeat := at(m.Pattern, p+len(class)); repeat == '*' || repeat == '-' || repeat == '?' {
		return ""
	}
	return class
}

// Captures returns the number of captures in the last match.
func (m *Matcher) Captures() int { return m.count }

// Capture returns a capture of the last match, which was from start to end. If
// the pattern has none, the first is the whole match.
func (m *Matcher) Capture(i, start, end int) vm.Value {
	t := m.Thread
	if i >= m.count {
		if i > 0 {
			t.Errorf("invalid capture index")
		}
		return t.Machine.String(m.Subject[start:end])
	}
	switch capture := m.captures[i]; capture.length {
	case unfinished:
		t.Errorf("unfinished capture")
		return nil
	case position:
		return t.Int(capture.start + 1)
	default:
		return t.Machine.String(m.Subject[capture.start : capture.start+capture.length])
	}
}

// at returns the byte of text at an index, or zero outside it.
func at(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func (m *Matcher) recurse(s, p int) int {
	if m.depth++; m.depth > maxDepth {
		m.Thread.Errorf("pattern too complex")
	}
	end := m.match(s, p)
	m.depth--
	return end
}

// match matches the pattern from index p against the subject from index s.
func (m *Matcher) match(s, p int) int {
	for s != NoMatch && p < len(m.Pattern) {
		m.Thread.Work(10)
		switch c, next := m.Pattern[p], at(m.Pattern, p+1); {
		case c == '(' && next == ')':
			return m.openCapture(s, p+2, position)
		case c == '(':
			return m.openCapture(s, p+1, unfinished)
		case c == ')':
			return m.closeCapture(s, p+1)
		case c == '$' && next == 0:
			if s < len(m.Subject) {
				return NoMatch
			}
			return s
		case c == '%' && next == 'b':
			s, p = m.balanced(s, p+2), p+4
		case c == '%' && next == 'f':
			s, p = m.frontier(s, p+2)
		case c == '%' && next-'0' <= 9:
			s, p = m.backReference(s, int(next)-'1'), p+2
		default:
			class := m.classAt(p)
			switch p += len(class); at(m.Pattern, p) {
			case '*':
				return m.greedy(s, class, 0, p+1)
			case '+':
				return m.greedy(s, class, 1, p+1)
			case '-':
				return m.lazy(s, class, p+1)
			case '?':
				if p++; m.accepts(class, s) {
					if end := m.recurse(s+1, p); end != NoMatch {
						return end
					}
				}
			default:
				if !m.accepts(class, s) {
					return NoMatch
				}
				s++
			}
		}
	}
	return s
}

func (m *Matcher) greedy(s int, class string, atLeast, p int) int {
	last := len(m.Subject)
	if class != "." {
		last = m.skip(class, s, true)
	}
	for ; last >= s+atLeast; last-- {
		if end := m.recurse(last, p); end != NoMatch {
			return end
		}
	}
	return NoMatch
}

func (m *Matcher) lazy(s int, class string, p int) int {
	for ; ; s++ {
		m.Thread.Work(4 * len(class))
		if end := m.recurse(s, p); end != NoMatch || !m.accepts(class, s) {
			return end
		}
	}
}

func (m *Matcher) openCapture(s, p, kind int) int {
	if m.count == maxCaptures {
		m.Thread.Errorf("too many captures")
	}
	m.captures[m.count].start, m.captures[m.count].length = s, kind
	m.count++
	end := m.recurse(s, p)
	if end == NoMatch {
		m.count--
	}
	return end
}

func (m *Matcher) closeCapture(s, p int) int {
	i := m.count - 1
	for i >= 0 && m.captures[i].length != unfinished {
		i--
	}
	if i < 0 {
		m.Thread.Errorf("invalid pattern capture")
	}
	m.captures[i].length = s - m.captures[i].start
	end := m.recurse(s, p)
	if end == NoMatch {
		m.captures[i].length = unfinished
	}
	return end
}

func (m *Matcher) backReference(s, i int) int {
	if i < 0 || i >= m.count || m.captures[i].length == unfinished {
		m.Thread.Errorf("invalid capture index")
	}
	start, length := m.captures[i].start, m.captures[i].length
	m.Thread.Work(length / 8)
	if length == position || !strings.HasPrefix(m.Subject[s:], m.Subject[start:start+length]) {
		return NoMatch
	}
	return s + length
}

// balanced matches "%bxy", whose x is at index p.
func (m *Matcher) balanced(s, p int) int {
	if p+1 >= len(m.Pattern) {
		m.Thread.Errorf("unbalanced pattern")
	}
	opening, closing := m.Pattern[p], m.Pattern[p+1]
	if at(m.Subject, s) != opening {
		return NoMatch
	}
	for open := 1; s+1 < len(m.Subject); {
		m.Thread.Work(2)
		switch s++; m.Subject[s] {
		case closing:
			if open--; open == 0 {
				return s + 1
			}
		case opening:
			open++
		}
	}
	return NoMatch
}

// frontier matches "%f[set]", whose bracket is at index p.
func (m *Matcher) frontier(s, p int) (nextS, nextP int) {
	if at(m.Pattern, p) != '[' {
		m.Thread.Errorf("missing '[' after '%%f' in pattern")
	}
	set := m.classAt(p)
	if inSet(set, at(m.Subject, s-1)) || !inSet(set, at(m.Subject, s)) {
		s = NoMatch
	}
	return s, p + len(set)
}
