package transport

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// trySend gives a socket that never blocks as much of data as it will take, and returns how
// much that was. Unlike write, sendto does not pass through the file layer, and a call this
// short need not involve the scheduler: with no pipelining, that is a few percent of a command.
func trySend(socket int, data []byte) int {
	const short = 16 << 10
	if len(data) > short {
		return 0
	}
	sent, _, failure := unix.RawSyscall6(unix.SYS_SENDTO,
		uintptr(socket), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), unix.MSG_NOSIGNAL, 0, 0)
	if failure != 0 {
		return 0
	}
	return int(sent)
}
