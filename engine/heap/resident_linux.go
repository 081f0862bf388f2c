package heap

import (
	"fmt"
	"os"
)

// Resident returns the process's resident memory in bytes, or 0 if /proc is not mounted.
func Resident() int {
	var total, resident int
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &total, &resident)
	}
	return resident * os.Getpagesize()
}
