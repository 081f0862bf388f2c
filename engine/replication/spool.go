package replication

// spool is the latest part of a long run of bytes, which readers take by offset. It
// grows by blocks, so as never to copy itself.
type spool struct {
	blocks     []*[blockSize]byte // the first is at start
	start, end int64
	spare      *[blockSize]byte
}

const blockSize = 64 << 10

func (s *spool) len() int { return int(s.end - s.start) }

// at returns the rest of the block that holds an offset.
func (s *spool) at(offset int64) []byte {
	i := offset - s.start
	return s.blocks[i/blockSize][i%blockSize:]
}

func (s *spool) append(data []byte) {
	for len(data) > 0 {
		if s.len() == len(s.blocks)*blockSize {
			if s.spare == nil {
				s.spare = new([blockSize]byte)
			}
			s.blocks, s.spare = append(s.blocks, s.spare), nil
		}
		n := copy(s.at(s.end), data)
		s.end, data = s.end+int64(n), data[n:]
	}
}

// read appends the bytes between two offsets to out.
func (s *spool) read(out []byte, from, to int64) []byte {
	for from < to {
		block := s.at(from)
		block = block[:min(int64(len(block)), to-from)]
		out, from = append(out, block...), from+int64(len(block))
	}
	return out
}

// trim frees the blocks that end by an offset.
func (s *spool) trim(offset int64) {
	for s.start+blockSize <= offset {
		s.spare, s.blocks[0] = s.blocks[0], nil
		s.blocks, s.start = s.blocks[1:], s.start+blockSize
	}
}

// Write is append for an io.Writer.
func (s *spool) Write(data []byte) (int, error) {
	s.append(data)
	return len(data), nil
}
