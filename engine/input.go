package engine

import (
	"math"

	"github.com/tenon-server/tenon/engine/resp"
)

// input is the bytes that a session has received and not yet run.
//
// They are copied from the transport's buffer, which costs little, and lets a
// call that outlives its Exchange keep its arguments where they are.
type input struct {
	buffer []byte
	read   int // the bytes that have been run
	parser resp.Parser
}

func (in *input) pending() []byte { return in.buffer[in.read:] }

// append adds data. The bytes before it stay valid, even if the buffer moves.
func (in *input) append(data []byte) {
	if size := len(in.buffer) + len(data); size > cap(in.buffer) {
		// Double, or make for the end of a large argument. A stated length alone never
		// allocates anything.
		capacity := 2 * size
		if due := in.read + in.parser.Needed(); due > maxSpare && due > size {
			capacity = min(8*size, due+maxSpare)
		}
		in.buffer = append(allocate(capacity), in.buffer...)
	}
	in.buffer = append(in.buffer, data...)
}

// receive queues data to be run.
func (s *Session) receive(data []byte) {
	e := s.engine
	e.Stats.BytesIn += int64(len(data))
	s.heard = e.clock.now
	if size := len(s.input.pending()) + len(data) + s.tx.bytes; size > e.Config.QueryBufferLimit && !s.Replayed() {
		e.Logger.Warn("dropped a client for passing client-query-buffer-limit", "id", s.ID, "addr", s.Addr, "bytes", size)
		e.Stats.QueryLimitDrops++
		s.Drop()
		return
	}
	if s.input.buffer == nil {
		s.input.buffer = e.spareInput.take()
	}
	s.input.append(data)
	if s.Fed() {
		s.hear()
	} else {
		e.enqueue(s)
	}
	e.run()
	if len(s.input.pending()) > strangerBytes && s.Stranger() { // it may have had no turn, as in a pause
		s.Drop()
	}
}

func (s *Session) requestLimits() resp.Limits {
	switch {
	case s.Replayed():
		return resp.Limits{Args: math.MaxInt32, BulkLen: math.MaxInt32}
	case s.Stranger():
		return resp.Limits{Args: strangerArgs, BulkLen: strangerBulkLen, Unauthenticated: true}
	default:
		return resp.Limits{Args: math.MaxInt32, BulkLen: s.engine.Config.ProtoMaxBulkLen}
	}
}

// trimInput lets go of the input that has been run. No argument may be in use.
func (s *Session) trimInput() {
	in := &s.input
	switch pending := in.pending(); {
	case len(pending) == 0 || s.closing:
		s.engine.spareInput.put(in.buffer)
		*in = input{}
	case in.read > len(pending) && cap(in.buffer) > maxSpare || s.Stranger():
		in.buffer, in.read = append([]byte(nil), pending...), 0
	case in.read > len(pending):
		in.buffer, in.read = append(in.buffer[:0], pending...), 0
	}
}

// cloneArgs copies args into one allocation, for a command that outlives its input.
func cloneArgs(args [][]byte) (clone [][]byte, size int) {
	for _, arg := range args {
		size += len(arg)
	}
	block := make([]byte, 0, size)
	clone = make([][]byte, len(args))
	for i, arg := range args {
		block = append(block, arg...)
		clone[i] = block[len(block)-len(arg) : len(block) : len(block)]
	}
	return clone, size
}
