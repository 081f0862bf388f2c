// Package aclcmd is the commands that manage users.
package aclcmd

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/resp"
)

const (
	anyone = engine.NoScript | row.Anytime
	admin  = anyone | engine.Admin
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "server", Commands: []engine.Command{
	{Name: "acl", Arity: -2, Summary: "Manages the users and their permissions.", Subcommands: []engine.Command{
		{Name: "setuser", Arity: -3, Flags: admin, Run: setUser, Usage: "<user> [<rule> ...]", Summary: "Creates or changes a user."},
		{Name: "deluser", Arity: -3, Flags: admin, Run: deleteUsers, Usage: "<user> [<user> ...]", Summary: "Removes users, and closes their connections."},
		{Name: "getuser", Arity: 3, Flags: admin, Run: getUser, Usage: "<user>", Summary: "Describes a user."},
		{Name: "list", Arity: 2, Flags: admin, Run: list((*acl.User).String), Summary: "Gives each user's rules."},
		{Name: "users", Arity: 2, Flags: admin, Run: list(func(u *acl.User) string { return u.Name }), Summary: "Names the users."},
		{Name: "load", Arity: 2, Flags: admin, Run: load, Summary: "Reads the users from the ACL file."},
		{Name: "save", Arity: 2, Flags: admin, Run: save, Summary: "Writes the users to the ACL file."},
		{Name: "log", Arity: -2, Flags: admin, Run: showLog, Usage: "[<count> | RESET]", Summary: "Gives the latest refusals."},
		{Name: "dryrun", Arity: -4, Flags: admin, Run: dryRun, Usage: "<user> <command> [<arg> ...]", Summary: "Tells whether a user may run a command."},
		{Name: "whoami", Arity: 2, Flags: anyone, Run: whoAmI, Summary: "Names the connection's user."},
		{Name: "cat", Arity: -2, Flags: anyone, Run: categories, Usage: "[<category>]", Summary: "Names the categories, or the commands in one."},
		{Name: "genpass", Arity: -2, Flags: anyone, Run: generatePassword, Usage: "[<bits>]", Summary: "Gives a random password."},
	}},
}}

func setUser(c *engine.Call) error {
	name, rules := string(c.Args[2]), make([]string, 0, len(c.Args))
	for i := 3; i < len(c.Args); i++ {
		rules = append(rules, string(c.Args[i]))
		c.Redact(i)
	}
	c.Redact(2)
	if err := c.Engine.Users.Set(name, rules...); err != nil {
		return resp.Errorf("ERR %v", err)
	}
	c.UsersChanged()
	return c.OK()
}

func deleteUsers(c *engine.Call) error {
	for _, name := range c.Args[2:] {
		if string(name) == acl.DefaultName {
			return resp.Error("ERR The 'default' user cannot be removed")
		}
	}
	deleted := 0
	for _, name := range c.Args[2:] {
		if c.Engine.Users.Delete(string(name)) {
			deleted++
		}
	}
	c.UsersChanged()
	return c.Int(deleted)
}

func getUser(c *engine.Call) error {
	user, w := c.Engine.Users.Get(string(c.Args[2])), c.Reply
	if user == nil {
		return c.Null()
	}
	describe := func(s *acl.Selector) {
		resp.Field(w, "commands").BulkString(s.Commands())
		resp.Field(w, "keys").BulkString(s.Keys())
		resp.Field(w, "channels").BulkString(s.Channels())
	}
	w.Map(6)
	resp.Field(w, "flags").Set(len(user.Flags()))
	for _, flag := range user.Flags() {
		w.BulkString(flag)
	}
	resp.Strings(resp.Field(w, "passwords"), user.Hashes())
	describe(&user.Selectors[0])
	resp.Field(w, "selectors").Array(len(user.Selectors) - 1)
	for i := 1; i < len(user.Selectors); i++ {
		w.Map(3)
		describe(&user.Selectors[i])
	}
	return nil
}

func list(describe func(*acl.User) string) engine.Handler {
	return func(c *engine.Call) error {
		users := c.Engine.Users.All()
		c.Reply.Array(len(users))
		for _, user := range users {
			c.Reply.BulkString(describe(user))
		}
		return nil
	}
}

const errNoFile resp.Error = "ERR This instance is not configured to use an ACL file: start it with the setting aclfile"

