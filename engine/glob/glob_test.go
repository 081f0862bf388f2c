package glob_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/glob"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"", "", true}, {"*", "", true}, {"?", "", false}, {"h?llo", "hello", true}, {"h*o*", "hello", true}, {"*l", "hello", false},
		{"h[ae]llo", "hallo", true}, {"h[^e]llo", "hello", false}, {"[z-a]", "m", true}, {"[a\\]]", "]", true}, {"[]", "]", false},
		{"[ab", "b", true}, {"a\\*", "a*", true}, {"a\\*", "ab", false}, {"a\\", "a\\", true}, {"??", "é", true},
		{strings.Repeat("a*", 100) + "b", strings.Repeat("a", 1000), false},
		{strings.Repeat("*?", 1000), strings.Repeat("a", 1000), true},
		{strings.Repeat("*?", 1001), strings.Repeat("a", 1001), false},
	} {
		if got := glob.Match(c.pattern, c.text); got != c.want {
			t.Errorf("Match(%.20q, %.20q) = %v", c.pattern, c.text, got)
		}
	}
}

// No pattern panics, and one of letters and wildcards agrees with a regular expression.
func FuzzMatch(f *testing.F) {
	f.Add("a*b?", "aabbc")
	f.Add("[^a-\\", "x")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		got := glob.Match(pattern, text)
		if len(pattern) > 100 || strings.Trim(pattern, "abc*?") != "" || strings.Trim(text, "abc") != "" {
			return
		}
		expression := "^" + strings.NewReplacer("*", ".*", "?", ".").Replace(pattern) + "$"
		if want := regexp.MustCompile(expression).MatchString(text); got != want {
			t.Fatalf("Match(%q, %q) = %v", pattern, text, got)
		}
	})
}
