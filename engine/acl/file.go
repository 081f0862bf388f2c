package acl

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file reads and writes the users as text: the lines of an ACL file, or the
// definitions in a config file, which are such lines less the word "user".

// Load replaces the users with those of an ACL file. After an error nothing has changed.
func (u *Users) Load(file []byte) error {
	loaded := userSet{}
	for i, line := range strings.Split(string(bytes.TrimPrefix(file, []byte("\uFEFF"))), "\n") {
		words := splitRules(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") && !hasBareReturn(line) {
			continue
		}
		var err error
		switch {
		case strings.Contains(line, "\x00"):
			err = errors.New("it has a zero byte: if the file is UTF-16, save it as UTF-8")
		case hasBareReturn(line):
			err = errors.New("it has a carriage return with no line feed: save the file with LF or CRLF line endings")
		case len(words) < 2 || !strings.EqualFold(words[0], "user"):
			err = errors.New("each line must be 'user <name> <rules>', with plain spaces between the words")
		default:
			err = loaded.add(u, words[1], words[2:])
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return u.replace(loaded)
}

// hasBareReturn reports whether a line is really several, which an old Mac has saved.
func hasBareReturn(line string) bool { return strings.Contains(strings.TrimRight(line, "\r"), "\r") }

func splitRules(line string) []string {
	return strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\r\n", c) })
}

// Define is Load for a config file's definitions. There the default user starts with
// the password requirepass, which only resetpass takes away, so that setting it never leaves
// the server open.
func (u *Users) Define(definitions []string, requirepass string) error {
	defined := userSet{}
	for i, definition := range definitions {
		words := splitRules(definition)
		if len(words) == 0 {
			return fmt.Errorf("item %d is empty", i+1)
		}
		if words[0] == DefaultName && requirepass != "" {
			if !slices.ContainsFunc(words, isRule("resetpass")) {
				words = slices.DeleteFunc(words, isRule("nopass"))
			}
			words = slices.Insert(words, 1, ">"+requirepass)
		}
		if err := defined.add(u, words[0], words[1:]); err != nil {
			return fmt.Errorf("user %q: %w", words[0], err)
		}
	}
	return u.replace(defined)
}

func isRule(rule string) func(string) bool {
	return func(word string) bool { return strings.EqualFold(word, rule) }
}

// Definitions returns what Define needs to make the present users at start-up. That is
// written, their owner's own spelling, for as long as it still does.
func (u *Users) Definitions(written []string, requirepass string) []string {
	fresh := u.atStartUp(requirepass)
	initial := *fresh.Default
	if fresh.Define(written, requirepass) == nil && fresh.equal(u) {
		return written
	}
	var definitions []string
	for _, user := range u.All() {
		shown, prefix := *user, user.Name
		switch {
		case user.String() == initial.String() && u.byName.nearDefault() == "":
			continue
		case user != u.Default || requirepass == "":
		case slices.Equal(user.hashes, initial.hashes):
			shown.hashes = nil
		default:
			prefix += " resetpass"
		}
		definitions = append(definitions, prefix+strings.TrimPrefix(shown.String(), "user "+user.Name))
	}
	return definitions
}

// SavedIn reports whether an ACL file would make the present users at start-up.
func (u *Users) SavedIn(file []byte, requirepass string) bool {
	fresh := u.atStartUp(requirepass)
	return fresh.Load(file) == nil && fresh.equal(u)
}

func (u *Users) atStartUp(requirepass string) *Users {
	fresh := NewUsers(u.commands)
	if requirepass != "" {
		_ = fresh.Set(DefaultName, ">"+requirepass) // any text is a valid password
	}
	return fresh
}

func (u *Users) equal(other *Users) bool {
	return maps.EqualFunc(u.byName, other.byName, func(a, b *User) bool { return a.String() == b.String() })
}

// userSet is users by name.
type userSet map[string]*User

func (s userSet) add(u *Users, name string, rules []string) (err error) {
	if s[name] != nil {
		return fmt.Errorf("the user '%s' is defined twice", name)
	}
	s[name], err = u.build(nil, name, rules)
	return err
}

// nearDefault returns a name that is the default user's in another case, if there is one.
func (s userSet) nearDefault() string {
	for name := range s {
		if name != DefaultName && strings.EqualFold(name, DefaultName) {
			return name
		}
	}
	return ""
}

func (u *Users) replace(users userSet) error {
	if name := users.nearDefault(); name != "" && users[DefaultName] == nil { // the real one would be left open
		return fmt.Errorf("the user '%s' is not '%s': write it in lower case, or define both", name, DefaultName)
	}
	for name := range u.byName {
		if users[name] == nil && name != DefaultName { // left out, the default keeps any requirepass
			u.Delete(name)
		}
	}
	for _, user := range users {
		u.install(user)
	}
	return nil
}
