package table

// The bounds on a segment's slots. Splitting the largest takes tens of microseconds.
const (
	minSlots = 8
	maxSlots = 4096
)

// segment holds the items whose hashes share their top depth bits, by linear
// probing. It keeps each hash, so that neither a probe nor a move has to follow
// a pointer to a key.
type segment[T Item] struct {
	hashes []Hash
	items  []T
	count  int
	depth  uint8
}

// newSegment returns a segment that count items fill a little over half.
func newSegment[T Item](depth uint8, count int) *segment[T] {
	slots := min(max(count*9/5, minSlots), maxSlots)
	return &segment[T]{hashes: make([]Hash, slots), items: make([]T, slots), depth: depth}
}

// merged returns a segment of the right size with the items of sources.
func merged[T Item](depth uint8, sources ...*segment[T]) *segment[T] {
	count := 0
	for _, source := range sources {
		count += source.count
	}
	seg := newSegment[T](depth, count)
	for _, source := range sources {
		for i, hash := range source.hashes {
			if hash != 0 {
				seg.insert(hash, source.items[i])
			}
		}
	}
	return seg
}

// split divides the items by one bit of their hashes.
func (s *segment[T]) split(bit Hash) (low, high *segment[T]) {
	set := 0
	for _, hash := range s.hashes {
		if hash&bit != 0 {
			set++
		}
	}
	low, high = newSegment[T](s.depth+1, s.count-set), newSegment[T](s.depth+1, set)
	for i, hash := range s.hashes {
		switch {
		case hash&bit != 0:
			high.insert(hash, s.items[i])
		case hash != 0:
			low.insert(hash, s.items[i])
		}
	}
	return low, high
}

func (s *segment[T]) crowded() bool { return s.count*5 >= len(s.hashes)*4 }

func (s *segment[T]) sparse() bool { return len(s.hashes) > 4*minSlots && s.count*6 < len(s.hashes) }

// home returns the first slot to probe. It rises with the hash.
func (s *segment[T]) home(hash Hash) int {
	return int(uint64(hash<<s.depth) * uint64(len(s.hashes)) >> hashBits)
}

func (s *segment[T]) next(i int) int {
	if i++; i == len(s.hashes) {
		return 0
	}
	return i
}

// find returns the slot of key, or -1.
func (s *segment[T]) find(hash Hash, key []byte) int {
	for i := s.home(hash); s.hashes[i] != 0; i = s.next(i) {
		if s.hashes[i] == hash && string(s.items[i].Key()) == string(key) {
			return i
		}
	}
	return -1
}

// slotOf returns the slot of an item that is in the segment, reading no key.
func (s *segment[T]) slotOf(hash Hash, item T) int {
	i := s.home(hash)
	for s.items[i] != item {
		i = s.next(i)
	}
	return i
}

func (s *segment[T]) insert(hash Hash, item T) {
	i := s.home(hash)
	for s.hashes[i] != 0 {
		i = s.next(i)
	}
	s.hashes[i], s.items[i] = hash, item
	s.count++
}

// remove empties a slot, and moves later items back so that no probe meets a gap.
func (s *segment[T]) remove(gap int) {
	for i := s.next(gap); s.hashes[i] != 0; i = s.next(i) {
		if s.distance(s.home(s.hashes[i]), i) >= s.distance(gap, i) {
			s.hashes[gap], s.items[gap] = s.hashes[i], s.items[i]
			gap = i
		}
	}
	var none T
	s.hashes[gap], s.items[gap] = 0, none
	s.count--
}

func (s *segment[T]) distance(from, to int) int {
	if to < from {
		return to - from + len(s.hashes)
	}
	return to - from
}

// visitRange visits the items whose hashes lie in [first, last], and counts them.
func (s *segment[T]) visitRange(first, last Hash, visit func(T)) (visited int) {
	i := s.home(first)
	homes := s.home(last) - i
	for step := 0; step < len(s.hashes) && (step < homes || s.hashes[i] != 0); step++ {
		if hash := s.hashes[i]; hash != 0 && first <= hash && hash <= last {
			visit(s.items[i])
			visited++
		}
		i = s.next(i)
	}
	return visited
}
