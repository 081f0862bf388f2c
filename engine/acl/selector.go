package acl

import (
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine/glob"
)

// Access is what a command does with a key's value. One that only asks about a key,
// as TYPE and LLEN do, has none, and needs a pattern of either sort.
type Access uint8

// The kinds of access.
const (
	Reads Access = 1 << iota
	Writes
)

// Selector is a set of commands, with the keys and channels that they may use.
type Selector struct {
	allowed []bool // by the command's index
	// rules is how allowed came about: "+@all" or "-@all", and the changes since.
	rules     []string
	firstArgs []string // "select|1": a command that is allowed with that argument alone
	keys      []grant
	channels  []grant
}

// grant is a pattern of keys or channels. One of channels has every access.
type grant struct {
	glob.Pattern
	text   string
	access Access
}

func (g grant) isTotal() bool { return g.text == "*" && g.access == Reads|Writes }

// isTotal reports whether grants allow everything. Such a grant always stands alone.
func isTotal(grants []grant) bool { return len(grants) == 1 && grants[0].isTotal() }

// addGrant adds a pattern, or more access to one that is there. afterTotal is the
// error for one that could make no difference.
func addGrant(grants *[]grant, text string, access Access, afterTotal error) error {
	pattern, err := glob.Compile(text)
	if err != nil {
		return ruleError(strings.TrimPrefix(err.Error(), "ERR "))
	}
	added := grant{pattern, text, access}
	if isTotal(*grants) && !added.isTotal() {
		return afterTotal
	}
	at := slices.IndexFunc(*grants, func(g grant) bool { return g.text == text })
	if at < 0 {
		at, *grants = len(*grants), append(*grants, added)
	}
	if (*grants)[at].access |= access; (*grants)[at].isTotal() {
		*grants = (*grants)[at : at+1]
	}
	return nil
}

func (u *Users) newSelector() Selector {
	return Selector{allowed: make([]bool, len(u.commands)), rules: []string{"-@all"}}
}

func (s *Selector) clone() Selector {
	return Selector{slices.Clone(s.allowed), slices.Clone(s.rules), slices.Clone(s.firstArgs), slices.Clone(s.keys), slices.Clone(s.channels)}
}

func (s *Selector) allowsEverything() bool {
	return !slices.Contains(s.allowed, false) && isTotal(s.keys) && isTotal(s.channels)
}

var aliases = map[string]string{"allkeys": "~*", "allchannels": "&*", "allcommands": "+@all", "nocommands": "-@all"}

func (s *Selector) apply(commands []Command, rule string) error {
	lower := strings.ToLower(rule)
	if alias, ok := aliases[lower]; ok {
		rule, lower = alias, alias
	}
	switch {
	case strings.ContainsAny(rule, separators):
		return errSyntax
	case lower == "alldbs": // Valkey writes this, and every user has them all
	case lower == "resetkeys":
		s.keys = nil
	case lower == "resetchannels":
		s.channels = nil
	case rule[0] == '~' || rule[0] == '%':
		prefix, text, found := strings.Cut(rule, "~")
		access := accessPrefixes[strings.ToUpper(prefix)]
		if !found || access == 0 {
			return errSyntax
		}
		return addGrant(&s.keys, text, access, errAfterAllKeys)
	case rule[0] == '&':
		return addGrant(&s.channels, rule[1:], Reads|Writes, errAfterAllChannels)
	case rule[0] == '+' || rule[0] == '-':
		return s.changeCommands(commands, lower)
	default:
		return errSyntax
	}
	return nil
}

var accessPrefixes = map[string]Access{"": Reads | Writes, "%R": Reads, "%W": Writes, "%RW": Reads | Writes, "%WR": Reads | Writes}

func (s *Selector) changeCommands(commands []Command, rule string) error {
	allow, name := rule[0] == '+', rule[1:]
	covers := func(c Command) bool { return c.Name == name || strings.HasPrefix(c.Name, name+"|") }
	if categoryName, isCategory := strings.CutPrefix(name, "@"); isCategory {
		category, ok := ParseCategory(categoryName)
		if categoryName == "all" {
			category, s.rules = AllCategories, nil
		} else if !ok && !absent(name) {
			return errUnknownName
		}
		covers = func(c Command) bool { return c.Categories&category != 0 }
	}

	if !slices.ContainsFunc(commands, covers) && name[:min(1, len(name))] != "@" {
		if allow && takesFirstArg(commands, name) {
			s.firstArgs = append(s.firstArgs, name)
		} else if !absent(name) {
			return errUnknownName
		}
	}
	for i, command := range commands {
		if covers(command) {
			s.allowed[i] = allow
			s.firstArgs = slices.DeleteFunc(s.firstArgs, func(entry string) bool { return strings.HasPrefix(entry, command.Name+"|") })
		}
	}
	// An earlier rule for the same name, or for a subcommand of it, no longer matters.
	s.rules = slices.DeleteFunc(s.rules, func(old string) bool { return old[1:] == name || strings.HasPrefix(old[1:], name+"|") })
	s.rules = append(s.rules, rule)
	return nil
}

// takesFirstArg reports whether name is an argument after a command that has no subcommands.
func takesFirstArg(commands []Command, name string) bool {
	parent, first, _ := strings.Cut(name, "|")
	return first != "" && !strings.Contains(first, "|") &&
		slices.ContainsFunc(commands, func(c Command) bool { return c.Name == parent }) &&
		!slices.ContainsFunc(commands, func(c Command) bool { return strings.HasPrefix(c.Name, parent+"|") })
}

// Commands returns the rules for commands.
func (s *Selector) Commands() string { return strings.Join(s.rules, " ") }

// Keys returns the rules for keys.
func (s *Selector) Keys() string {
	rules := make([]string, len(s.keys))
	for i, pattern := range s.keys {
		rules[i] = [...]string{Reads: "%R~", Writes: "%W~", Reads | Writes: "~"}[pattern.access] + pattern.text
	}
	return strings.Join(rules, " ")
}

// Channels returns the rules for channels.
func (s *Selector) Channels() string {
	rules := make([]string, len(s.channels))
	for i, pattern := range s.channels {
		rules[i] = "&" + pattern.text
	}
	return strings.Join(rules, " ")
}

// String returns all the rules.
func (s *Selector) String() string {
	channels := s.Channels()
	if channels != "&*" {
		channels = "resetchannels " + channels
	}
	return strings.Join(strings.FieldsFunc(s.Keys()+" "+channels+" "+s.Commands(), func(c rune) bool { return c == ' ' }), " ")
}
