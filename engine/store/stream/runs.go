package stream

// EachRun visits the entries a block at a time. The log must not change meanwhile.
func (l *Log) EachRun(visit func(Cursor)) {
	for b := l.head; b != nil; b = b.next {
		visit(Cursor{Len: len(b.starts), block: b, step: +1})
	}
}
