package engine

// maxSpare is the largest buffer that is kept for reuse.
const maxSpare = 1 << 20

// spares holds the buffers that sessions have finished with.
type spares struct {
	buffers [][]byte
	bytes   int
}

// take returns an empty buffer, or nil.
func (s *spares) take() []byte {
	last := len(s.buffers) - 1
	if last < 0 {
		return nil
	}
	buffer := s.buffers[last]
	s.buffers[last], s.buffers = nil, s.buffers[:last]
	s.bytes -= cap(buffer)
	return buffer
}

func (s *spares) put(buffer []byte) {
	if size := cap(buffer); size > 0 && size <= maxSpare && s.bytes+size <= 4*maxSpare {
		s.buffers = append(s.buffers, buffer[:0])
		s.bytes += size
	}
}

// recycle empties a slice, and lets go of it if it has grown past most.
func recycle[T any](s []T, most int) []T {
	if cap(s) > most {
		return nil
	}
	return s[:0]
}
