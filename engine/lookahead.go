package engine

import (
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// lookahead parses a pipeline a few requests at a time, so that their keys can be
// brought into the processor's cache together. One at a time, each look-up waits
// for memory twice, which costs more than the rest of a GET.
type lookahead struct {
	requests   []request // parsed, and not yet run
	backing    [lookaheadRequests]request
	args       [][]byte // of all the requests
	keys       []store.Lookup
	keyBacking [lookaheadRequests]store.Lookup
}

const (
	lookaheadRequests = 16
	// lookaheadBytes bounds what is parsed in vain if the session has to wait.
	lookaheadBytes = 16 << 10
	smallRequest   = 1 << 10
)

// request is one parsed request. A blank one has no arguments.
type request struct {
	args    [][]byte
	command *Command      // nil if there is no such command
	key     *store.Lookup // its first, or nil
	size    int
	inRun   bool // it is small, and another follows
}

// next returns the session's next request, without consuming its bytes, or nil if it
// is incomplete. The caller must call reset before it turns to other input.
func (l *lookahead) next(s *Session) (*request, error) {
	if len(l.requests) == 0 {
		if err := l.fill(s); err != nil || len(l.requests) == 0 {
			return nil, err
		}
	}
	r := &l.requests[0]
	l.requests = l.requests[1:]
	r.inRun = r.size < len(s.input.pending()) && r.size <= smallRequest
	s.engine.Store.Expected = r.key
	return r, nil
}

// reset also lets go of what was prefetched, which may since have been deleted.
func (l *lookahead) reset() {
	clear(l.keys)
	l.requests, l.keys = nil, nil
}

func (l *lookahead) fill(s *Session) error {
	input, limits := s.input.pending(), s.requestLimits()
	l.reset()
	l.requests, l.args, l.keys = l.backing[:0], l.args[:0], l.keyBacking[:0]
	size, err := l.parse(s, &s.input.parser, input, limits)
	if size == 0 {
		return err
	}
	// A request that is incomplete or wrong is left for when it comes first.
	rest := input[size:min(len(input), size+lookaheadBytes)]
	for len(rest) > 0 && len(l.requests) < lookaheadRequests {
		if size, _ = l.parse(s, new(resp.Parser), rest, limits); size == 0 {
			break
		}
		rest = rest[size:]
	}
	if len(l.keys) > 1 && s.engine.suspended == nil {
		s.DB.Prefetch(l.keys)
	}
	return nil
}

func (l *lookahead) parse(s *Session, parser *resp.Parser, input []byte, limits resp.Limits) (int, error) {
	used := len(l.args)
	args, size, err := parser.Next(input, l.args[used:], limits)
	if size == 0 {
		return 0, err
	}
	if len(args) <= cap(l.args)-used {
		l.args = l.args[:used+len(args)]
	} else { // they were given a slice of their own; the next ones will fit
		l.args = make([][]byte, 0, min(2*(cap(l.args)+len(args)), lookaheadBytes))
	}
	// These are filled in place: building each and copying it would stall the processor.
	l.requests = l.requests[:len(l.requests)+1]
	r := &l.requests[len(l.requests)-1]
	r.args, r.size, r.command, r.key = args[:len(args):len(args)], size, nil, nil
	if len(args) > 0 {
		if r.command = s.engine.Commands.Find(args); r.command == nil && s.Replayed() {
			r.command = s.engine.Commands.replayOnly.find(args[0])
		}
	}
	if r.command != nil {
		if at := r.command.Keys.likelyFirst(); at > 0 && at < len(args) {
			l.keys = l.keys[:len(l.keys)+1]
			r.key = &l.keys[len(l.keys)-1]
			r.key.Key, r.key.Member = args[at], r.command.likelyMember(args)
		}
	}
	return size, nil
}
