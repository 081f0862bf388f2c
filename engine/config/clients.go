package config

import (
	"math"
	"syscall"
)

// MostClients returns the highest maxclients that leaves descriptors for the server's
// own files. Go has already raised the limit on open files as far as it may.
func MostClients() int {
	const reserved = 32
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return max(int(min(limit.Cur, math.MaxInt32))-reserved, 1)
}
