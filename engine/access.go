package engine

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
)

const (
	errNoAuth    resp.Error = "NOAUTH Authentication required."
	errWrongPass resp.Error = "WRONGPASS invalid username-password pair or user is disabled."
	errTooMany   resp.Error = "ERR max number of clients reached"
	errProtected resp.Error = "DENIED Tenon is running in protected mode: the default user has no password, so only clients on " +
		"this machine are let in. Set requirepass, or set protected-mode to no if the network is trusted."
)

// What a client that has not logged in may make the server hold: enough for HELLO.
const (
	strangerArgs    = 10
	strangerBulkLen = 16 << 10
	strangerBytes   = strangerBulkLen + 1<<10
)

// ChannelArgs says which of a command's arguments name channels.
type ChannelArgs uint8

// The places of channels.
const (
	NoChannels ChannelArgs = iota
	FirstChannel
	AllChannels
	AllPatterns
)

// checkNewcomer refuses a connection before it has a session.
func (e *Engine) checkNewcomer(peer *Peer) error {
	switch {
	case len(e.sessions) >= e.Config.MaxClients:
		return errTooMany
	case peer.Remote && e.Config.ProtectedMode && e.Users.Default.NoPass:
		return errProtected
	}
	return nil
}

// Stranger reports whether the client has yet to log in.
func (s *Session) Stranger() bool {
	return !s.loggedIn && (!s.User.NoPass || !s.User.Enabled) && !s.Replayed()
}

func (s *Session) logOut() {
	s.User = s.engine.Users.Default
	s.loggedIn = s.User.NoPass && s.User.Enabled
}

// LogIn makes the session another user's.
func (c *Call) LogIn(name string, password []byte) error {
	user := c.Engine.Users.Authenticate(name, password)
	if user == nil {
		c.logRefusal(name, acl.Verdict{Reason: acl.DeniedLogin, Object: "AUTH"})
		return errWrongPass
	}
	c.Session.User, c.Session.loggedIn = user, true
	return nil
}

// checkUser refuses a command that the session's user may not run.
func (e *Engine) checkUser(c *Call) error {
	s := c.Session
	if !s.loggedIn && s.Stranger() && !c.Command.Flags.Has(NoAuth) {
		return errNoAuth
	}
	if s.User.Unrestricted() {
		return nil
	}
	verdict := e.Judge(s.User, c.Command, c.Args)
	if verdict.Reason == acl.Allowed {
		return nil
	}
	c.logRefusal(s.User.Name, verdict)
	switch why := verdict.Explain(s.User.Name, false); c.Origin {
	case FromScript:
		return resp.Error("ERR ACL failure in script: " + why)
	case FromExec:
		return resp.Error("NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. " +
			"This command is no longer allowed for the following reason: " + why)
	default:
		return resp.Error("NOPERM " + why)
	}
}

// Judge says whether user may run a command, whose arity args must suit.
func (e *Engine) Judge(user *acl.User, command *Command, args [][]byte) acl.Verdict {
	var few [8]acl.Key
	request := acl.Request{
		Command: command.id, Name: command.FullName, Exempt: command.Flags.Has(NoAuth), Keys: few[:0],
		AnyKey: command.ReadsAnyKey != nil && command.ReadsAnyKey(args), Patterns: command.Channels == AllPatterns,
	}
	if len(args) > 1 {
		request.FirstArg = args[1]
	}
	for key, access := range command.Keys.In(args) {
		request.Keys = append(request.Keys, acl.Key{Name: key, Access: access})
	}
	if command.Channels == FirstChannel {
		request.Channels = args[1:2]
	} else if command.Channels != NoChannels {
		request.Channels = args[1:]
	}
	return user.Check(&request)
}

func (c *Call) logRefusal(user string, verdict acl.Verdict) {
	e, event := c.Engine, acl.Event{Verdict: verdict, User: user, Context: "toplevel"}
	if c.Origin == FromScript {
		event.Context = "lua"
	} else if c.Session.tx.open {
		event.Context = "multi"
	}
	e.Users.Log.Add(event, c.Session.String(), time.Unix(0, e.clock.unixNano()), e.Config.ACLLogMaxLen)
}

// LoadUsers replaces the users with those of the ACL file. UsersChanged must follow.
func (e *Engine) LoadUsers() error {
	file, err := os.ReadFile(e.Config.ACLFile)
	if err != nil {
		return err
	}
	if err := e.Users.Load(file); err != nil {
		return fmt.Errorf("%s: %w", e.Config.ACLFile, err)
	}
	return nil
}

// UsersChanged ends the sessions of users that are gone, and those that have a
// subscription which their user may no longer have.
func (c *Call) UsersChanged() {
	for _, s := range c.Engine.sessions {
		revoked := s.User.Deleted
		for _, kind := range []pubsub.Kind{pubsub.Channel, pubsub.Pattern, pubsub.Shard} {
			revoked = revoked || s.subscribed && slices.ContainsFunc(c.Engine.PubSub.Subscriptions(s, kind),
				func(name string) bool { return !s.User.MayHear(name, kind == pubsub.Pattern) })
		}
		if revoked {
			c.Dismiss(s)
		}
	}
}

// Dismiss ends a session. If it is the caller's own, it gets this reply first.
func (c *Call) Dismiss(s *Session) {
	if s == c.Session {
		s.CloseAfterReply()
	} else {
		s.Drop()
	}
}

// speaksHTTP reports whether a request is a line of HTTP. A web page can make a
// browser post commands to a port, and they must not run.
func speaksHTTP(args [][]byte) bool { return Is(args[0], "post") || Is(args[0], "host:") }
