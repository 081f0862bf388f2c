package acl

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// User is a name, its passwords and its permissions.
type User struct {
	Name            string
	Enabled, NoPass bool
	// Deleted is set on a user that sessions may still hold. It may do nothing.
	Deleted bool
	// Selectors are alternatives: one of them must allow a command with all of its
	// keys and channels. The first is the user's own rules.
	Selectors []Selector

	hashes       []hash
	unrestricted bool
}

// Each new password, or rule for commands, is compared with those before it.
const (
	maxPasswords    = 1000
	maxCommandRules = 10_000
)

type hash = [sha256.Size]byte

// accepts takes the same time whichever password matches, and however nearly.
func (u *User) accepts(password []byte) bool {
	given, matches := sha256.Sum256(password), 0
	for _, known := range u.hashes {
		matches |= subtle.ConstantTimeCompare(given[:], known[:])
	}
	return u.NoPass || matches != 0
}

// Unrestricted reports whether the user may do everything, so that nothing needs checking.
func (u *User) Unrestricted() bool { return u.unrestricted }

// Flags returns the rules that are neither passwords nor permissions.
func (u *User) Flags() []string {
	flags := []string{"off"}
	if u.Enabled {
		flags[0] = "on"
	}
	if u.NoPass {
		flags = append(flags, "nopass")
	}
	return flags
}

// Hashes returns the SHA-256 of each password, in hexadecimal.
func (u *User) Hashes() []string {
	texts := make([]string, len(u.hashes))
	for i := range u.hashes {
		texts[i] = hex.EncodeToString(u.hashes[i][:])
	}
	return texts
}

// String returns the user's line of an ACL file.
func (u *User) String() string {
	words := append([]string{"user", u.Name}, u.Flags()...)
	for _, text := range u.Hashes() {
		words = append(words, "#"+text)
	}
	words = append(words, u.Selectors[0].String())
	for _, selector := range u.Selectors[1:] {
		words = append(words, "("+selector.String()+")")
	}
	return strings.Join(words, " ")
}

// build returns a copy of base, or a new user, with the rules applied.
func (u *Users) build(base *User, name string, rules []string) (*User, error) {
	if name == "" || strings.ContainsAny(name, separators) || strings.ContainsFunc(name, unicode.IsSpace) {
		return nil, ruleError("Usernames can't contain spaces or null characters")
	}
	user := &User{Name: name, Selectors: []Selector{u.newSelector()}}
	if base != nil {
		*user = *base
		user.hashes, user.Selectors = slices.Clone(base.hashes), slices.Clone(base.Selectors)
		user.Selectors[0] = base.Selectors[0].clone()
	}
	for i := 0; i < len(rules); i++ {
		rule := rules[i]
		if strings.HasPrefix(rule, "(") { // a selector spans words
			more := slices.IndexFunc(rules[i:], func(word string) bool { return strings.HasSuffix(word, ")") })
			if more < 0 {
				return nil, ruleError("Unmatched parenthesis in acl selector starting at '" + quote(strings.Fields(rule)[0]) + "'.")
			}
			rule = strings.Join(rules[i:i+more+1], " ")
			i += more
		}
		if err := u.apply(user, rule); err != nil {
			return nil, ruleError(fmt.Sprintf("Error in ACL SETUSER modifier '%s': %v", quote(rule), err))
		}
	}
	user.unrestricted = user.Selectors[0].allowsEverything()
	return user, nil
}

var passwordOnwards = regexp.MustCompile(`(?s)((?:^|[\s(])[<>#!]).*`)

// quote returns a rule for an error, which can reach the log, up to anything that may be a password.
func quote(rule string) string {
	const longest = 256
	return passwordOnwards.ReplaceAllString(rule[:min(len(rule), longest)], "$1…")
}

// separators cannot be in a name or pattern, or its line would read back as something else.
const separators = " \t\r\n\v\f\x00"

func (u *Users) apply(user *User, rule string) error {
	switch strings.ToLower(rule) {
	case "", "sanitize-payload", "skip-sanitize-payload": // payloads are always checked
	case "on":
		user.Enabled = true
	case "off":
		user.Enabled = false
	case "nopass":
		user.NoPass, user.hashes = true, nil
	case "resetpass":
		user.NoPass, user.hashes = false, nil
	case "clearselectors":
		user.Selectors = user.Selectors[:1]
	case "reset":
		*user = User{Name: user.Name, Selectors: []Selector{u.newSelector()}}
	default:
		switch rule[0] {
		case '>', '<', '#', '!':
			return user.changePasswords(rule[0], rule[1:])
		case '(':
			selector := u.newSelector()
			for word := range strings.FieldsSeq(rule[1 : len(rule)-1]) {
				if strings.HasSuffix(word, ")") { // in a saved file it would end the selector
					return errSyntax
				}
				if err := selector.apply(u.commands, word); err != nil {
					return err
				}
			}
			user.Selectors = append(user.Selectors, selector)
		default:
			return user.Selectors[0].apply(u.commands, rule)
		}
	}
	return nil
}

func (u *User) changePasswords(how byte, text string) error {
	sum := sha256.Sum256([]byte(text))
	if how == '#' || how == '!' {
		decoded, err := hex.DecodeString(text)
		if err != nil || len(decoded) != len(sum) {
			return errBadHash
		}
		sum = hash(decoded)
	}
	switch at := slices.Index(u.hashes, sum); {
	case at < 0 && len(u.hashes) == maxPasswords && (how == '>' || how == '#'):
		return errTooManyPasswords
	case how == '>' || how == '#':
		if u.NoPass = false; at < 0 {
			u.hashes = append(u.hashes, sum)
		}
	case at < 0:
		return errNoSuchPassword
	default:
		u.hashes = slices.Delete(u.hashes, at, at+1)
	}
	return nil
}

// ruleError is a reason for refusing a rule, in Redis's words.
type ruleError string

func (e ruleError) Error() string { return string(e) }

const (
	errSyntax           ruleError = "Syntax error"
	errUnknownName      ruleError = "Unknown command or category name in ACL"
	errBadHash          ruleError = "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters"
	errNoSuchPassword   ruleError = "The password you are trying to remove from the user does not exist"
	errTooManyPasswords ruleError = "A user can have at most 1000 passwords"
	errTooManyRules     ruleError = "A user or selector can have at most 10000 rules for commands"
	errAfterAllKeys     ruleError = "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not have any effect. " +
		"Try 'resetkeys' to start with an empty list of patterns"
	errAfterAllChannels ruleError = "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does not have any effect. " +
		"Try 'resetchannels' to start with an empty list of channels"
)
