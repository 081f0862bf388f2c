package engine

import (
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

// ErrOOM refuses a command that needs memory when there is none.
const ErrOOM resp.Error = "OOM command not allowed when used memory > 'maxmemory'."

const (
	errLoading        resp.Error = "LOADING Redis is loading the dataset in memory"
	errScriptUnknown  resp.Error = "ERR Unknown command called from script"
	errScriptArity    resp.Error = "ERR Wrong number of args calling command from script"
	errScriptNoScript resp.Error = "ERR This Redis command is not allowed from script"
	errScriptReadOnly resp.Error = "ERR Write commands are not allowed from read-only scripts."
)

// admit is the gate. Every command passes it, whatever its origin, and runs only
// if it returns nil. c.Command is nil if there is no such command.
func (e *Engine) admit(c *Call) error {
	if err := e.checkForm(c); err != nil {
		return err
	}
	if c.Replayed() {
		return checkReplayed(c.Command)
	}
	if err := e.checkUser(c); err != nil {
		return err
	}
	if err := e.checkContext(c); err != nil {
		return err
	}
	if e.Role != Primary {
		if err := e.checkRole(c); err != nil {
			return err
		}
	}
	switch {
	case e.loading && !c.Command.Flags.Has(Loading):
		return errLoading
	case e.memory.full && e.asksFor(c, DenyOOM):
		return ErrOOM
	case e.durability.refusal != nil && e.asksFor(c, Write):
		return e.durability.refusal
	}
	return nil
}

// checkForm refuses a command that does not exist or has the wrong arity.
func (e *Engine) checkForm(c *Call) error {
	switch {
	case c.Command != nil && c.Command.Accepts(len(c.Args)):
		return nil
	case c.Origin == FromScript && c.Command == nil:
		return errScriptUnknown
	case c.Origin == FromScript:
		return errScriptArity
	case c.Command == nil:
		return e.Commands.unknown(c.Args)
	default:
		return wrongArity(c.Command)
	}
}

// checkReplayed lets a primary send writes, but not run the server.
func checkReplayed(command *Command) error {
	if command.Flags.Has(Admin) && !command.Flags.Has(Write) && command.Name != "replconf" {
		return resp.Error("ERR A primary may send only writes")
	}
	return nil
}

// checkContext refuses a command that cannot run where it was sent.
func (e *Engine) checkContext(c *Call) error {
	s, flags := c.Session, c.Command.Flags
	switch c.Origin {
	case FromScript:
		if flags.Has(NoScript) {
			return errScriptNoScript
		}
		if flags.Has(Write|MayReplicate) && e.host.innermost().flags.Has(functions.NoWrites) {
			return errScriptReadOnly
		}
	case FromClient:
		if s.tx.open && flags.Has(NoMulti) {
			return refusedInMulti(c.Command)
		}
		if s.subscribed && s.Protocol() == resp.RESP2 && !flags.Has(WhileSubscribed) {
			return resp.Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context",
				c.Command.FullName)
		}
		if s.monitoring && flags.Has(Write|ReadOnly|MayReplicate) {
			return resp.Error("ERR Replica can't interact with the keyspace")
		}
	}
	return nil
}

// asksFor reports whether to refuse a command while those with flag are refused. A
// transaction, or a script that declares its flags, was judged as a whole. Any
// other script is refused only before its first write, so as not to be cut in two.
func (e *Engine) asksFor(c *Call, flag Flags) bool {
	switch c.Origin {
	case FromClient:
		return c.flags().Has(flag)
	case FromScript:
		return c.Command.Flags.Has(flag) && e.host.innermost().flags.Has(functions.Undeclared) && !e.host.wrote
	default:
		return false
	}
}

// flags returns the command's flags; for EXEC, with those of the queued commands.
func (c *Call) flags() Flags {
	if c.isExec() {
		return c.Command.Flags | c.Session.tx.flags&(Write|DenyOOM|MayReplicate)
	}
	return c.Command.Flags
}

func (c *Call) isExec() bool { return c.Command != nil && c.Command.Name == "exec" }

func refusedInMulti(command *Command) error {
	switch command.Name {
	case "multi":
		return resp.Error("ERR MULTI calls can not be nested")
	case "watch":
		return resp.Error("ERR WATCH inside MULTI is not allowed")
	default:
		return resp.Error("ERR Command not allowed inside a transaction")
	}
}

func wrongArity(command *Command) error {
	return resp.Errorf("ERR wrong number of arguments for '%s' command", command.FullName)
}
