// Package generate makes random commands for the property tests. Each family of
// commands has a file of templates.
//
// A template is a command in this notation:
//
//	WORD        stands for itself
//	<name>      is drawn from the pool of that name
//	A|B|<name>  is one of them
//	[ … ]       is there half the time
//	[ … ]*      is there up to three times
package generate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Comparison says how far two correct servers' replies to a command agree.
type Comparison uint8

// The comparisons.
const (
	Exact Comparison = iota
	// Unordered replies are equal once their items are sorted.
	Unordered
	// UnorderedPairs is Unordered for a flat list of names and values.
	UnorderedPairs
	// Shape replies depend on the clock or on chance, and agree in type and length.
	Shape
	// Diverges marks a command that leaves two servers in different states. The
	// differential test leaves it out.
	Diverges
)

// pool draws the arguments that a placeholder stands for: usually one.
type pool func(*rand.Rand) []string

// family is the templates for one family of commands, and the pools that it adds.
type family struct {
	// keys gives, for each of the family's placeholders for a key, the keys that
	// it usually stands for. Now and then it is a key of another type.
	keys      map[string][]string
	pools     map[string]pool
	templates map[Comparison][]string
	// rare templates are Exact ones that would keep the keys small if they were common.
	rare []string
}

var (
	templates []template
	pools     = map[string]pool{}
	allKeys   []string
)

type template struct {
	words      []string
	comparison Comparison
	rare       bool
}

// register adds a family. Each file calls it for its own, as the package starts.
func register(f family) {
	maps.Copy(pools, f.pools)
	for _, name := range slices.Sorted(maps.Keys(f.keys)) {
		allKeys = append(allKeys, f.keys[name]...)
		pools[name] = func(r *rand.Rand) []string {
			if r.IntN(12) == 0 {
				return oneOf(allKeys...)(r)
			}
			return oneOf(f.keys[name]...)(r)
		}
	}
	spaced := strings.NewReplacer("[", " [ ", "]*", " ]* ", "]", " ] ")
	for _, comparison := range slices.Sorted(maps.Keys(f.templates)) {
		for _, text := range f.templates[comparison] {
			templates = append(templates, template{words: strings.Fields(spaced.Replace(text)), comparison: comparison})
		}
	}
	for _, text := range f.rare {
		templates = append(templates, template{words: strings.Fields(spaced.Replace(text)), rare: true})
	}
}

func oneOf(values ...string) pool {
	return func(r *rand.Rand) []string { return []string{values[r.IntN(len(values))]} }
}

// many is a pool of enough elements to take a collection out of its packed form.
// element spells the nth of them.
func many(element func(n int) []string) pool {
	return func(r *rand.Rand) (args []string) {
		for n := range []int{20, 140, 600}[r.IntN(3)] {
			args = append(args, element(n)...)
		}
		return args
	}
}

// Keys returns every key that the commands use.
func Keys() []string { return allKeys }

// Covers reports whether some template is for the command or subcommand with the
// given full name, such as "xgroup|create".
func Covers(fullName string) bool {
	names := strings.Split(strings.ToUpper(fullName), "|")
	return slices.ContainsFunc(templates, func(t template) bool {
		for i, name := range names {
			if i >= len(t.words) || !slices.Contains(strings.Split(t.words[i], "|"), name) {
				return false
			}
		}
		return true
	})
}

// Command returns a random command. One in twenty is spoiled: it has an argument
// too few, too many, or of the wrong sort.
func Command(r *rand.Rand) ([]string, Comparison) {
	t := templates[r.IntN(len(templates))]
	for t.rare && r.IntN(8) != 0 {
		t = templates[r.IntN(len(templates))]
	}
	args := expand(r, t.words)
	wrong := oneOf("", "x", "-1", "0", "1.5x", "9223372036854775808")(r)[0]
	switch r.IntN(60) {
	case 0:
		args = args[:max(1, len(args)-1)]
	case 1:
		args = append(args, wrong)
	case 2:
		if len(args) > 1 {
			args[1+r.IntN(len(args)-1)] = wrong
		}
	}
	return args, t.comparison
}

func expand(r *rand.Rand, words []string) (args []string) {
	for i := 0; i < len(words); i++ {
		if words[i] != "[" {
			args = append(args, expandWord(r, words[i])...)
			continue
		}
		end := closingBracket(words, i)
		most := 1
		if words[end] == "]*" {
			most = 3
		}
		for range r.IntN(most + 1) {
			args = append(args, expand(r, words[i+1:end])...)
		}
		i = end
	}
	return args
}

func closingBracket(words []string, open int) int {
	depth := 0
	for i := open; ; i++ {
		switch words[i] {
		case "[":
			depth++
		case "]", "]*":
			if depth--; depth == 0 {
				return i
			}
		}
	}
}

func expandWord(r *rand.Rand, word string) []string {
	word = oneOf(strings.Split(word, "|")...)(r)[0]
	if len(word) < 3 || word[0] != '<' || word[len(word)-1] != '>' {
		return []string{word}
	}
	draw := pools[word[1:len(word)-1]]
	if draw == nil {
		panic(fmt.Sprintf("generate: no pool for %s", word))
	}
	return draw(r)
}
