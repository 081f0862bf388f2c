package vm

import "math/bits"

// arenaLimit is how many bytes a call allocates before it stops using the arena.
const arenaLimit = 256 << 10

// arena holds the first objects of a call that leaves nothing behind. It is used
// again by the next, so a usual call allocates nothing.
//
// It must not keep a call's garbage alive, since no census would see that. So what
// can point at other objects comes from pools, which a larger call gives up.
type arena struct {
	tables  pool[Table]
	values  pool[Value]
	nodes   pool[node]
	strings slab[String]
	numbers slab[Number]
	bytes   slab[byte]
}

// noArena is the arena of a call whose objects may outlive it. It gives nothing.
var noArena = &arena{}

func newArena() *arena {
	a := &arena{
		strings: slab[String]{items: make([]String, 4096)},
		numbers: slab[Number]{items: make([]Number, 2048)},
		bytes:   slab[byte]{items: make([]byte, 64<<10)},
	}
	a.emptyPools()
	return a
}

// emptyPools leaves all that the pools hold to Go's collector.
func (a *arena) emptyPools() {
	const classes = 12 // up to 2,048 items
	a.tables = pool[Table]{classes: make([]sizeClass[Table], 1)}
	a.values = pool[Value]{classes: make([]sizeClass[Value], classes)}
	a.nodes = pool[node]{classes: make([]sizeClass[node], classes)}
}

func (a *arena) reset() {
	a.tables.reset()
	a.values.reset()
	a.nodes.reset()
	clear(a.strings.items[:a.strings.used])
	a.strings.used, a.numbers.used, a.bytes.used = 0, 0, 0
}

// slab hands out parts of one block.
type slab[T any] struct {
	items []T
	used  int
}

// take returns n items, or nil if the slab has not that many left.
func (s *slab[T]) take(n int) []T {
	if n == 0 || n > len(s.items)-s.used {
		return nil
	}
	s.used += n
	return s.items[s.used-n : s.used : s.used]
}

// pool hands out blocks that are each an allocation of their own.
type pool[T any] struct {
	classes []sizeClass[T] // by the power of two of their length
	touched int            // no class from here on is in use
}

type sizeClass[T any] struct {
	blocks [][]T
	used   int
}

// take returns n zeroed items, or nil if the pool has no blocks that long.
func (p *pool[T]) take(n int) []T {
	power := bits.Len(uint(n - 1))
	if power >= len(p.classes) {
		return nil
	}
	class := &p.classes[power]
	if class.used == len(class.blocks) {
		class.blocks = append(class.blocks, make([]T, 1<<power))
	}
	class.used++
	p.touched = max(p.touched, power+1)
	return class.blocks[class.used-1][:n]
}

func (p *pool[T]) reset() {
	for i := range p.touched {
		class := &p.classes[i]
		for _, block := range class.blocks[:class.used] {
			clear(block)
		}
		class.used = 0
	}
	p.touched = 0
}
