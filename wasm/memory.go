package wasm

import (
	"os"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"

	"github.com/tenon-server/tenon/engine/resp"
)

const (
	pageSize = 64 << 10
	// maxMemory keeps every address and length positive as an i32.
	maxMemory = 2 << 30
	// smallMemory is as much as the system faults in, or unmaps, in a few
	// milliseconds.
	smallMemory = 16 << 20
)

// linearMemory is a guest's memory. Its whole address range is reserved at the
// start, so that growing never copies it and views of it stay valid.
type linearMemory struct {
	owner    *instance
	reserved []byte
	bytes    []byte // the part that the guest has
}

// reserve maps the memory and commits its initial size.
func (m *linearMemory) reserve(declared api.MemoryDefinition) (err error) {
	limit := maxMemory
	if pages, ok := declared.Max(); ok {
		limit = min(limit, max(int(pages), 1)*pageSize)
	}
	m.reserved, err = unix.Mmap(-1, 0, limit, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return resp.Errorf("ERR The system has no address space for the module's memory: %v", err)
	}
	m.bytes = m.reserved[:0]
	return m.grow(int(declared.Min()) * pageSize)
}

// grow charges the running call for the new pages. An error means that the call
// is stopped.
func (m *linearMemory) grow(size int) error {
	call, old := m.owner.call, len(m.bytes)
	if size == old {
		return nil
	}
	if err := call.Charge(size - old); err != nil {
		return err
	}
	if err := unix.Mprotect(m.reserved[old:size], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return call.Stop(resp.Errorf("ERR Script killed: the system has no memory for it: %v", err))
	}
	m.bytes = m.reserved[:size]
	call.Grew()

	// The first touch of a page costs a thousand times what the meter charges for
	// a store. Past a small size, take that cost here, where it can be stopped.
	for page := max(old, smallMemory); page < size; page += pageSize {
		for at := page; at < page+pageSize; at += os.Getpagesize() {
			m.bytes[at] = 0
		}
		if err := call.Poll(); err != nil {
			return err
		}
	}
	return nil
}

func (m *linearMemory) release() {
	reserved, large := m.reserved, len(m.bytes) > smallMemory
	m.reserved, m.bytes = nil, nil
	unmap := func() { _ = unix.Munmap(reserved) } // it fails only on what was never mapped
	if large {
		go unmap()
	} else {
		unmap()
	}
}

// Allocate implements experimental.MemoryAllocator.
func (m *linearMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate implements experimental.LinearMemory. A guest that passes the limit
// is stopped, where a failed memory.grow would leave it to crash in its own way.
func (m *linearMemory) Reallocate(size uint64) []byte {
	abortIf(m.grow(int(size)))
	return m.bytes[:size:size]
}

// Free implements experimental.LinearMemory. wazero calls it on proc_exit, with
// the guest still on the stack, so the instance releases the memory itself.
func (m *linearMemory) Free() {}