func load(c *engine.Call) error {
	if c.Engine.Config.ACLFile == "" {
		return errNoFile
	}
	if err := c.Engine.LoadUsers(); err != nil {
		return resp.Errorf("ERR %v. No user was changed", err)
	}
	c.UsersChanged()
	return c.OK()
}

func save(c *engine.Call) error {
	if c.Engine.Config.ACLFile == "" {
		return errNoFile
	}
	var text strings.Builder
	for _, user := range c.Engine.Users.All() {
		text.WriteString(user.String() + "\n")
	}
	if err := config.ReplaceFile(c.Engine.Config.ACLFile, text.String()); err != nil {
		return resp.Errorf("ERR The users could not be saved: %v", err)
	}
	return c.OK()
}

func showLog(c *engine.Call) (err error) {
	log, count := &c.Engine.Users.Log, 10
	switch {
	case len(c.Args) > 3:
		return arg.ErrSubcommand(c)
	case len(c.Args) == 3 && engine.Is(c.Args[2], "reset"):
		log.Entries = nil
		return c.OK()
	case len(c.Args) == 3:
		if count, err = arg.Int(c.Args[2]); err != nil {
			return err
		}
	}
	entries, w := log.Entries[:min(max(count, 0), len(log.Entries))], c.Reply
	w.Array(len(entries))
	for _, entry := range entries {
		w.Map(10)
		resp.Field(w, "count").Int(entry.Count)
		resp.Field(w, "reason").BulkString(entry.Reason.String())
		resp.Field(w, "context").BulkString(entry.Context)
		resp.Field(w, "object").BulkString(entry.Object)
		resp.Field(w, "username").BulkString(entry.User)
		resp.Field(w, "age-seconds").Double(float64(time.Since(entry.Updated).Milliseconds()) / 1000)
		resp.Field(w, "client-info").BulkString(entry.Client)
		resp.Field(w, "entry-id").Int(entry.ID)
		resp.Field(w, "timestamp-created").Int(entry.Created.UnixMilli())
		resp.Field(w, "timestamp-last-updated").Int(entry.Updated.UnixMilli())
	}
	return nil
}

func dryRun(c *engine.Call) error {
	user, args := c.Engine.Users.Get(string(c.Args[2])), slices.Clone(c.Args[3:])
	command := c.Engine.Commands.Find(args)
	for i := 4; i < len(c.Args); i++ { // the command may be one that takes a password
		c.Redact(i)
	}
	switch {
	case user == nil:
		return resp.Errorf("ERR User '%s' not found", c.Args[2])
	case command == nil:
		return resp.Errorf("ERR Command '%s' not found", args[0])
	case !command.Accepts(len(args)):
		return resp.Errorf("ERR wrong number of arguments for '%s' command", command.FullName)
	}
	if verdict := c.Engine.Judge(user, command, args); verdict.Reason != acl.Allowed {
		c.Reply.BulkString(verdict.Explain(user.Name, true))
		return nil
	}
	return c.OK()
}

func whoAmI(c *engine.Call) error {
	c.Reply.BulkString(c.Session.User.Name)
	return nil
}

func categories(c *engine.Call) error {
	if len(c.Args) > 3 {
		return arg.ErrSubcommand(c)
	}
	names := acl.AllCategories.Names()
	if len(c.Args) == 3 {
		category, ok := acl.ParseCategory(string(c.Args[2]))
		if !ok {
			return resp.Errorf("ERR Unknown category '%.128s'", c.Args[2])
		}
		names = nil
		for command := range c.Engine.Commands.All() {
			if command.Categories&category != 0 {
				names = append(names, command.FullName)
			}
		}
	}
	resp.Strings(c.Reply, names)
	return nil
}

func generatePassword(c *engine.Call) (err error) {
	const mostBits = 4096
	bits := 256
	if len(c.Args) > 3 {
		return arg.ErrSubcommand(c)
	}
	if len(c.Args) == 3 {
		if bits, err = arg.Int(c.Args[2]); err != nil {
			return err
		}
	}
	if bits <= 0 || bits > mostBits {
		return resp.Errorf("ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to %d", mostBits)
	}
	random := make([]byte, (bits+7)/8)
	rand.Read(random)
	c.Reply.BulkString(hex.EncodeToString(random)[:(bits+3)/4])
	return nil
}
