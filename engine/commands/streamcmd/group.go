package streamcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/engine/store/stream"
)

const errNoStream resp.Error = "ERR The XGROUP subcommand requires the key to exist. " +
	"Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically."

// groupOptions is what may follow the ID in XGROUP CREATE and SETID.
type groupOptions struct {
	makeStream bool
	read       int
}

func parseGroupOptions(c *engine.Call) (o groupOptions, err error) {
	o.read = store.Unknown
	for args := c.Args[5:]; err == nil && len(args) > 0; args = args[1:] {
		switch {
		case engine.Is(args[0], "mkstream") && c.Command.Name == "create":
			o.makeStream = true
		case engine.Is(args[0], "entriesread") && len(args) > 1:
			args = args[1:]
			if o.read, err = arg.Int(args[0]); o.read < store.Unknown {
				err = resp.Error("ERR value for ENTRIESREAD must be positive or -1")
			}
		default:
			err = arg.ErrSubcommand(c)
		}
	}
	return o, err
}

// openNamedGroup opens the key and group of an XGROUP subcommand. Both must exist.
func openNamedGroup(c *engine.Call) (s store.Stream, g *store.Group, err error) {
	s, err = c.DB.Stream(c.Args[2])
	switch g = s.Group(c.Args[3]); {
	case !s.Exists():
		err = errNoStream
	case err == nil && g == nil:
		err = noSuchGroup(c)
	}
	return s, g, err
}

func createGroup(c *engine.Call) error {
	options, err := parseGroupOptions(c)
	if err != nil {
		return err
	}
	s, err := c.DB.Stream(c.Args[2])
	switch {
	case err != nil:
		return err
	case !s.Exists() && !options.makeStream:
		return errNoStream
	case len(c.Args) > 8:
		return arg.ErrSubcommand(c)
	}
	position := store.GroupPosition{LastID: s.History().LastID, Read: int64(options.read)}
	if string(c.Args[4]) != "$" {
		if position.LastID, err = parseID(c.Args[4]); err != nil {
			return err
		}
	}
	if s.Group(c.Args[3]) != nil {
		return resp.Error("BUSYGROUP Consumer Group name already exists")
	}
	s.Create()
	s.AddGroup(c.Args[3], position)
	c.Notify(pubsub.Stream, "xgroup-create", c.Args[2])
	return c.OK()
}

func setGroupID(c *engine.Call) error {
	options, err := parseGroupOptions(c)
	if err != nil {
		return err
	}
	s, g, err := openNamedGroup(c)
	if err != nil {
		return err
	}
	if len(c.Args) > 7 {
		return arg.ErrSubcommand(c)
	}
	position := store.GroupPosition{LastID: s.History().LastID, Read: int64(options.read)}
	if string(c.Args[4]) != "$" {
		if position.LastID, err = parseBound(c.Args[4], 0); err != nil {
			return err
		}
	}
	s.SetPosition(g, position)
	c.Notify(pubsub.Stream, "xgroup-setid", c.Args[2])
	return c.OK()
}

func destroyGroup(c *engine.Call) error {
	s, err := c.DB.Stream(c.Args[2])
	if err != nil {
		return err
	}
	if !s.Exists() {
		return errNoStream
	}
	g := s.Group(c.Args[3])
	if g != nil {
		s.RemoveGroup(g)
		c.Notify(pubsub.Stream, "xgroup-destroy", c.Args[2])
		c.Wake(c.Args[2]) // its blocked consumers get an error
	}
	return c.Flag(g != nil)
}

func createConsumer(c *engine.Call) error {
	s, g, err := openNamedGroup(c)
	if err != nil {
		return err
	}
	isNew := g.Consumer(c.Args[4]) == nil
	if isNew {
		join(c, &s, g, c.Args[4])
	}
	return c.Flag(isNew)
}

func deleteConsumer(c *engine.Call) error {
	s, g, err := openNamedGroup(c)
	if err != nil {
		return err
	}
	consumer := g.Consumer(c.Args[4])
	if consumer == nil {
		return c.Int(0)
	}
	pending := consumer.PendingCount()
	s.RemoveConsumer(g, consumer)
	c.Notify(pubsub.Stream, "xgroup-delconsumer", c.Args[2])
	return c.Int(pending)
}

func xack(c *engine.Call) error {
	s, err := c.DB.Stream(c.Args[1])
	if err != nil {
		return err
	}
	g := s.Group(c.Args[2])
	if g == nil {
		return c.Int(0)
	}
	ids, err := parseIDs(make([]stream.ID, 0, usualIDs), c.Args[3:])
	if err != nil {
		return err
	}
	acknowledged := 0
	for _, id := range ids {
		if s.Acknowledge(g, id) {
			acknowledged++
		}
	}
	return c.Int(acknowledged)
}
