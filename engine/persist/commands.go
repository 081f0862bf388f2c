package persist

import (
	"context"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/resp"
)

const errSaving resp.Error = "ERR Background save already in progress"

// Family returns the manager's rows of the command table.
func (m *Manager) Family() engine.Family {
	const admin = engine.Admin | engine.NoScript
	return engine.Family{Group: "server", Commands: []engine.Command{
		{Name: "save", Arity: 1, Flags: admin | engine.NoMulti, Run: m.save, Summary: "Writes a snapshot, and answers when it is on disk."},
		{Name: "bgsave", Arity: -1, Flags: admin, Run: m.bgsave, Summary: "Starts to write a snapshot."},
		{Name: "lastsave", Arity: 1, Flags: row.Anytime | engine.Fast, Categories: acl.Admin | acl.Dangerous, Run: m.lastsave, Summary: "Gives the Unix time of the last snapshot."},
		{Name: "bgrewriteaof", Arity: 1, Flags: admin, Run: m.bgrewriteaof, Summary: "Starts to compact the log."},
		{Name: "shutdown", Arity: -1, Flags: admin | row.Anytime | engine.NoMulti | engine.AllowBusy, Prepare: m.prepareShutdown, Run: shutdownFailed, Summary: "Stops the server, and any running call."},
	}}
}

func (m *Manager) save(c *engine.Call) error {
	return c.Await(0, engine.ReplyOK, func(finish func(error)) {
		m.request(&m.dump, finish)
		c.Engine.Between(m.startNext)
	})
}

func (m *Manager) bgsave(c *engine.Call) error {
	if len(c.Args) > 2 || len(c.Args) == 2 && !engine.Is(c.Args[1], "schedule") {
		return arg.ErrSyntax
	}
	if m.running == &m.dump {
		return errSaving
	}
	return m.startInBackground(c, &m.dump, "Background saving")
}

func (m *Manager) bgrewriteaof(c *engine.Call) error {
	switch {
	case m.running == &m.compaction:
		return resp.Error("ERR Background append only file rewriting already in progress")
	case !m.logWanted:
		return resp.Error("ERR There is no log to compact, because appendonly is off. BGSAVE writes a snapshot")
	}
	return m.startInBackground(c, &m.compaction, "Background append only file rewriting")
}

func (m *Manager) startInBackground(c *engine.Call, j *job, what string) error {
	if m.running != nil || c.Origin == engine.FromExec {
		c.Reply.Status(what + " scheduled")
	} else {
		c.Reply.Status(what + " started")
	}
	m.request(j, nil)
	c.Engine.Between(m.startNext)
	return nil
}

func (m *Manager) lastsave(c *engine.Call) error { return c.Int(int(m.dump.succeededAt.Unix())) }

type shutdownOptions struct{ save, noSave, force, now bool }

func parseShutdown(args [][]byte) (o shutdownOptions, err error) {
	for _, word := range args {
		switch {
		case engine.Is(word, "save") && !o.noSave:
			o.save = true
		case engine.Is(word, "nosave") && !o.save:
			o.noSave = true
		case engine.Is(word, "force"):
			o.force = true
		case engine.Is(word, "now"):
			o.now = true
		case engine.Is(word, "abort") && len(args) == 1:
			return o, resp.Error("ERR No shutdown in progress.")
		default:
			return o, arg.ErrSyntax
		}
	}
	return o, nil
}

func (m *Manager) prepareShutdown(c *engine.Call) engine.Work {
	o, err := parseShutdown(c.Args[1:])
	if err != nil {
		return nil
	}
	c.Engine.Logger.Info("a client asked for shutdown", "client", c.Session.Addr)
	m.hurried = o.now
	c.Engine.Halt() // nothing that it sent after this may run
	return func(context.Context) (engine.Result, error) {
		err := m.Shutdown(func(c *config.Config) bool { return o.save || !o.noSave && ByRules(c) })
		if err != nil && o.force {
			m.engine.Locked(m.engine.Shutdown)
		}
		return nil, err
	}
}

// shutdownFailed is SHUTDOWN's handler: one that succeeds never gets this far.
func shutdownFailed(c *engine.Call) error {
	if _, err := parseShutdown(c.Args[1:]); err != nil {
		return err
	}
	return resp.Error("ERR Errors trying to SHUTDOWN. Check logs.")
}
