package transport

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/tenon-server/tenon/engine"
)

// stream carries a session over a connection that is not on the loop. Reading goes
// on while a write waits, or a client that sends much before it reads would deadlock.
type stream struct {
	conn  io.WriteCloser
	ended context.Context
	end   context.CancelFunc

	mu      sync.Mutex      // held over an exchange, so that its output keeps its place
	session *engine.Session // nil until start
	queue   [][]byte
	unsent  int
	writing bool
	sent    []byte
}

// newStream returns a stream that ends with ctx at the latest.
func newStream(ctx context.Context, conn io.WriteCloser) *stream {
	s := &stream{conn: conn}
	s.ended, s.end = context.WithCancel(ctx)
	return s
}

// start gives the stream its session. Both are closed when the stream ends.
func (s *stream) start(session *engine.Session) {
	s.mu.Lock()
	s.session = session
	s.mu.Unlock()
	context.AfterFunc(s.ended, func() {
		session.Close()
		_ = s.conn.Close() // there is nobody left to tell of an error
	})
	s.exchange(nil)
}

// Wake implements engine.Conn. One that comes too early is made up for by start.
func (s *stream) Wake() { go s.exchange(nil) }

func (s *stream) exchange(in []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session == nil {
		return
	}
	out, open := s.session.Exchange(in, s.sent, s.unsent)
	switch s.sent = nil; {
	case !open:
		s.end()
	case len(out) == 0:
		s.keep(out)
	default:
		s.queue, s.unsent = append(s.queue, out), s.unsent+len(out)
		if !s.writing {
			s.writing = true
			go s.write()
		}
	}
}

// keep holds a buffer to give back to the engine, if an idle connection can afford it.
func (s *stream) keep(buffer []byte) {
	if cap(buffer) <= 16<<10 {
		s.sent = buffer
	} else {
		s.session.Recycle(buffer)
	}
}

// write sends the queue until it is empty.
func (s *stream) write() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.queue) > 0 {
		out := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		const step = 64 << 10 // the engine hears of each, to tell a slow reader from a stalled one
		for part := range slices.Chunk(out, step) {
			s.mu.Unlock()
			if _, err := s.conn.Write(part); err != nil {
				s.end()
			}
			s.mu.Lock()
			if s.unsent -= len(part); len(out) > step && s.unsent > 0 {
				s.session.Backlog(s.unsent)
			}
		}
		s.keep(out)
	}
	s.writing = false
}
