package heap

import "syscall"

// System returns the machine's memory in bytes, or 0 if it cannot be told.
func System() int {
	var info syscall.Sysinfo_t
	_ = syscall.Sysinfo(&info)
	return int(info.Totalram) * int(info.Unit)
}
