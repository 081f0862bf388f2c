//go:build !linux

package heap

// Resident returns the memory that the Go runtime holds. Asking the system would need cgo.
func Resident() int {
	return read("/memory/classes/total:bytes") - read("/memory/classes/heap/released:bytes")
}
