// Package codec is Redis's cjson, cmsgpack and struct libraries. Scripts store
// what these write and match on their errors, so they keep the originals' bytes,
// limits and words, which no Go library does.
package codec

import "github.com/tenon-server/tenon/lua/internal/vm"

// maxNesting bounds recursion where no option does. Redis runs out of Lua stack
// at about this depth.
const maxNesting = 4000

// valueWork is the work of encoding or decoding one value.
const valueWork = 50

// piece is how much of a long string is scanned between polls.
const piece = 32 << 10

// Globals returns the libraries.
func Globals() []vm.Entry {
	return []vm.Entry{
		{Name: "cjson", Value: vm.NewReadOnly(nil, jsonEntries(nil)...).Value()},
		{Name: "cmsgpack", Value: vm.NewReadOnly(nil, msgpackEntries()...).Value()},
		{Name: "struct", Value: vm.NewReadOnly(nil, vm.Natives(structFunctions)...).Value()},
	}
}
