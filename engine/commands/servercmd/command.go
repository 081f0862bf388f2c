package servercmd

import (
	"bytes"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/glob"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func commandCount(c *engine.Call) error { return c.Int(len(c.Engine.Commands.Top())) }

func commandList(c *engine.Call) error {
	wanted := func(*engine.Command) bool { return true }
	if len(c.Args) > 2 {
		if len(c.Args) != 5 || !engine.Is(c.Args[2], "filterby") {
			return arg.ErrSyntax
		}
		switch value := bytes.ToLower(c.Args[4]); {
		case engine.Is(c.Args[3], "aclcat"):
			wanted = func(command *engine.Command) bool { return slices.Contains(command.Categories.Names(), string(value)) }
		case engine.Is(c.Args[3], "pattern"):
			pattern, err := glob.Compile(value)
			if err != nil {
				return err
			}
			wanted = func(command *engine.Command) bool { return pattern.Match([]byte(command.FullName)) }
		case engine.Is(c.Args[3], "module"):
			wanted = func(*engine.Command) bool { return false }
		default:
			return arg.ErrSyntax
		}
	}
	var names []string
	for command := range c.Engine.Commands.All() {
		if wanted(command) {
			names = append(names, command.FullName)
		}
	}
	resp.Strings(c.Reply, names)
	return nil
}

// named returns the commands that the call names, with nil for an unknown one,
// or all of them if it names none.
func named(c *engine.Call) (commands []*engine.Command) {
	if len(c.Args) <= 2 {
		top := c.Engine.Commands.Top()
		for i := range top {
			commands = append(commands, &top[i])
		}
		return commands
	}
	for _, name := range c.Args[2:] {
		commands = append(commands, c.Engine.Commands.Named(string(name)))
	}
	return commands
}

func commandInfo(c *engine.Call) error {
	commands := named(c)
	c.Reply.Array(len(commands))
	for _, command := range commands {
		if command == nil {
			c.Reply.Null()
		} else {
			describe(c.Reply, command)
		}
	}
	return nil
}

func describe(w resp.Writer, command *engine.Command) {
	flags := command.Flags.Names()
	// The three numbers cover the keys at fixed places, as one run.
	var first, last, step int
	for i, spec := range command.Keys {
		switch {
		case spec.Movable():
			if !slices.Contains(flags, "movablekeys") {
				flags = append(flags, "movablekeys")
			}
		case i == 0:
			first, last, step = spec.First, spec.Last, spec.Step
		case first > 0:
			last = spec.Last
		}
	}
	categories := command.Categories.Names()
	for i := range categories {
		categories[i] = "@" + categories[i]
	}

	w.Array(10)
	w.BulkString(command.FullName)
	w.Int(int64(command.Arity))
	resp.StatusSet(w, flags)
	for _, n := range []int{first, last, step} {
		w.Int(int64(n))
	}
	resp.StatusSet(w, categories)
	w.Set(0) // tips, which are for cluster proxies
	w.Set(len(command.Keys))
	for i := range command.Keys {
		describeKeys(w, &command.Keys[i])
	}
	w.Set(len(command.Subcommands))
	for i := range command.Subcommands {
		describe(w, &command.Subcommands[i])
	}
}

var accessFlags = map[engine.Access][]string{
	engine.Inspects: {"RO"},
	engine.Reads:    {"RO", "access"},
	engine.Writes:   {"RW", "update"},
	engine.Updates:  {"RW", "access", "update"},
}

func describeKeys(w resp.Writer, spec *engine.KeySpec) {
	part := func(name, kind string, fields []string, values ...int) {
		resp.Field(w, name).Map(2)
		resp.Field(w, "type").BulkString(kind)
		resp.Field(w, "spec").Map(len(fields))
		for i, field := range fields {
			resp.Field(w, field).Int(int64(values[i]))
		}
	}
	w.Map(3)
	resp.StatusSet(resp.Field(w, "flags"), accessFlags[spec.Access])
	if spec.Find != nil {
		part("begin_search", "unknown", nil)
		part("find_keys", "unknown", nil)
		return
	}
	part("begin_search", "index", []string{"index"}, spec.First)
	if spec.Counted {
		part("find_keys", "keynum", []string{"keynumidx", "firstkey", "keystep"}, 0, 1, spec.Step)
		return
	}
	last := spec.Last
	if last > 0 {
		last -= spec.First
	}
	part("find_keys", "range", []string{"lastkey", "keystep", "limit"}, last, spec.Step, 0)
}

func commandDocs(c *engine.Call) error {
	document(c.Reply, slices.DeleteFunc(named(c), func(command *engine.Command) bool { return command == nil }))
	return nil
}

func document(w resp.Writer, commands []*engine.Command) {
	w.Map(len(commands))
	for _, command := range commands {
		var subcommands []*engine.Command
		for i := range command.Subcommands {
			subcommands = append(subcommands, &command.Subcommands[i])
		}
		resp.Field(w, command.FullName).Map(2 + min(len(subcommands), 1))
		resp.Field(w, "summary").BulkString(command.Summary)
		resp.Field(w, "group").BulkString(command.Group)
		if len(subcommands) > 0 {
			document(resp.Field(w, "subcommands"), subcommands)
		}
	}
}

func getKeys(withFlags bool) engine.Handler {
	return func(c *engine.Call) error {
		args := c.Args[2:]
		command := c.Engine.Commands.Find(args)
		switch {
		case command == nil:
			return resp.Error("ERR Invalid command specified")
		case len(command.Keys) == 0:
			return resp.Error("ERR The command has no key arguments")
		case !command.Accepts(len(args)):
			return resp.Error("ERR Invalid number of arguments specified for command")
		}
		count := 0
		for range command.Keys.In(args) {
			count++
		}
		if count == 0 && !command.Flags.Has(engine.Script) {
			return resp.Error("ERR Invalid arguments specified for command")
		}
		c.Reply.Array(count)
		for key, access := range command.Keys.In(args) {
			if withFlags {
				c.Reply.Array(2)
			}
			c.Reply.Bulk(key)
			if withFlags {
				resp.StatusSet(c.Reply, accessFlags[access])
			}
		}
		return nil
	}
}
