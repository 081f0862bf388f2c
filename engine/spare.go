package engine

import "sync"

const (
	// maxSpare is the largest buffer that is kept for reuse for good.
	maxSpare = 256 << 10
	// maxPooled is the largest that is kept until the collector finds it unused. Fresh
	// memory for each large value would cost more than sending it.
	maxPooled = 16 << 20
)

var pooled sync.Pool // of *[]byte

// allocate returns an empty buffer with at least the given capacity.
func allocate(capacity int) []byte {
	if maxSpare < capacity && capacity <= maxPooled {
		if buffer, ok := pooled.Get().(*[]byte); ok && cap(*buffer) >= capacity {
			return *buffer
		}
	}
	return make([]byte, 0, capacity)
}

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
	const most = 4 << 20
	switch size := cap(buffer); {
	case maxSpare < size && size <= maxPooled:
		pooled.Put(new(buffer[:0]))
	case 0 < size && size <= maxSpare && s.bytes+size <= most:
		s.buffers = append(s.buffers, buffer[:0])
		s.bytes += size
	}
}

// What recycle keeps of the stacks that one command fills.
const (
	keptItems = 16 << 10
	keptBytes = 2 << 20
)

// recycle empties a slice, and lets go of it if it has grown past most.
func recycle[T any](s []T, most int) []T {
	if cap(s) > most {
		return nil
	}
	return s[:0]
}
