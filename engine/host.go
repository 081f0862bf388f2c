package engine

import (
	"strings"
	"time"

	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
	"github.com/tenon-server/tenon/functions"
)

// host is the engine as a script or function sees it.
type host struct {
	engine *Engine
	frames []frame

	// These describe the outermost call.
	serial     int // tells it from the next
	began      time.Duration
	replyStart int
	wrote      bool
	lastError  error
}

var _ functions.Host = (*host)(nil)

// frame is one open call.
type frame struct {
	flags        functions.Flags
	db           *store.DB
	unreplicated bool
	undo         store.Mark
	effects      effectsMark
}

func (h *host) innermost() *frame { return &h.frames[len(h.frames)-1] }

func (h *host) Begin(flags functions.Flags) error {
	e := h.engine
	s := e.current
	next := frame{flags: flags, db: s.DB, effects: e.effects.mark()}
	if len(h.frames) > 0 {
		next.db, next.unreplicated = h.innermost().db, h.innermost().unreplicated
	} else {
		h.serial++
		h.began, h.replyStart, h.wrote, h.lastError = e.clock.now, len(s.out.Bytes), false, nil
	}
	if e.stopping {
		return functions.ErrShutdown
	}
	if e.Role != Primary {
		if err := e.checkCallRole(flags); err != nil {
			return err
		}
	}
	if e.memory.full && !flags.Has(functions.Undeclared|functions.NoWrites|functions.AllowOOM) {
		return ErrOOM
	}
	if e.durability.refusal != nil && !flags.Has(functions.Undeclared|functions.NoWrites) && !h.wrote {
		return e.durability.refusal
	}
	next.undo = e.Store.Begin()
	h.frames = append(h.frames, next)
	return nil
}

func (h *host) End(keep bool) {
	e, ended := h.engine, h.innermost()
	if keep {
		e.Store.Commit()
	} else {
		defer e.exitOnPanic() // or a calling runtime would take it for the guest's
		e.Store.Rollback(ended.undo, func() {
			h.Tick()
			h.Yield()
		})
		e.effects.rollback(ended.effects)
	}
	h.frames = h.frames[:len(h.frames)-1]
}

// call returns the Call for a command of the innermost frame.
func (h *host) call(args [][]byte, reply resp.Writer) *Call {
	e := h.engine
	c := &e.calls[FromScript]
	c.Args, c.Reply, c.DB, c.Engine, c.Session, c.Command = args, reply, h.innermost().db, e, e.current, nil
	c.Origin, c.substituted = FromScript, false
	if len(args) > 0 {
		c.Command = e.Commands.Find(args)
	}
	return c
}

func (h *host) Exec(args [][]byte, reply resp.Writer) error {
	e, c := h.engine, h.call(args, reply)
	defer e.exitOnPanic() // or the runtime would take it for the guest's
	err := e.admit(c)
	if err != nil {
		e.clock.tick()
		h.lastError = e.reject(c, err)
		for i := 1; i < len(args) && c.Command != nil && c.Command.Flags.Has(NoScript); i++ {
			c.Redact(i) // its handler, which knows its passwords, has not run
		}
		return err
	}
	h.wrote = h.wrote || c.Command.Flags.Has(Write)
	if err = e.invoke(c); err != nil {
		h.lastError = err
	}
	return err
}

func (h *host) Permits(args [][]byte) (bool, error) {
	c := h.call(args, nil)
	if c.Command == nil {
		return false, resp.Error("ERR Invalid command passed to server.acl_check_cmd()")
	}
	if !c.Command.Accepts(len(args)) {
		return false, resp.Error("ERR Wrong number of args for server.acl_check_cmd()")
	}
	return h.engine.Judge(c.Session.User, c.Command, args).Reason == acl.Allowed, nil
}

func (h *host) MayCall(name []byte, flags functions.Flags) error {
	e := h.engine
	user := e.current.User
	if user.Unrestricted() {
		return nil
	}
	as := func(command string) *Call { return h.call([][]byte{[]byte(command), name, []byte("0")}, nil) }
	if c := as("FCALL_RO"); flags.Has(functions.NoWrites) && e.Judge(user, c.Command, c.Args).Reason == acl.Allowed {
		return nil
	}
	return e.checkUser(as("FCALL"))
}

func (h *host) Replicate(on bool) { h.innermost().unreplicated = !on }

func (h *host) Held() int {
	e := h.engine
	return e.Store.Held() + e.effects.heldSince(h.frames[0].effects) + len(e.current.out.Bytes) - h.replyStart
}

func (h *host) Time() time.Time { return time.Unix(0, h.engine.effects.began) }

func (h *host) Elapsed() time.Duration { return h.engine.clock.now - h.began }

func (h *host) Tick() { h.engine.clock.tick() }

func (h *host) Yield() { h.engine.offerEngine() }

// raised reports whether err passes on the error of the last command that failed.
func (h *host) raised(err error) bool {
	return h.lastError != nil && strings.HasPrefix(err.Error(), h.lastError.Error())
}

// callName returns the name of the running function, or nothing during its rollback.
func (h *host) callName() string {
	if running, ok := h.engine.Runner.Running(); ok {
		return running.Function.Name
	}
	return ""
}
