package engine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/resp"
)

// Table is an engine's commands.
type Table struct {
	commands           []Command
	byName, replayOnly index
}

func newTable(families []Family) *Table {
	t := new(Table)
	var replayOnly []Command
	for _, family := range families {
		for _, command := range family.Commands {
			if command.complete(&family, ""); command.Flags.Has(ReplayOnly) {
				replayOnly = append(replayOnly, command)
			} else {
				t.commands = append(t.commands, command)
			}
		}
	}
	t.byName, t.replayOnly = newIndex(t.commands), newIndex(replayOnly)
	return t
}

// complete fills in what a row leaves to the engine, and gives a command with
// subcommands its HELP.
func (c *Command) complete(family *Family, prefix string) {
	c.FullName, c.Group = prefix+c.Name, family.Group
	c.Categories |= family.Category | c.Flags.categories()
	if c.Subcommands == nil {
		return
	}
	c.Subcommands = slices.Concat(c.Subcommands, []Command{{
		Name: "help", Arity: 2, Flags: Loading | Stale, Run: help, Summary: "Lists the subcommands.",
	}})
	for i := range c.Subcommands {
		c.Subcommands[i].complete(family, c.Name+"|")
	}
	c.byName = newIndex(c.Subcommands)
}

func help(c *Call) error {
	parent := c.Engine.Commands.byName.find(c.Args[0])
	c.Reply.Array(1 + 2*len(parent.Subcommands))
	c.Reply.Status(strings.ToUpper(parent.Name) + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:")
	for i := range parent.Subcommands {
		sub := &parent.Subcommands[i]
		c.Reply.Status(strings.TrimSpace(strings.ToUpper(sub.Name) + " " + sub.Usage))
		c.Reply.Status("    " + sub.Summary)
	}
	return nil
}

// forACL numbers the commands, and returns them as the users' rules see them.
func (t *Table) forACL() (commands []acl.Command) {
	for command := range t.All() {
		command.id = len(commands)
		commands = append(commands, acl.Command{Name: command.FullName, Categories: command.Categories})
	}
	return commands
}

// Top returns the commands, without their subcommands.
func (t *Table) Top() []Command { return t.commands }

// All returns the commands and their subcommands.
func (t *Table) All() iter.Seq[*Command] {
	return func(yield func(*Command) bool) {
		for i := range t.commands {
			command := &t.commands[i]
			if !yield(command) {
				return
			}
			for j := range command.Subcommands {
				if !yield(&command.Subcommands[j]) {
					return
				}
			}
		}
	}
}

// Named returns the command with the given full name, in any case, or nil.
func (t *Table) Named(fullName string) *Command {
	name, subName, isSub := strings.Cut(fullName, "|")
	command := t.byName.find([]byte(name))
	if command == nil || !isSub {
		return command
	}
	return command.byName.find([]byte(subName))
}

// Find returns the command or subcommand that args call, or nil.
func (t *Table) Find(args [][]byte) *Command {
	command := t.byName.find(args[0])
	if command != nil && command.Subcommands != nil && len(args) > 1 {
		return command.byName.find(args[1])
	}
	return command
}

// unknown returns Redis's error for args that Find found nothing for.
func (t *Table) unknown(args [][]byte) error {
	const quoted = 128
	if t.byName.find(args[0]) != nil {
		return resp.Errorf("ERR unknown subcommand '%.*s'. Try %s HELP.", quoted, args[1], strings.ToUpper(string(args[0])))
	}
	var rest []byte
	for _, arg := range args[1:] {
		if len(rest) >= quoted {
			break
		}
		rest = fmt.Appendf(rest, "'%.*s' ", quoted-len(rest), arg)
	}
	return resp.Errorf("ERR unknown command '%.*s', with args beginning with: %s", quoted, args[0], rest)
}

// index finds a command by name in any case. A Go map would need the name
// copied to lower case first, which costs as much as a GET's own look-up.
type index []indexSlot

type indexSlot struct {
	command *Command
	ends    uint64
	// length is the name's, if that and its ends identify it: if it is up to eight letters.
	length int
}

func newIndex(commands []Command) index {
	slots := make(index, 2<<bits.Len(uint(len(commands))))
	for i := range commands {
		name := []byte(commands[i].Name)
		slot := slots.slot(name)
		if slot.command != nil {
			panic("engine: the command " + commands[i].FullName + " is declared twice")
		}
		*slot = indexSlot{command: &commands[i], ends: endsOf(name)}
		if len(name) <= 8 && !bytes.ContainsFunc(name, func(c rune) bool { return c < 'a' || c > 'z' }) {
			slot.length = len(name)
		}
	}
	return slots
}

func (x index) find(name []byte) *Command {
	if len(x) == 0 || len(name) == 0 {
		return nil
	}
	return x.slot(name).command
}

// slot returns where name is, or would be put.
func (x index) slot(name []byte) *indexSlot {
	const golden = 0x9e3779b97f4a7c15
	ends := endsOf(name)
	for at := ends * golden >> 48; ; at++ {
		slot := &x[at&uint64(len(x)-1)]
		if slot.command == nil || slot.ends == ends && (slot.length == len(name) || Is(name, slot.command.Name)) {
			return slot
		}
	}
}

// endsOf returns the first and last four bytes of a name, with letters in lower case.
func endsOf(name []byte) uint64 {
	const lower = 0x2020202020202020
	n := len(name)
	if n < 4 {
		return uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16 | lower
	}
	return uint64(binary.LittleEndian.Uint32(name)) | uint64(binary.LittleEndian.Uint32(name[n-4:]))<<32 | lower
}

// Is reports whether arg is word, in any case. word must be in lower case.
func Is(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, c := range arg {
		if c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}
