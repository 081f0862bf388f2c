package engine

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tenon-server/tenon/engine/pubsub"
)

// Status is a session's state, for INFO.
type Status struct {
	Age           time.Duration
	Silent        time.Duration // since the last input
	Input, Output int           // bytes waiting
	Blocked       bool
	Watching      bool
}

// Status returns the session's state.
func (s *Session) Status() Status {
	now, output := s.engine.clock.now, s.unsent+len(s.out.Bytes)
	if s.Fed() {
		output += s.feed.Due()
	}
	return Status{
		Age: now - s.opened, Silent: now - s.heard, Input: len(s.input.pending()), Output: output,
		Blocked: s.blocked != nil || s.paused, Watching: len(s.tx.watches) > 0,
	}
}

// CountClients returns how many sessions there are, and how many of them are blocked.
func (e *Engine) CountClients() (connected, blocked int) {
	for _, s := range e.sessions {
		if s.Status().Blocked {
			blocked++
		}
	}
	return len(e.sessions), blocked
}

// String returns the session's line of CLIENT LIST. The fields that describe Redis's
// own buffers are there, as zeros, for the tools that expect them.
func (s *Session) String() string {
	hub, status := &s.engine.PubSub, s.Status()
	command, queued, redirect := "NULL", -1, int64(-1)
	if s.LastCommand != nil {
		command = s.LastCommand.FullName
	}
	if s.tx.open {
		queued = len(s.tx.queue)
	}
	if s.tracker != nil {
		redirect = s.tracker.Redirect
	}
	return fmt.Sprintf("id=%d addr=%s laddr=%s fd=%d name=%s age=%d idle=%d flags=%s db=%d ",
		s.ID, s.Addr, s.LocalAddr, s.descriptor(), s.Name, status.Age/time.Second, (s.engine.clock.now-s.active)/time.Second, s.flagLetters(), s.DB.Index()) +
		fmt.Sprintf("sub=%d psub=%d ssub=%d multi=%d watch=%d ",
			hub.Count(s, pubsub.Channel), hub.Count(s, pubsub.Pattern), hub.Count(s, pubsub.Shard), queued, len(s.tx.watches)) +
		fmt.Sprintf("qbuf=%d qbuf-free=0 argv-mem=0 multi-mem=%d rbs=0 rbp=0 obl=0 oll=0 omem=%d tot-mem=%d events=r ",
			status.Input, s.tx.bytes, status.Output, status.Input+s.tx.bytes+status.Output) +
		fmt.Sprintf("cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s",
			command, s.User.Name, redirect, s.Protocol(), s.LibName, s.LibVersion)
}

// descriptor returns the session's socket, or -1 if its connection tells of none.
func (s *Session) descriptor() int {
	if socket, ok := s.conn.(interface{ Descriptor() int }); ok {
		return socket.Descriptor()
	}
	return -1
}

func (s *Session) flagLetters() string {
	t := s.tracker
	var letters []byte
	for i, set := range []bool{
		s.monitoring, s.Fed(), s.Replayed(), s.subscribed, s.tx.open, s.Status().Blocked, t != nil,
		t != nil && t.RedirectBroken, t != nil && t.Broadcast, s.tx.broken, s.closing, s.NoEvict, s.NoTouch,
	} {
		if set {
			letters = append(letters, "OSMPxbtRBdceT"[i])
		}
	}
	return cmp.Or(string(letters), "N")
}
