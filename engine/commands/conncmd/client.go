package conncmd

import (
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

const errName resp.Error = "ERR Client names cannot contain spaces, newlines or special characters."

// printable reports whether text can stand in a line of CLIENT LIST.
func printable(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c <= ' ' || c > '~' })
}

func clientID(c *engine.Call) error { return c.Int(int(c.Session.ID)) }

func getName(c *engine.Call) error { return c.BulkOrNull([]byte(c.Session.Name), c.Session.Name != "") }

func setName(c *engine.Call) error {
	if !printable(c.Args[2]) {
		return errName
	}
	c.Session.Name = string(c.Args[2])
	return c.OK()
}

func setInfo(c *engine.Call) error {
	var field *string
	switch {
	case engine.Is(c.Args[2], "lib-name"):
		field = &c.Session.LibName
	case engine.Is(c.Args[2], "lib-ver"):
		field = &c.Session.LibVersion
	default:
		return resp.Errorf("ERR Unrecognized option '%s'", c.Args[2])
	}
	if !printable(c.Args[3]) {
		return resp.Errorf("ERR %s cannot contain spaces, newlines or special characters.", c.Args[2])
	}
	*field = string(c.Args[3])
	return c.OK()
}

func clientReply(c *engine.Call) error {
	switch s := c.Session; {
	case engine.Is(c.Args[2], "on"):
		s.Replies = engine.ReplyOn
	case engine.Is(c.Args[2], "off"):
		s.Replies = engine.ReplyOff
	case !engine.Is(c.Args[2], "skip"):
		return arg.ErrSyntax
	case s.Replies != engine.ReplyOff:
		s.Replies = engine.ReplySkip
	}
	return c.OK()
}

func noEvict(c *engine.Call) error { return setSwitch(c, &c.Session.NoEvict) }

func noTouch(c *engine.Call) error { return setSwitch(c, &c.Session.NoTouch) }

func setSwitch(c *engine.Call, setting *bool) error {
	on := engine.Is(c.Args[2], "on")
	if !on && !engine.Is(c.Args[2], "off") {
		return arg.ErrSyntax
	}
	*setting = on
	return c.OK()
}
