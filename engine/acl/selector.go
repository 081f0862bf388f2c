package acl

import (
	"slices"
	"strings"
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
	keys      grants
	channels  grants
}

func (u *Users) newSelector() Selector {
	return Selector{allowed: make([]bool, len(u.commands)), rules: []string{"-@all"}}
}

func (s *Selector) clone() Selector {
	return Selector{slices.Clone(s.allowed), slices.Clone(s.rules), slices.Clone(s.firstArgs), s.keys.clone(), s.channels.clone()}
}

func (s *Selector) allowsEverything() bool {
	return !slices.Contains(s.allowed, false) && s.keys.isTotal() && s.channels.isTotal()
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
		s.keys = grants{}
	case lower == "resetchannels":
		s.channels = grants{}
	case rule[0] == '~' || rule[0] == '%':
		prefix, text, found := strings.Cut(rule, "~")
		access := accessPrefixes[strings.ToUpper(prefix)]
		if !found || access == 0 {
			return errSyntax
		}
		return s.keys.add(text, access, errAfterAllKeys)
	case rule[0] == '&':
		return s.channels.add(rule[1:], Reads|Writes, errAfterAllChannels)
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
	covers := func(c Command) bool { return within(c.Name, name) }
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
			if !slices.Contains(s.firstArgs, name) {
				s.firstArgs = append(s.firstArgs, name)
			}
		} else if !absent(name) {
			return errUnknownName
		}
	}
	for i, command := range commands {
		if covers(command) {
			s.allowed[i] = allow
			s.firstArgs = slices.DeleteFunc(s.firstArgs, func(entry string) bool { return within(entry, command.Name) })
		}
	}
	// An earlier rule for the same name, or for a subcommand of it, no longer matters.
	s.rules = slices.DeleteFunc(s.rules, func(old string) bool { return within(old[1:], name) })
	if s.rules = append(s.rules, rule); len(s.rules) > maxCommandRules {
		return errTooManyRules
	}
	return nil
}

// within reports whether name is parent, or one of its subcommands or first arguments.
func within(name, parent string) bool {
	rest, ok := strings.CutPrefix(name, parent)
	return ok && (rest == "" || rest[0] == '|')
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
	rules := make([]string, len(s.keys.list))
	for i, pattern := range s.keys.list {
		rules[i] = [...]string{Reads: "%R~", Writes: "%W~", Reads | Writes: "~"}[pattern.access] + pattern.text
	}
	return strings.Join(rules, " ")
}

// Channels returns the rules for channels.
func (s *Selector) Channels() string {
	rules := make([]string, len(s.channels.list))
	for i, pattern := range s.channels.list {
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
