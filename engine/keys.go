package engine

import (
	"iter"
	"slices"

	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/resp"
)

// Access is what a command does with a key's value. A command that only asks
// about a key, as TYPE and LLEN do, has none.
type Access = acl.Access

// The kinds of access. A command that writes has Reads too only if it reveals or
// copies the value, as LPOP does and LPUSH does not.
const (
	Inspects Access = 0
	Reads           = acl.Reads
	Writes          = acl.Writes
	Updates         = Reads | Writes
)

// KeySpec locates a run of keys among a command's arguments.
type KeySpec struct {
	// First and Last are inclusive. A negative Last counts from the end.
	First, Last, Step int
	// Counted means that the argument at First is the number of keys that follow.
	Counted bool
	// Find, if set, stands for all of the above. It returns a half-open range.
	Find   func(args [][]byte) (from, to int)
	Access Access
	// Narrow, if set, returns the access that these arguments need, which is within Access.
	Narrow func(args [][]byte) Access
}

// Keys locates all of a command's keys.
type Keys []KeySpec

// KeyAt is one key at a fixed place.
func KeyAt(at int, access Access) Keys { return KeyRange(at, at, 1, access) }

// KeyRange is every step-th argument from first to last.
func KeyRange(first, last, step int, access Access) Keys {
	return Keys{{First: first, Last: last, Step: step, Access: access}}
}

// CountedKeys is a number of keys at a fixed place, followed by the keys.
func CountedKeys(at int, access Access) Keys {
	return Keys{{First: at, Step: 1, Counted: true, Access: access}}
}

// FoundKeys is a run of keys whose place depends on the other arguments.
func FoundKeys(find func(args [][]byte) (from, to int), access Access) Keys {
	return Keys{{Step: 1, Find: find, Access: access}}
}

// KeyUpdatedIf is the first argument, which is written, and is read too if one of
// the arguments from the given place on is word.
func KeyUpdatedIf(word string, from int) Keys {
	keys := KeyAt(1, Updates)
	keys[0].Narrow = func(args [][]byte) Access {
		if slices.ContainsFunc(args[from:], func(arg []byte) bool { return Is(arg, word) }) {
			return Updates
		}
		return Writes
	}
	return keys
}

// And returns the keys of both.
func (k Keys) And(more Keys) Keys { return slices.Concat(k, more) }

// In returns the keys among args, which must suit the command's arity. A
// malformed count stands for no keys.
func (k Keys) In(args [][]byte) iter.Seq2[[]byte, Access] {
	return func(yield func([]byte, Access) bool) {
		for i := range k {
			from, to := k[i].span(args)
			access := k[i].Access
			if k[i].Narrow != nil {
				access = k[i].Narrow(args)
			}
			for at := from; at < to; at += k[i].Step {
				if !yield(args[at], access) {
					return
				}
			}
		}
	}
}

// likelyFirst returns where the first key probably is, or 0.
func (k Keys) likelyFirst() int {
	switch {
	case len(k) == 0:
		return 0
	case k[0].Counted:
		return k[0].First + 1
	default:
		return k[0].First
	}
}

// Movable reports whether the keys' places depend on the arguments' values.
func (s *KeySpec) Movable() bool { return s.Counted || s.Find != nil }

func (s *KeySpec) span(args [][]byte) (from, to int) {
	switch {
	case s.Find != nil:
		return s.Find(args)
	case s.Counted:
		n, ok := resp.ParseInt(args[s.First])
		if !ok || n < 0 || n >= int64(len(args)-s.First) {
			return 0, 0
		}
		return s.First + 1, s.First + 1 + int(n)
	case s.Last < 0:
		return s.First, len(args) + s.Last + 1
	default:
		return s.First, min(s.Last+1, len(args))
	}
}
