package acl_test

import (
	"testing"

	"github.com/tenon-server/tenon/engine/acl"
)

var commands = []acl.Command{
	{Name: "get", Categories: acl.Read}, {Name: "select", Categories: acl.Fast},
	{Name: "client", Categories: acl.Slow}, {Name: "client|id", Categories: acl.Slow}, {Name: "client|kill", Categories: acl.Admin},
}

// No file panics the parser, and the users of one that loads are written as a file
// that gives them the same permissions.
func FuzzLoad(f *testing.F) {
	f.Add([]byte("user a on >p ~k* %R~r &c +@all -client|kill (+get ~x)\nuser default off -@all +select|1 +client -@admin"))
	f.Add([]byte("user a (&c))"))
	f.Fuzz(func(t *testing.T, file []byte) {
		first, second := acl.NewUsers(commands), acl.NewUsers(commands)
		if first.Load(file) != nil {
			return
		}
		for _, user := range first.All() {
			if err := second.Load([]byte(user.String())); err != nil {
				t.Fatalf("%q: %v", user, err)
			}
			for i, command := range commands {
				request := acl.Request{Command: i, Name: command.Name, FirstArg: []byte("1"), Keys: []acl.Key{{Name: []byte("k"), Access: acl.Reads}}}
				if was, is := user.Check(&request), second.Get(user.Name).Check(&request); was != is {
					t.Fatalf("%q: %s was %v, and is %v", user, command.Name, was, is)
				}
			}
		}
	})
}
