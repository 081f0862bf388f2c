package conncmd

import (
	"slices"
	"strings"
	"time"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func clientInfo(c *engine.Call) error { return describeAll(c, []*engine.Session{c.Session}) }

func clientList(c *engine.Call) error {
	sessions := c.Engine.Sessions()
	switch {
	case len(c.Args) == 2:
	case len(c.Args) == 4 && engine.Is(c.Args[2], "type"):
		isType, err := typeFilter(c.Args[3])
		if err != nil {
			return err
		}
		sessions = keep(sessions, isType)
	case len(c.Args) > 3 && engine.Is(c.Args[2], "id"):
		sessions = nil
		for _, text := range c.Args[3:] {
			id, ok := resp.ParseInt(text)
			if !ok {
				return resp.Error("ERR Invalid client ID")
			}
			if s := c.Engine.Session(id); s != nil {
				sessions = append(sessions, s)
			}
		}
	default:
		return arg.ErrSyntax
	}
	return describeAll(c, sessions)
}

func describeAll(c *engine.Call, sessions []*engine.Session) error {
	var text strings.Builder
	for _, s := range sessions {
		text.WriteString(s.String() + "\n")
	}
	c.Reply.Verbatim("txt", text.String())
	return nil
}

// filter is a test of a session.
type filter func(*engine.Session) bool

func keep(sessions []*engine.Session, wanted filter) []*engine.Session {
	return slices.DeleteFunc(sessions, func(s *engine.Session) bool { return !wanted(s) })
}

func typeFilter(name []byte) (filter, error) {
	switch strings.ToLower(string(name)) {
	case "normal":
		return func(s *engine.Session) bool { return !s.Subscribed() && !s.Fed() && !s.Replayed() }, nil
	case "pubsub":
		return (*engine.Session).Subscribed, nil
	case "master", "primary":
		return (*engine.Session).Replayed, nil
	case "slave", "replica":
		return (*engine.Session).Fed, nil
	default:
		return nil, resp.Errorf("ERR Unknown client type '%s'", name)
	}
}

func killFilter(c *engine.Call, option, value []byte) (filter, error) {
	switch strings.ToLower(string(option)) {
	case "id":
		id, err := arg.IntOr(value, 1, resp.Error("ERR client-id should be greater than 0"))
		return func(s *engine.Session) bool { return s.ID == int64(id) }, err
	case "maxage":
		age, err := arg.IntOr(value, 1, resp.Error("ERR maxage should be greater than 0"))
		return func(s *engine.Session) bool { return int(s.Status().Age/time.Second) >= age }, err
	case "addr":
		return func(s *engine.Session) bool { return s.Addr == string(value) }, nil
	case "laddr":
		return func(s *engine.Session) bool { return s.LocalAddr == string(value) }, nil
	case "type":
		return typeFilter(value)
	case "user":
		user := c.Engine.Users.Get(string(value))
		if user == nil {
			return nil, resp.Errorf("ERR No such user '%s'", value)
		}
		return func(s *engine.Session) bool { return s.User == user }, nil
	default:
		return nil, arg.ErrSyntax
	}
}

func clientKill(c *engine.Call) error {
	options, byAddress := c.Args[2:], len(c.Args) == 3
	if byAddress {
		options = [][]byte{[]byte("addr"), c.Args[2]}
	}
	victims, skipMe := c.Engine.Sessions(), !byAddress
	for pair := range slices.Chunk(options, 2) {
		if len(pair) < 2 {
			return arg.ErrSyntax
		}
		if engine.Is(pair[0], "skipme") && (engine.Is(pair[1], "yes") || engine.Is(pair[1], "no")) {
			skipMe = engine.Is(pair[1], "yes")
			continue
		}
		wanted, err := killFilter(c, pair[0], pair[1])
		if err != nil {
			return err
		}
		victims = keep(victims, wanted)
	}
	victims = keep(victims, func(s *engine.Session) bool { return s != c.Session || !skipMe })
	for _, s := range victims {
		c.Dismiss(s)
	}
	switch {
	case !byAddress:
		return c.Int(len(victims))
	case len(victims) == 0:
		return resp.Error("ERR No such client")
	default:
		return c.OK()
	}
}

func unblock(c *engine.Call) error {
	var reason error
	switch {
	case len(c.Args) > 4:
		return arg.ErrSubcommand(c)
	case len(c.Args) == 3 || engine.Is(c.Args[3], "timeout"):
	case engine.Is(c.Args[3], "error"):
		reason = resp.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return resp.Error("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id, err := arg.Int(c.Args[2])
	if err != nil {
		return err
	}
	s := c.Engine.Session(int64(id))
	return c.Flag(s != nil && s.Unblock(reason))
}

func pause(c *engine.Call) error {
	mode := engine.PauseAll
	switch {
	case len(c.Args) > 4:
		return arg.ErrSubcommand(c)
	case len(c.Args) == 3 || engine.Is(c.Args[3], "all"):
	case engine.Is(c.Args[3], "write"):
		mode = engine.PauseWrites
	default:
		return resp.Error("ERR CLIENT PAUSE mode must be WRITE or ALL")
	}
	duration, err := arg.TimeoutMillis(c.Args[2], c.Now())
	if err != nil {
		return err
	}
	c.Engine.Pause(mode, duration)
	return c.OK()
}

func unpause(c *engine.Call) error {
	c.Engine.Unpause()
	return c.OK()
}
