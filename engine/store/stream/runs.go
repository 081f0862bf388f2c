package stream

import "iter"

// Runs returns the entries a block at a time. The log must not change meanwhile.
func (l *Log) Runs() iter.Seq[Cursor] {
	return func(yield func(Cursor) bool) {
		for b := l.head; b != nil && yield(Cursor{Len: len(b.starts), block: b, step: +1}); {
			b = b.next
		}
	}
}
