package acl

import (
	"fmt"
	"slices"
	"strings"
)

// Request is a command to be judged.
type Request struct {
	// Command is an index into the commands that the Users were made with.
	Command  int
	Name     string
	FirstArg []byte
	// Exempt commands, such as AUTH, are anybody's.
	Exempt bool
	Keys   []Key
	// AnyKey is set for a command that reads keys which it does not name.
	AnyKey   bool
	Channels [][]byte
	// Patterns says that the channels are patterns, which must be granted letter for letter.
	Patterns bool
}

// Key is a key that a Request uses.
type Key struct {
	Name   []byte
	Access Access
}

// Reason is why a client was refused. Among selectors, the later reason is the more telling.
type Reason uint8

// The reasons.
const (
	Allowed Reason = iota
	DeniedCommand
	DeniedKey
	DeniedChannel
	DeniedLogin
)

func (r Reason) String() string { return [...]string{"", "command", "key", "channel", "auth"}[r] }

// Verdict is the answer to a Request.
type Verdict struct {
	Reason Reason
	// Object is the command, key or channel that was refused.
	Object string
}

// Explain words a refusal. A client is told which key or channel only if verbose is set.
func (v Verdict) Explain(user string, verbose bool) string {
	switch {
	case v.Reason == DeniedCommand:
		return fmt.Sprintf("User %s has no permissions to run the '%s' command", user, v.Object)
	case verbose:
		return fmt.Sprintf("User %s has no permissions to access the '%s' %s", user, v.Object, v.Reason)
	default:
		return fmt.Sprintf("No permissions to access a %s", v.Reason)
	}
}

// Check judges a request. A refusal is that of the selector which got furthest.
func (u *User) Check(r *Request) Verdict {
	reason, place := DeniedCommand, 0
	for i := range u.Selectors {
		switch why, at := u.Selectors[i].check(r); {
		case why == Allowed:
			return Verdict{}
		case why > reason || why == reason && at > place:
			reason, place = why, at
		}
	}
	switch {
	case reason == DeniedCommand:
		return Verdict{reason, r.Name}
	case reason == DeniedChannel:
		return Verdict{reason, string(r.Channels[place])}
	case place == len(r.Keys):
		return Verdict{reason, "*"}
	default:
		return Verdict{reason, string(r.Keys[place].Name)}
	}
}

// check also returns how many of the keys, or channels, it allowed before it refused.
func (s *Selector) check(r *Request) (Reason, int) {
	if !r.Exempt && !s.allowed[r.Command] && !slices.ContainsFunc(s.firstArgs, func(entry string) bool {
		name, first, _ := strings.Cut(entry, "|")
		return name == r.Name && strings.EqualFold(first, string(r.FirstArg))
	}) {
		return DeniedCommand, 0
	}
	for at, key := range r.Keys {
		if !slices.ContainsFunc(s.keys.list, func(g grant) bool { return key.Access&^g.access == 0 && g.Match(key.Name) }) {
			return DeniedKey, at
		}
	}
	if r.AnyKey && !slices.ContainsFunc(s.keys.list, func(g grant) bool { return g.text == "*" && g.access&Reads != 0 }) {
		return DeniedKey, len(r.Keys)
	}
	for at, channel := range r.Channels {
		if !s.allowsChannel(channel, r.Patterns) {
			return DeniedChannel, at
		}
	}
	return Allowed, 0
}

func (s *Selector) allowsChannel(name []byte, isPattern bool) bool {
	return slices.ContainsFunc(s.channels.list, func(g grant) bool {
		return g.isTotal() || isPattern && g.text == string(name) || !isPattern && g.Match(name)
	})
}

// MayHear reports whether the user may keep a subscription.
func (u *User) MayHear(name string, isPattern bool) bool {
	return slices.ContainsFunc(u.Selectors, func(s Selector) bool { return s.allowsChannel([]byte(name), isPattern) })
}
