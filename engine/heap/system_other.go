//go:build !linux

package heap

import "golang.org/x/sys/unix"

// System returns the machine's memory in bytes, or 0 if it cannot be told.
func System() int {
	size, _ := unix.SysctlUint64("hw.memsize")
	return int(size)
}
