package engine

import "time"

// Feed serves a replica's session. Its output is drawn on only as fast as the
// connection takes it, so all replicas share one copy of what they have yet to get.
type Feed interface {
	// Fill appends up to room of the bytes that are due.
	Fill(out []byte, room int) []byte
	// Due returns how many bytes Fill has to give.
	Due() int
	// Hear takes a request from the replica, which may be blank.
	Hear(args [][]byte)
}

const (
	feedWindow = 512 << 10
	// feedPoll is how often a full connection is tried. The event loop does not say when one drains.
	feedPoll = 2 * time.Millisecond
)

type feeding struct {
	Feed
	poll *time.Timer
}

// Feed makes the session a replica's. It runs no more commands, and must be woken when
// more is due. The output limit is the feed's to enforce.
func (s *Session) Feed(feed Feed) {
	s.StopTracking()
	s.stopMonitoring()
	s.engine.PubSub.Drop(s)
	s.subscribed = false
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

// hear passes a replica's requests to its feed. They need no turn, so they are heard during
// a long call, a pause or a shutdown.
func (s *Session) hear() {
	for in := &s.input; !s.closing; {
		args, size, err := in.parser.Next(in.pending(), nil, s.requestLimits())
		if err != nil {
			s.Drop()
		}
		if size == 0 {
			break
		}
		in.read += size
		s.feed.Hear(args)
	}
	s.trimInput()
}
