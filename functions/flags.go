package functions

import "slices"

// Flags is what a script or function declares about itself.
type Flags uint8

// The flags that can be declared, in the order in which Redis lists them.
const (
	NoWrites Flags = 1 << iota
	AllowOOM
	AllowStale
	NoCluster
	AllowCrossSlotKeys
	// Atomic undoes the writes of a call that returns or raises an error.
	Atomic

	// Undeclared marks a script with no shebang. Nothing is known of it in
	// advance, so each of its commands is judged as it comes.
	Undeclared
)

var flagNames = []string{"no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys", "atomic"}

// ParseFlag returns the flag with the given name.
func ParseFlag(name string) (Flags, bool) {
	i := slices.Index(flagNames, name)
	if i < 0 {
		return 0, false
	}
	return 1 << i, true
}

// Has reports whether f includes any of flags.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

// Names returns the names of the declared flags.
func (f Flags) Names() []string {
	var names []string
	for i, name := range flagNames {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}
