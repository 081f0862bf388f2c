package engine

import (
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

const (
	errReadOnly     resp.Error = "READONLY You can't write against a read only replica."
	errNoReplicas   resp.Error = "NOREPLICAS Not enough good replicas to write."
	errStale        resp.Error = "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
	errStaleCommand resp.Error = "ERR Can not execute the command on a stale replica"
)

// Role is what replication makes of the engine.
type Role uint8

// The roles.
const (
	Primary Role = iota
	// LonePrimary has too few replicas to take writes.
	LonePrimary
	// Replica takes writes only from a Replayer. It hides expired keys, and evicts none.
	Replica
	// StaleReplica has lost its primary, and may not serve its data meanwhile.
	StaleReplica
)

// IsReplica reports whether the engine follows a primary.
func (r Role) IsReplica() bool { return r >= Replica }

// checkRole refuses a command that the engine's role rules out.
func (e *Engine) checkRole(c *Call) error {
	switch {
	case e.Role == LonePrimary && e.asksFor(c, Write):
		return errNoReplicas
	case e.Role.IsReplica() && c.flags().Has(Write):
		return errReadOnly
	case e.Role != StaleReplica || c.Command.Flags.Has(Stale):
		return nil
	case c.Origin == FromScript:
		return errStaleCommand
	default:
		return errStale
	}
}

// checkCallRole is checkRole for a script or function, by the flags that it declares.
func (e *Engine) checkCallRole(flags functions.Flags) error {
	writes := !flags.Has(functions.Undeclared | functions.NoWrites)
	switch {
	case e.current.Replayed():
		return nil
	case e.Role == LonePrimary && writes && !e.host.wrote:
		return errNoReplicas
	case e.Role.IsReplica() && writes:
		return errReadOnly
	case e.Role == StaleReplica && !flags.Has(functions.AllowStale):
		return errStale
	}
	return nil
}
