package store

import "github.com/tenon-server/tenon/engine/store/table"

// cells is the large form of a hash or a set: a table of cells.
type cells struct {
	table table.Table[*cell]
	bytes int
	// spare is the small cell that left last. With it a collection of steady size
	// makes no garbage, for which the collector would have to mark all its cells.
	spare *cell
}

func (c *cells) len() int { return c.table.Len() }

func (c *cells) size() int {
	const fixed = 256 // the struct, and a table's first segment
	return fixed + c.bytes + c.len()*table.SlotBytes
}

func (c *cells) clone() object {
	copyOf := func(c *cell) *cell { return newCell(nil, c.Key(), c.value()) }
	return &cells{table: c.table.Clone(copyOf), bytes: c.bytes}
}

func (c *cells) get(key []byte) *cell { return c.table.Get(table.HashOf(key), key) }

// newCell returns a cell that is not yet in the table.
func (c *cells) newCell(key, value []byte) *cell {
	var spare *cell
	if c.spare != nil && c.spare.size() == cellSize(len(key)+len(value)) {
		spare, c.spare = c.spare, nil
	}
	return newCell(spare, key, value)
}

// recycle keeps a cell that has left the table, unless j may have to put it back.
func (c *cells) recycle(j *journal, old *cell) {
	const largest = 256
	if j == nil && old != nil && old.size() <= largest {
		c.spare = old
	}
}

// exchange puts next in the place of old. Either may be nil. It records its undo
// in j, unless that is nil.
func (c *cells) exchange(j *journal, hash table.Hash, old, next *cell) {
	added := 0
	c.table.Exchange(hash, old, next)
	if old != nil {
		c.bytes -= old.size()
	}
	if next != nil {
		added = next.size()
		c.bytes += added
	}
	if j != nil {
		j.onUndo(added, func() { c.exchange(nil, hash, next, old) })
	}
}

// put adds or replaces a cell, and reports whether its key is new.
func (c *cells) put(j *journal, key, value []byte) bool {
	hash := table.HashOf(key)
	old := c.table.Get(hash, key)
	if old != nil && j == nil && len(old.value()) == len(value) { // undo would need the old cell
		copy(old.value(), value)
		return false
	}
	c.exchange(j, hash, old, c.newCell(key, value))
	c.recycle(j, old)
	return old == nil
}

// removeCell deletes key from the ref's object c, and reports whether it was there.
func (r *Ref) removeCell(c *cells, key []byte) bool {
	hash := table.HashOf(key)
	old := c.table.Get(hash, key)
	if old != nil {
		j := r.mutate()
		c.exchange(j, hash, old, nil)
		c.recycle(j, old)
	}
	return old != nil
}
