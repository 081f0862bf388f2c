package conncmd

import (
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func ping(c *engine.Call) error {
	switch {
	case len(c.Args) > 2:
		return c.WrongArity()
	case c.Origin != engine.FromScript && c.Session.Subscribed() && c.Session.Protocol() == resp.RESP2:
		c.Reply.Array(2)
		resp.Field(c.Reply, "pong").Bulk(slices.Concat(c.Args[1:]...))
	case len(c.Args) == 2:
		c.Reply.Bulk(c.Args[1])
	default:
		c.Reply.Status("PONG")
	}
	return nil
}

func echo(c *engine.Call) error {
	c.Reply.Bulk(c.Args[1])
	return nil
}

func selectDB(c *engine.Call) error {
	db, err := arg.DB(c, c.Args[1])
	if err != nil {
		return err
	}
	c.Select(db)
	return c.OK()
}

func reset(c *engine.Call) error {
	c.Session.Reset()
	c.Reply.Status("RESET")
	return nil
}

func quit(c *engine.Call) error {
	c.Session.CloseAfterReply()
	return c.OK()
}

func auth(c *engine.Call) error {
	user := c.Args[1]
	for i := 1; i < len(c.Args); i++ {
		c.Redact(i)
	}
	switch len(c.Args) {
	case 2:
		return resp.Error("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	case 3:
		if err := logIn(user); err != nil {
			return err
		}
		return c.OK()
	default:
		return arg.ErrSyntax
	}
}

// logIn admits the one user that there is, who needs no password.
func logIn(user []byte) error {
	if string(user) != defaultUser {
		return resp.Error("WRONGPASS invalid username-password pair or user is disabled.")
	}
	return nil
}

const defaultUser = "default"

func hello(c *engine.Call) error {
	s, protocol := c.Session, c.Session.Protocol()
	if len(c.Args) > 1 {
		version, ok := resp.ParseInt(c.Args[1])
		if !ok {
			return resp.Error("ERR Protocol version is not an integer or out of range")
		}
		if version != 2 && version != 3 {
			return resp.Error("NOPROTO unsupported protocol version")
		}
		protocol = resp.Protocol(version)
	}
	user, name := []byte(defaultUser), []byte(s.Name)
	for i := 2; i < len(c.Args); i++ {
		switch option := c.Args[i]; {
		case engine.Is(option, "auth") && i+2 < len(c.Args):
			user = c.Args[i+1]
			c.Redact(i + 1)
			c.Redact(i + 2)
			i += 2
		case engine.Is(option, "setname") && i+1 < len(c.Args):
			i++
			if name = c.Args[i]; !printable(name) {
				return errName
			}
		default:
			return resp.Errorf("ERR Syntax error in HELLO option '%s'", option)
		}
	}
	if err := logIn(user); err != nil {
		return err
	}
	s.Name = string(name)
	s.SetProtocol(protocol)

	w := c.Reply
	w.Map(7)
	resp.Field(w, "server").BulkString("redis")
	resp.Field(w, "version").BulkString(engine.RedisVersion)
	resp.Field(w, "proto").Int(int64(protocol))
	resp.Field(w, "id").Int(s.ID)
	resp.Field(w, "mode").BulkString("standalone")
	resp.Field(w, "role").BulkString("master")
	resp.Field(w, "modules").Array(0)
	return nil
}
