package store

import (
	"iter"
	"slices"

	"github.com/tenon-server/tenon/engine/store/deque"
)

// maxPackedElements bounds the walk to the tail of a packed list.
const maxPackedElements = 64

// List is a handle on a key that holds a list. A missing key is an empty list.
// Indexes count from the head, and must be in range.
type List struct{ Ref }

// largeList is the large form of a list.
type largeList struct{ deque.Deque }

func (l *largeList) len() int { return l.Len() }

func (l *largeList) size() int { return l.Size() }

func (l *largeList) clone() object { return &largeList{l.Clone()} }

func (l *largeList) push(end End, values [][]byte) {
	for _, value := range values {
		if end == Head {
			l.PushFront(value)
		} else {
			l.PushBack(value)
		}
	}
}

// List opens key as a list.
func (db *DB) List(key []byte) (l List, err error) {
	err = l.open(db, key, KindList)
	return l, err
}

// StoreList makes the key a list of values, with no expiry, whatever it held.
// The values may be part of what it held.
func (r *Ref) StoreList(values [][]byte) {
	r.reset(KindList)
	(&List{*r}).Push(Tail, values...)
}

func (l *List) large() *largeList {
	large, _ := l.object().(*largeList)
	return large
}

// Len returns the number of elements.
func (l *List) Len() int { return l.elements() }

// At returns the element at index.
func (l *List) At(index int) []byte {
	if large := l.large(); large != nil {
		return large.At(index)
	}
	p := packed(l.bytes())
	element, _ := p.at(p.skip(0, index))
	return element
}

// Peek returns the element at an end of a list that is not empty.
func (l *List) Peek(end End) []byte {
	index, _ := end.Span(0, 1, l.Len())
	return l.At(index)
}

// Walk returns n elements, after the first skip, going inwards from an end. The
// list must not change meanwhile.
func (l *List) Walk(start End, skip, n int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { l.walk(start, skip, n, yield) }
}

func (l *List) walk(start End, skip, n int, yield func([]byte) bool) {
	from, to := start.Span(skip, n, l.Len())
	switch large := l.large(); {
	case large == nil:
		p := packed(l.bytes())
		p.walk(start, from, to, 1, func(at int) bool {
			element, _ := p.at(at)
			return yield(element)
		})
	case start == Head:
		large.Forward(from, to, yield)
	default:
		large.Backward(from, to, yield)
	}
}

// staysPacked reports whether a packed list can take more values.
func (l *List) staysPacked(values ...[]byte) bool {
	return l.Len()+len(values) <= maxPackedElements && packed(l.bytes()).fits(values...)
}

// unpacked returns a large copy of a packed list.
func (l *List) unpacked() *largeList {
	large := new(largeList)
	for element := range l.Walk(Head, 0, l.Len()) {
		large.PushBack(element)
	}
	return large
}

// largeFor returns the list's large form, converting to it if value would not fit
// in the packed one, or else nil.
func (l *List) largeFor(value []byte) *largeList {
	if l.Packed() && !l.staysPacked(value) {
		l.setObject(KindList, l.unpacked())
	}
	return l.large()
}

// Push adds values to an end, one after the other.
func (l *List) Push(end End, values ...[]byte) {
	switch large := l.large(); {
	case large != nil:
		if j := l.mutate(); j != nil {
			from, to := end.Span(0, len(values), large.Len()+len(values))
			j.onUndo(packedSize(values...), func() { large.Remove(from, to) })
		}
		large.push(end, values)
	case !l.staysPacked(values...):
		converted := l.unpacked()
		converted.push(end, values)
		l.setObject(KindList, converted)
	case end == Tail:
		l.splicePacked(KindList, edit{at: len(l.bytes()), elements: len(values)}, values...)
	default:
		for i, value := range values {
			l.splicePacked(KindList, edit{elements: 1, reserve: packedSize(values[i+1:]...)}, value)
		}
	}
}

// Insert adds a value, which then has the given index.
func (l *List) Insert(index int, value []byte) {
	large := l.largeFor(value)
	if large == nil {
		l.splicePacked(KindList, edit{at: packed(l.bytes()).skip(0, index), elements: 1}, value)
		return
	}
	if j := l.mutate(); j != nil {
		j.onUndo(len(value), func() { large.Remove(index, index+1) })
	}
	large.Insert(index, value)
}

// Set replaces the element at index.
func (l *List) Set(index int, value []byte) {
	large := l.largeFor(value)
	if large == nil {
		p := packed(l.bytes())
		at := p.skip(0, index)
		l.splicePacked(KindList, edit{at: at, removed: p.skip(at, 1) - at}, value)
		return
	}
	if j := l.mutate(); j != nil {
		old := slices.Clone(large.At(index))
		j.onUndo(len(value), func() { large.Set(index, old) })
	}
	large.Set(index, value)
}

// Trim removes n elements from an end.
func (l *List) Trim(end End, n int) {
	if n == 0 {
		return
	}
	from, to := end.Span(0, n, l.Len())
	large := l.large()
	if large == nil {
		l.removePacked(from, n)
	} else if j := l.mutate(); j != nil {
		cut := large.Cut(from, to)
		j.onUndo(0, func() { large.Paste(from, cut) })
	} else {
		large.Remove(from, to)
	}
}

// Transfer moves the element at an end to an end of target, which may be the same
// key. It counts as one change.
func (l *List) Transfer(from End, target *List, to End) {
	changes := l.db.store.changes
	element := append(make([]byte, 0, 256), l.Peek(from)...) // Trim may overwrite the list's own bytes
	l.Trim(from, 1)
	target.Push(to, element)
	l.db.store.changes = changes + 1
}

func (l *List) removePacked(index, n int) {
	p := packed(l.bytes())
	at := p.skip(0, index)
	l.splice(KindList, edit{at: at, removed: p.skip(at, n) - at, elements: -n})
}

// RemoveEqual removes the elements that equal value, up to a positive limit, going
// inwards from an end. It returns how many there were.
func (l *List) RemoveEqual(value []byte, start End, limit int) int {
	indexes := make([]int, 0, 8)
	length, passed := l.Len(), 0
	for element := range l.Walk(start, 0, length) {
		if string(element) == string(value) {
			index, _ := start.Span(passed, 1, length)
			if indexes = append(indexes, index); len(indexes) == limit {
				break
			}
		}
		passed++
	}
	if start == Tail {
		slices.Reverse(indexes)
	}
	if large := l.large(); large == nil {
		for _, index := range slices.Backward(indexes) {
			l.removePacked(index, 1)
		}
	} else if len(indexes) > 0 {
		if j := l.mutate(); j != nil {
			indexes, value := slices.Clone(indexes), slices.Clone(value)
			j.onUndo(0, func() { large.InsertEach(indexes, value) })
		}
		large.RemoveEach(indexes)
	}
	return len(indexes)
}
