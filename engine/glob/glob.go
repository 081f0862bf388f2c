// Package glob matches Redis's patterns: *, ?, [sets] and backslash escapes,
// over bytes.
package glob

// maxStars is the most runs of stars that a pattern can have and still match, as in Redis.
const maxStars = 1000

// Match reports whether all of text matches pattern. It backtracks only to the
// last star, so it takes at most len(pattern) × len(text) steps.
func Match[P, T ~string | ~[]byte](pattern P, text T) bool {
	p, t := 0, 0
	afterStar, starEnd, stars := -1, 0, 0
	for t < len(text) {
		if p < len(pattern) && pattern[p] == '*' {
			if p++; p == len(pattern) {
				return true
			}
			if pattern[p] != '*' {
				if stars++; stars > maxStars {
					return false
				}
			}
			afterStar, starEnd = p, t
			continue
		}
		if next, ok := matchByte(pattern, p, text[t]); ok {
			p, t = next, t+1
			continue
		}
		if afterStar < 0 {
			return false
		}
		starEnd++
		p, t = afterStar, starEnd
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// matchByte tests c against the element at pattern[p], and returns where the
// next element starts.
func matchByte[P ~string | ~[]byte](pattern P, p int, c byte) (next int, ok bool) {
	switch {
	case p == len(pattern):
		return p, false
	case pattern[p] == '?':
		return p + 1, true
	case pattern[p] == '[':
		return matchSet(pattern, p+1, c)
	case pattern[p] == '\\' && p+1 < len(pattern):
		p++
	}
	return p + 1, pattern[p] == c
}

// matchSet is matchByte for the inside of a set. As in Redis, the end of the
// pattern closes one, and a range may run backwards.
func matchSet[P ~string | ~[]byte](pattern P, p int, c byte) (next int, ok bool) {
	negated := p < len(pattern) && pattern[p] == '^'
	if negated {
		p++
	}
	for ; p < len(pattern) && pattern[p] != ']'; p++ {
		low, high := pattern[p], pattern[p]
		switch {
		case low == '\\' && p+1 < len(pattern):
			p++
			low, high = pattern[p], pattern[p]
		case p+2 < len(pattern) && pattern[p+1] == '-':
			p += 2
			high = pattern[p]
		}
		ok = ok || min(low, high) <= c && c <= max(low, high)
	}
	return min(p+1, len(pattern)), ok != negated
}
