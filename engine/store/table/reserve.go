package table

// Reserve sizes a table that has never held anything for the n items that it is
// about to be given. Besides saving the growth, that keeps items from piling up in
// a few slots when they come in order of hash, as they do from another table.
func (t *Table[T]) Reserve(n int) {
	for n>>t.depth > maxSlots*3/4 {
		t.depth++
	}
	t.directory = make([]*segment[T], 1<<t.depth)
	for i := range t.directory {
		t.directory[i] = newSegment[T](t.depth, n>>t.depth)
	}
}
