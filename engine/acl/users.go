// Package acl is the users, and what each may do, in the language of Redis's ACLs.
package acl

import (
	"maps"
	"slices"
	"strings"
)

// DefaultName is the user that a new connection is.
const DefaultName = "default"

// Command is what the rules need to know of a command or subcommand.
type Command struct {
	// Name is in lower case, and a subcommand's is "parent|name".
	Name       string
	Categories Category
}

// Users is every user. It is not safe for concurrent use.
type Users struct {
	// Default always exists. Like any user, it is changed in place.
	Default *User
	Log     Log

	commands []Command // a Request names one by its index
	byName   userSet
}

// NewUsers returns the default user alone, who may run all the commands and needs
// no password.
func NewUsers(commands []Command) *Users {
	u := &Users{commands: commands}
	u.Default = u.unrestricted()
	u.byName = userSet{DefaultName: u.Default}
	return u
}

func (u *Users) unrestricted() *User {
	user, _ := u.build(nil, DefaultName, []string{"on", "nopass", "~*", "&*", "+@all"}) // these rules are valid
	return user
}

// Get returns the user with the given name, or nil.
func (u *Users) Get(name string) *User { return u.byName[name] }

// All returns the users in order of name.
func (u *Users) All() []*User {
	return slices.SortedFunc(maps.Values(u.byName), func(a, b *User) int { return strings.Compare(a.Name, b.Name) })
}

// Authenticate returns the user with the given name and password, if it is enabled, or nil.
func (u *Users) Authenticate(name string, password []byte) *User {
	user := u.byName[name]
	if user == nil {
		new(User).accepts(password) // an unknown name must take no less time
		return nil
	}
	if !user.accepts(password) || !user.Enabled {
		return nil
	}
	return user
}

// Set applies rules to a user, who is created if need be. After an error nothing has changed.
func (u *Users) Set(name string, rules ...string) error {
	user, err := u.build(u.byName[name], name, rules)
	if err == nil {
		u.install(user)
	}
	return err
}

// install keeps the address of a user that exists, because sessions hold it.
func (u *Users) install(user *User) {
	if old := u.byName[user.Name]; old != nil {
		*old = *user
	} else {
		u.byName[user.Name] = user
	}
}

// Delete removes a user other than the default, and reports whether it existed.
func (u *Users) Delete(name string) bool {
	user := u.byName[name]
	if user != nil {
		*user = User{Name: name, Deleted: true}
		delete(u.byName, name)
	}
	return user != nil
}
