package glob_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/glob"
)

func match(t testing.TB, pattern, text string) bool {
	t.Helper()
	compiled, err := glob.Compile(pattern)
	if err != nil {
		t.Fatalf("%.20q: %v", pattern, err)
	}
	return compiled.Match([]byte(text))
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"", "", true}, {"", "a", false}, {"*", "", true}, {"**", "a", true}, {"?", "", false},
		{"h?llo", "hello", true}, {"h*o*", "hello", true}, {"*l", "hello", false}, {"ab*bc", "abc", false}, {"*ab*b", "xab", false},
		{"h[ae]llo", "hallo", true}, {"h[^e]llo", "hello", false}, {"[z-a]", "m", true}, {"[a\\]]", "]", true}, {"[]", "]", false},
		{"[ab", "b", true}, {"[*]", "a", false}, {"[\x00-\xff]", "\xff", true},
		{"a\\*", "a*", true}, {"a\\*", "ab", false}, {"a\\", "a\\", true}, {"??", "é", true},
		{strings.Repeat("a*", 100) + "b", strings.Repeat("a", 1000), false},
		{strings.Repeat("*?", 1000), strings.Repeat("a", 1000), true},
		{strings.Repeat("*?", 1000) + "*", strings.Repeat("a", 1000), true},
		{strings.Repeat("*?", 1001), strings.Repeat("a", 1001), false},
	} {
		if got := match(t, c.pattern, c.text); got != c.want {
			t.Errorf("%.20q on %.20q gave %v", c.pattern, c.text, got)
		}
	}
}

func TestLimits(t *testing.T) {
	for pattern, allowed := range map[string]bool{
		strings.Repeat("a", 128<<10):            true,
		strings.Repeat("a", 128<<10+1):          false,
		"*" + strings.Repeat("[a]", 1024) + "*": true,
		"*" + strings.Repeat("?", 1025) + "*":   false,
		"*" + strings.Repeat("?", 1025):         true,
	} {
		if _, err := glob.Compile(pattern); (err == nil) != allowed {
			t.Errorf("%.20q, of %d bytes, gave %v", pattern, len(pattern), err)
		}
	}
}

// agree checks a pattern of letters, wildcards and plain sets against a regular expression.
func agree(t *testing.T, pattern, text string) bool {
	expression := "^" + strings.NewReplacer("*", ".*", "?", ".").Replace(pattern) + "$"
	got := match(t, pattern, text)
	if got != regexp.MustCompile(expression).MatchString(text) {
		t.Fatalf("%q on %q gave %v", pattern, text, got)
	}
	return got
}

// Patterns are made from their texts, so that long pieces match, or nearly do.
func TestAgreesWithRegularExpressions(t *testing.T) {
	r, matches := rand.New(rand.NewPCG(1, 1)), 0
	for range 1000 {
		var pattern, text strings.Builder
		starEvery := 1 + r.IntN(100)
		for range r.IntN(300) {
			letter := string("aaaab"[r.IntN(5)])
			switch text.WriteString(letter); {
			case r.IntN(starEvery) == 0:
				pattern.WriteString("*")
				text.WriteString(strings.Repeat("a", r.IntN(20)))
			case r.IntN(100) == 0:
				pattern.WriteString([]string{"a", "[^a]", "", "??"}[r.IntN(4)])
			default:
				pattern.WriteString([]string{letter, letter, "?", "[a-b]", "[" + letter + "]"}[r.IntN(5)])
			}
		}
		if agree(t, pattern.String(), text.String()) {
			matches++
		}
	}
	if matches < 200 || matches > 800 {
		t.Errorf("%d of 1000 matched", matches)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("a*b?", "aabbc")
	f.Add("[^a-\\", "x")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if compiled, err := glob.Compile(pattern); err == nil {
			compiled.Match([]byte(text))
		}
		if len(pattern) <= 100 && strings.Trim(pattern, "abc*?") == "" && strings.Trim(text, "abc") == "" {
			agree(t, pattern, text)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	key, long := "tenant:1042:session:9f86d081884c7d65", strings.Repeat("a", 1<<20)
	for _, c := range []struct{ name, pattern, text string }{
		{"prefix", "tenant:1042:*", key},
		{"inside", "*:session:*", key},
		{"worst text", "*" + strings.Repeat("a", 1023) + "b*", long},
		{"worst short sets", "*" + strings.Repeat("[a]", 15) + "b*", long},
		{"worst long sets", "*" + strings.Repeat("[a]", 1023) + "b*", long},
	} {
		b.Run(c.name, func(b *testing.B) {
			pattern, _ := glob.Compile(c.pattern)
			text := []byte(c.text)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				pattern.Match(text)
			}
		})
	}
}
