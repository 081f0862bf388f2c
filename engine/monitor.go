package engine

import (
	"fmt"
	"slices"

	"github.com/tenon-server/tenon/engine/resp"
)

// Monitor shows the session every later command.
func (s *Session) Monitor() {
	if !s.monitoring {
		s.monitoring = true
		s.engine.monitors = append(s.engine.monitors, s)
	}
}

func (s *Session) stopMonitoring() {
	if s.monitoring {
		s.monitoring = false
		s.engine.monitors = slices.DeleteFunc(s.engine.monitors, func(other *Session) bool { return other == s })
	}
}

// showMonitors reports a command at once. It is no effect: those who debug a call
// want to see its commands while it runs, even if it is then rolled back.
func (e *Engine) showMonitors(c *Call) {
	if c.Command.Flags.Has(Admin) || c.Command.Flags.Has(SkipMonitor) && !c.Command.Flags.Has(Script) {
		return
	}
	source := c.Session.Addr
	if c.Origin == FromScript {
		source = "lua"
	}
	micros := e.clock.unixNano() / 1e3
	line := fmt.Appendf(nil, "%d.%06d [%d %s]", micros/1e6, micros%1e6, c.DB.Index(), source)
	for _, arg := range c.Args {
		line = resp.AppendQuoted(append(line, ' '), arg)
	}
	for _, monitor := range e.monitors {
		if monitor != c.Session || c.Origin == FromClient { // never inside its own reply
			monitor.push(func(out *resp.Buffer) { out.Status(string(line)) })
		}
	}
}
