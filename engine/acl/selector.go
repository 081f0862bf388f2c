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
	keys      []keyPattern
	channels  []string
}

type keyPattern struct {
	glob   string
	access Access
}

var everyKey = keyPattern{"*", Reads | Writes}

func (u *Users) newSelector() Selector {
	return Selector{allowed: make([]bool, len(u.commands)), rules: []string{"-@all"}}
}

func (s *Selector) clone() Selector {
	return Selector{slices.Clone(s.allowed), slices.Clone(s.rules), slices.Clone(s.firstArgs), slices.Clone(s.keys), slices.Clone(s.channels)}
}

func (s *Selector) allowsEverything() bool {
	return !slices.Contains(s.allowed, false) && slices.Contains(s.keys, everyKey) && slices.Contains(s.channels, "*")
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
	case lower == "resetkeys":
		s.keys = nil
	case lower == "resetchannels":
		s.channels = nil
	case rule[0] == '~' || rule[0] == '%':
		return s.addKeys(rule)
	case rule == "&*":
		s.channels = []string{"*"}
	case rule[0] == '&' && slices.Contains(s.channels, "*"):
		return errAfterAllChannels
	case rule[0] == '&':
		if !slices.Contains(s.channels, rule[1:]) {
			s.channels = append(s.channels, rule[1:])
		}
	case rule[0] == '+' || rule[0] == '-':
		return s.changeCommands(commands, lower)
	default:
		return errSyntax
	}
	return nil
}

var accessPrefixes = map[string]Access{"": Reads | Writes, "%R": Reads, "%W": Writes, "%RW": Reads | Writes, "%WR": Reads | Writes}

func (s *Selector) addKeys(rule string) error {
	prefix, glob, found := strings.Cut(rule, "~")
	pattern := keyPattern{glob, accessPrefixes[strings.ToUpper(prefix)]}
	switch at := slices.IndexFunc(s.keys, func(p keyPattern) bool { return p.glob == glob }); {
	case !found || pattern.access == 0:
		return errSyntax
	case pattern == everyKey:
		s.keys = []keyPattern{everyKey}
	case slices.Contains(s.keys, everyKey):
		return errAfterAllKeys
	case at < 0:
		s.keys = append(s.keys, pattern)
	default:
		if s.keys[at].access |= pattern.access; s.keys[at] == everyKey {
			s.keys = []keyPattern{everyKey}
		}
	}
	return nil
}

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
		rules[i] = [...]string{Reads: "%R~", Writes: "%W~", Reads | Writes: "~"}[pattern.access] + pattern.glob
	}
	return strings.Join(rules, " ")
}

// Channels returns the rules for channels.
func (s *Selector) Channels() string {
	if len(s.channels) == 0 {
		return ""
	}
	return "&" + strings.Join(s.channels, " &")
}

// String returns all the rules.
func (s *Selector) String() string {
	channels := s.Channels()
	if channels != "&*" {
		channels = "resetchannels " + channels
	}
	return strings.Join(strings.FieldsFunc(s.Keys()+" "+channels+" "+s.Commands(), func(c rune) bool { return c == ' ' }), " ")
}
