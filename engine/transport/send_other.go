//go:build !linux

package transport

// trySend is a short cut that only Linux has.
func trySend(int, []byte) int { return 0 }
