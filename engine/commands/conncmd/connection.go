package conncmd

import (
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/internal/arg"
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
	user, password := acl.DefaultName, c.Args[len(c.Args)-1]
	if len(c.Args) > 2 {
		user = string(c.Args[1])
	}
	for i := 1; i < len(c.Args); i++ {
		c.Redact(i)
	}
	switch {
	case len(c.Args) > 3:
		return arg.ErrSyntax
	case len(c.Args) == 2 && c.Engine.Users.Default.NoPass:
		return resp.Error("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	if err := c.LogIn(user, password); err != nil {
		return err
	}
	return c.OK()
}

func hello(c *engine.Call) error {
	s, protocol, args := c.Session, c.Session.Protocol(), slices.Clone(c.Args)
	// The secrets are hidden first, in case the rest is wrong.
	if at := slices.IndexFunc(args, func(word []byte) bool { return engine.Is(word, "auth") }); at >= 0 {
		for i := at + 1; i < len(args); i++ {
			c.Redact(i)
		}
	}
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
	var credentials [][]byte
	name := []byte(s.Name)
	for i := 2; i < len(c.Args); i++ {
		switch option := args[i]; {
		case engine.Is(option, "auth") && i+2 < len(c.Args):
			credentials = args[i+1 : i+3]
			i += 2
		case engine.Is(option, "setname") && i+1 < len(c.Args):
			i++
			if name = args[i]; !printable(name) {
				return errName
			}
		default:
			return resp.Errorf("ERR Syntax error in HELLO option '%s'", option)
		}
	}
	if credentials != nil {
		if err := c.LogIn(string(credentials[0]), credentials[1]); err != nil {
			return err
		}
	}
	if s.Stranger() {
		return resp.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> " +
			"option can be used to authenticate the client and select the RESP protocol version at the same time")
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
	if resp.Field(w, "role"); c.Engine.Role.IsReplica() {
		w.BulkString("replica")
	} else {
		w.BulkString("master")
	}
	resp.Field(w, "modules").Array(0)
	return nil
}
