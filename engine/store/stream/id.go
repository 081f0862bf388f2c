// Package stream holds the data structures of a stream: IDs, the log of entries,
// and an ordered index. It knows nothing of keys, consumer groups or the journal.
package stream

import (
	"math"
	"strconv"
)

// ID names an entry. IDs rise through a stream, and the zero ID is never used.
type ID struct{ Millis, Seq uint64 }

// MaxID is the greatest ID.
var MaxID = ID{math.MaxUint64, math.MaxUint64}

// MaxIDLen is enough room for any output of Append.
const MaxIDLen = 41

// IsZero reports whether id is 0-0.
func (id ID) IsZero() bool { return id == ID{} }

// Less reports whether id comes before other.
func (id ID) Less(other ID) bool {
	return id.Millis < other.Millis || id.Millis == other.Millis && id.Seq < other.Seq
}

// Next returns the following ID, or false if id is the greatest.
func (id ID) Next() (ID, bool) {
	if id.Seq == math.MaxUint64 {
		return ID{id.Millis + 1, 0}, id != MaxID
	}
	return ID{id.Millis, id.Seq + 1}, true
}

// Previous returns the preceding ID, or false if id is zero.
func (id ID) Previous() (ID, bool) {
	if id.Seq == 0 {
		return ID{id.Millis - 1, math.MaxUint64}, !id.IsZero()
	}
	return ID{id.Millis, id.Seq - 1}, true
}

// Append appends the ID's text.
func (id ID) Append(dst []byte) []byte {
	return strconv.AppendUint(append(strconv.AppendUint(dst, id.Millis, 10), '-'), id.Seq, 10)
}

// Range is the IDs between two, both included.
type Range struct{ First, Last ID }

// All is the range of every ID.
var All = Range{Last: MaxID}

// After returns the range of the IDs greater than id.
func After(id ID) Range {
	if next, ok := id.Next(); ok {
		return Range{next, MaxID}
	}
	return Range{First: MaxID}
}
