package engine

import (
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// Feed is the output of a replica's session. It is drawn on only as fast as the
// connection takes it, so all replicas share one copy of what they have yet to get.
type Feed interface {
	// Fill appends up to room of the bytes that are due.
	Fill(out []byte, room int) []byte
	// Due returns how many bytes Fill has to give.
	Due() int
}

const (
	feedWindow = maxSpare / 2
	// feedPoll is how often a full connection is tried. The event loop does not say when one drains.
	feedPoll = 2 * time.Millisecond
)

type feeding struct {
	Feed
	poll *time.Timer
}

// Feed makes the session a replica's. It gets no more replies, and must be woken when
// more is due. The output limit is the feed's to enforce.
func (s *Session) Feed(feed Feed) {
	s.StopTracking()
	s.stopMonitoring()
	s.engine.PubSub.Drop(s)
	s.subscribed, s.Replies = false, ReplyOff
	s.feed = &feeding{feed, time.AfterFunc(0, func() { s.engine.Locked(s.Wake) })}
}

// Fed reports whether the session is a replica's.
func (s *Session) Fed() bool { return s.feed != nil }

func (s *Session) refill() {
	room := feedWindow - s.unsent - len(s.out.Bytes)
	if room > 0 {
		s.out.Bytes = s.feed.Fill(s.out.Bytes, room)
	}
	switch {
	case s.feed.Due() == 0:
	case room > 0:
		s.Wake()
	default:
		s.feed.poll.Reset(feedPoll)
	}
}

// checkFed refuses a command that would put anything into a replica's feed.
func checkFed(command *Command) error {
	if command.Name != "replconf" && command.Name != "ping" {
		return resp.Error("ERR A replica may only send REPLCONF and PING")
	}
	return nil
}
